"""Each way of installing streamfit carries every file, and works."""

import functools
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hatchling.metadata.core import ProjectMetadata
from hatchling.plugin.manager import PluginManager
from packaging.requirements import Requirement

import streamfit
from serial_rig import Rig
from streamfit_cli import bundle
from streamfit_cli.board.settings import BOARDS


def library_files(repository):
    firmware = repository / "firmware"
    return sorted(
        path.relative_to(firmware).as_posix() for path in firmware.glob("streamfit/**/*.py")
    )


def test_the_command_gives_its_version():
    version = run(sys.executable, "-m", "streamfit_cli", "--version")
    assert version == f"streamfit {streamfit.__version__}\n"


@pytest.mark.parametrize(
    "system, machine, tag, has_a_wheel",
    [
        ("linux", "x86_64", "manylinux1_x86_64", True),
        ("linux", "aarch64", "manylinux2014_aarch64", True),
        ("darwin", "arm64", "macosx_11_0_arm64", True),
        ("win32", "AMD64", "win_amd64", True),
        ("win32", "ARM64", "win_arm64", False),
        ("linux", "armv6l", "linux_armv6l", False),
        ("linux", "x86_64", "musllinux_1_2_x86_64", False),
    ],
)
def test_mpy_cross_is_required_only_where_it_has_a_wheel(
    repository, monkeypatch, system, machine, tag, has_a_wheel
):
    monkeypatch.setattr("packaging.tags.platform_tags", lambda: [tag])
    listed = ProjectMetadata(str(repository), PluginManager()).core.dependencies
    computer = {"sys_platform": system, "platform_machine": machine}
    required = [
        each.name
        for each in map(Requirement, listed)
        if not each.marker or each.marker.evaluate(computer)
    ]
    assert "typer" in required and ("mpy-cross" in required) == has_a_wheel


def test_a_checkout_with_windows_line_ends_gives_the_same_library(tmp_path, monkeypatch):
    expected = bundle.sources(), bundle.compiled("armv6m")
    for name, text in bundle.sources().items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.replace(b"\n", b"\r\n"))
    monkeypatch.setattr(bundle, "_LIBRARY", tmp_path / "lib" / "streamfit")
    for cached in "_joined", "short_names", "packed", "compiled":
        monkeypatch.setattr(bundle, cached, functools.cache(getattr(bundle, cached).__wrapped__))
    assert (bundle.sources(), bundle.compiled("armv6m")) == expected


@pytest.mark.parametrize("board", BOARDS)
def test_each_manifest_adds_the_library_to_the_boards_own(repository, board):
    included = []
    runpy.run_path(repository / "boards" / board / "manifest.py", {"include": included.append})
    own = "$(BOARD_DIR)" if board == "pico_w" else "$(PORT_DIR)/boards"
    assert included == [own + "/manifest.py", "../library.py"]


def test_freezing_takes_every_file_and_needs_nothing_installed(repository, tmp_path):
    for folder in "boards", "firmware", "tools":
        shutil.copytree(repository / folder, tmp_path / folder)
    code = "import runpy; runpy.run_path('library.py', {'freeze': lambda path, opt: print(path)})"
    staged = Path(run(sys.executable, "-I", "-S", "-c", code, cwd=tmp_path / "boards").strip())
    frozen = sorted(path.relative_to(staged).as_posix() for path in staged.rglob("*.py"))
    assert frozen == [*library_files(repository), "streamfit_frozen.py"]
    assert runpy.run_path(staged / "streamfit_frozen.py")["SOURCES"] == bundle.sources_hash()


@pytest.mark.install
def test_flash_installs_the_library_alone(new_pico, tmp_path):
    rig = Rig(new_pico(library={}), tmp_path)
    done = rig.streamfit("flash", "--library-only")
    assert done.returncode == 0, done.stdout + done.stderr
    output = rig.pico.run(
        "import os, streamfit\n"
        "print(os.listdir(), streamfit.LinearRegression().fast_path)\n"
        "print(streamfit.linear_regression([1, 2, 3], [3, 5, 7]))"
    )
    assert output == "['lib'] True\nLine(intercept=1.0, slope=2.0)\n"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def install(repository, tmp_path, monkeypatch):
    """Install as a user does, into tmp_path, and return the command."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    for name in ("PIPX_HOME", "PIPX_MAN_DIR", "UV_TOOL_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "tools"))
    for name in ("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "bin"))
    for name in ("PIP_CONSTRAINT", "UV_CONSTRAINT"):
        monkeypatch.setenv(name, str(repository / "constraints.txt"))
    installers = {
        "pipx": ("pipx", "install", "--backend", "pip"),
        "uv": ("uv", "tool", "install", "--python", sys.executable),
    }

    def install(installer, source, *options, extra=""):
        package = f"git+file://localhost{repository}"  # the last commit; pip needs the host
        if source == "wheel":
            run(sys.executable, "-m", "build", "--outdir", "dist", repository)
            [package] = tmp_path.glob("dist/*.whl")
        run(sys.executable, "-m", *installers[installer], f"{package}{extra}", *options)
        return tmp_path / "bin" / "streamfit"

    return install


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["pipx", "uv"])
def test_a_fresh_install_gives_a_working_command(install, repository, tmp_path, installer, source):
    command = install(installer, source)
    (tmp_path / "log.csv").write_text("x,y\n1,3\n2,5\n3,7\n")
    fit = json.loads(run(command, "fit", "log.csv", "--json", "--plot", "fit.png"))
    assert fit["coefficients"] == [1, 2]
    assert "[emulator]" in subprocess.run([command, "demo"], capture_output=True, text=True).stderr

    python = command.resolve().with_name("python")
    code = "from streamfit_cli.bundle import *; print(BOARDS, MAIN_PY, *compiled('xtensawin'))"
    boards, main_py, *modules = run(python, "-c", code).split()
    assert Path(main_py).is_file() and Path(main_py).is_relative_to(tmp_path)
    assert set(os.listdir(boards)) >= set(os.listdir(repository / "boards"))
    assert not list(Path(boards).parents[1].rglob("qemu*"))  # only the tests need it
    assert modules == list(bundle.compiled("xtensawin"))


@pytest.mark.install
def test_a_fresh_install_flashes_a_board_and_runs_the_demo(install, new_pico, tmp_path):
    command = install("uv", "wheel", "--with-executables-from", "mpremote", extra="[emulator]")
    assert run(command.with_name("mpremote"), "version").startswith("mpremote 1.")
    rig = Rig(new_pico(signal=lambda seconds: 1.65), tmp_path)
    done = rig.streamfit("flash", program=[command])
    assert done.returncode == 0, done.stderr
    done = rig.streamfit("watch", "--once", "--json", program=[command])
    assert json.loads(done.stdout)["value"] == pytest.approx(1.65, abs=1e-3)
    printed = run(command, "demo", "--story", "recharge")
    slopes = dict(re.findall(r"^  (\w+) +(\S+) V/s", printed, re.MULTILINE))
    assert float(slopes["streamfit"]) == pytest.approx(float(slopes["true"]), rel=0.05)
