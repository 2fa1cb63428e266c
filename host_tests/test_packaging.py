"""Each way of installing streamfit carries every file, and works."""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import streamfit
from fake_machine import MACHINE_NAMES
from serial_rig import Rig


def library_files(repository):
    firmware = repository / "firmware"
    return sorted(
        path.relative_to(firmware).as_posix() for path in firmware.glob("streamfit/**/*.py")
    )


def test_package_json_lists_every_file(repository):
    package = json.loads((repository / "package.json").read_text())
    assert package["urls"] == [[name, f"firmware/{name}"] for name in library_files(repository)]
    assert package["version"] == streamfit.__version__


@pytest.mark.parametrize("board", MACHINE_NAMES)
def test_each_manifest_freezes_every_file_beside_the_boards_own(repository, board):
    folder, included, frozen = repository / "boards" / board, [], []

    def package(name, base_path):  # as MicroPython's build reads it: every .py file below
        base = (folder / base_path).resolve()
        frozen.extend(path.relative_to(base).as_posix() for path in (base / name).rglob("*.py"))

    runpy.run_path(folder / "manifest.py", {"include": included.append, "package": package})
    assert sorted(frozen) == library_files(repository)
    own = "$(BOARD_DIR)" if board == "pico_w" else "$(PORT_DIR)/boards"
    assert included == [own + "/manifest.py"]


@pytest.mark.install
def test_mip_installs_the_library_alone(repository, new_pico, tmp_path):
    rig = Rig(new_pico(library={}), tmp_path)
    done = rig.mpremote("resume", "mip", "install", repository / "package.json")
    assert done.returncode == 0, done.stdout + done.stderr
    output = rig.pico.run(
        "import os, streamfit\n"
        "print(os.listdir(), streamfit.LinearRegression().fast_path)\n"
        "print(streamfit.linear_regression([1, 2, 3], [3, 5, 7]))"
    )
    assert output == "['lib'] True\nLine(intercept=1.0, slope=2.0)\n"


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_fresh_install_runs_every_command(repository, new_pico, tmp_path, source):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    url = f"git+file://localhost{repository}"  # the last commit; an older pip needs the host
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", "dist", repository)
        [url] = (wheel.as_uri() for wheel in tmp_path.glob("dist/*.whl"))
    run(sys.executable, "-m", "venv", "fresh")
    python, command = (tmp_path / "fresh" / "bin" / name for name in ("python", "streamfit"))
    pip = (python, "-m", "pip", "install", "--constraint", repository / "constraints.txt")
    run(*pip, f"streamfit @ {url}")

    home = run(python, "-c", "import streamfit; print(streamfit.__file__)")
    assert Path(home.strip()).is_relative_to(tmp_path)
    (tmp_path / "log.csv").write_text("x,y\n1,3\n2,5\n3,7\n")
    fit = json.loads(run(command, "fit", "log.csv", "--json", "--plot", "fit.png"))
    assert fit["coefficients"] == [1, 2]

    rig = Rig(new_pico(signal=lambda seconds: 1.65), tmp_path)
    done = rig.streamfit("flash", program=[command])
    assert done.returncode == 0, done.stderr
    done = rig.streamfit("watch", "--once", "--json", program=[command])
    assert json.loads(done.stdout)["value"] == pytest.approx(1.65, abs=1e-3)

    assert "[emulator]" in subprocess.run([command, "demo"], capture_output=True, text=True).stderr
    run(*pip, f"streamfit[emulator] @ {url}")
    slope = re.search(r" weighted +(\S+)", run(command, "demo"))[1]
    assert float(slope) == pytest.approx(-0.004, rel=0.04)
