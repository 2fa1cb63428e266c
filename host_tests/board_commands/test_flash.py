"""`streamfit flash`, through mpremote's transport, on the emulated Pico."""

import ast
import json
from pathlib import Path

import pytest

from serial_rig import Rig
from streamfit_cli import bundle

GOLDEN = Path(__file__).with_name("golden")
FILL_THE_HEAP = """
hoard = None
for size in 4096, 256, 16:
    try:
        while True:
            hoard = hoard, bytearray(size)
    except MemoryError:
        pass
"""


def read(pico, path):
    return pico.run(f"print(open({path!r}).read(), end='')")


@pytest.mark.install
def test_a_blank_board_then_samples_from_every_power_up(new_pico, tmp_path):
    rig = Rig(new_pico(library={}, signal=lambda s: 3 - 0.01 * (s % 250)), tmp_path)
    done = rig.streamfit("flash", "--pin", "27")
    assert (done.returncode, done.stderr) == (0, "")
    assert f"Copied {len(bundle.packed())} library files." in done.stdout
    assert "The monitor is running: GP27 reads " in done.stdout

    rig.pico.power_cycle()
    rig.pico.wait(3)
    slope = rig.mpremote("resume", "eval", "monitor.fit().slope").stdout
    assert float(slope) == pytest.approx(-0.01, rel=0.02)
    fast = rig.pico.run("import streamfit; print(streamfit.LinearRegression().fast_path)")
    assert fast == "True\n"


def test_a_second_flash_keeps_what_is_the_users(flashed):
    theirs = "print('mine')\n"
    stale = {"lib/streamfit/_fit.py": b"old", "lib/streamfit/regressino.mpy": b"old"}
    rig = flashed(files={"main.py": theirs.encode(), **stale}, pin=28, unit="°C", divider=3)

    refused = rig.streamfit("flash", "--set", "period_ms=0")
    assert refused.returncode == 1
    assert "nothing was changed: period_ms" in refused.stderr
    assert read(rig.pico, "lib/streamfit/_fit.py") == "old"

    done = rig.streamfit("flash", "--board", "pico", "--set", "period_ms=5000", "--set", "divider=")
    assert done.returncode == 0, done.stderr
    assert "Copied 1 library file;" in done.stdout
    assert "    from streamfit.device import boot\n    monitor = boot()\n" in done.stdout
    assert json.loads(read(rig.pico, "streamfit.json")) == {
        "pin": 28,
        "unit": "°C",
        "period_ms": 5000,
    }
    assert read(rig.pico, "main.py") == theirs
    assert "'_fit.py'" not in rig.pico.run("import os; print(os.listdir('lib/streamfit'))")

    done = rig.streamfit("flash", "--replace-main")
    assert "Kept the settings" in done.stdout
    assert read(rig.pico, "main.py") == bundle.MAIN_PY.read_text()
    assert read(rig.pico, "main.py.old1") == theirs


def test_it_gets_in_however_full_the_heap_is(flashed):
    rig = flashed(period_ms=1000)
    rig.pico.run(FILL_THE_HEAP)
    refused = rig.streamfit("flash", "--set", "period_ms=0")
    assert "nothing was changed: period_ms" in refused.stderr
    rig.pico.wait(3)
    assert rig.pico.run("print(monitor.running)") == "True\n"

    rig.pico.run(FILL_THE_HEAP)
    done = rig.streamfit("flash", "--set", "period_ms=2s")
    assert done.returncode == 0, done.stderr
    assert json.loads(read(rig.pico, "streamfit.json"))["period_ms"] == 2000


def test_after_mpremotes_soft_reset_the_advice_is_a_reset(flashed):
    rig = flashed(period_ms=1000)
    assert "main.py" in rig.mpremote("ls").stdout
    [line] = rig.streamfit("watch", "--once").stderr.splitlines()
    assert line.endswith(" reset`") and "streamfit flash" not in line


def stored_by(release):
    """What that release left on a Pico that was calibrated to 100 L at 1 V, and 300 at 2 V."""
    folder = GOLDEN / release
    return {
        path.relative_to(folder).as_posix().removesuffix(".txt"): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.mark.parametrize("release", ["release-1", "release-2"])  # commits 75cd20b and d3e140d
def test_an_upgrade_keeps_what_a_release_stored(new_pico, tmp_path, release):
    # To copy the whole library would take minutes, so only these files stand for the old one.
    old = {
        "lib/streamfit/__init__.py": b"__version__ = '0.1.0'",
        "lib/streamfit/device/__init__.py": b"",
        "lib/streamfit/regressino/__init__.py": b"",
    }
    stored = stored_by(release)
    rig = Rig(new_pico(stored | old, signal=lambda seconds: 1.5), tmp_path)
    rig.pico.wait(1)
    assert "run `streamfit flash`" in rig.streamfit("watch", "--once").stderr

    done = rig.streamfit("flash")
    assert "GP27 reads 199.9" in done.stdout, done.stderr
    rig.pico.to_board.extend(b"\x03")  # ends serve()
    rig.pico.run("from streamfit.regressino import LinearRegression")
    assert read(rig.pico, "main.py") == bundle.MAIN_PY.read_text()
    for name in set(stored) - {"main.py"}:  # the history may have grown
        now = ast.literal_eval(rig.pico.run(f"print(open({name!r}, 'rb').read())"))
        assert now.startswith(stored[name]), name


def test_a_second_sensor_is_added_and_reached_by_its_name(flashed):
    rig = flashed(files={"gauge.py": b"def litres(): return 120"}, period_ms=5000)
    add = "flash", "--name", "tank", "--set", "period_ms=1s", "--set", "log_s=2", "--set"
    for read, message in ("gage.litres", "no module named 'gage'"), ("gauge.x", "no function x"):
        refused = rig.streamfit(*add, f"read={read}")
        assert "nothing was changed" in refused.stderr and message in refused.stderr
    assert rig.pico.run("print(monitor.running)") == "True\n"

    done = rig.streamfit(*add, "read=gauge.litres")
    assert "GP26 reads" in done.stdout and "tank: sensor reads 120." in done.stdout, done.stderr
    rig.pico.power_cycle()
    rig.pico.wait(8)
    assert " rows over " in rig.streamfit("history", "--name", "tank").stdout
    calibrated = rig.streamfit("calibrate", "--name", "tank", typed="tare\ndone\n")
    assert calibrated.returncode == 0, calibrated.stderr
    status = json.loads(rig.streamfit("watch", "--once", "--json", "--name", "tank").stdout)
    assert status["name"] == "tank"
    rig.pico.to_board.extend(b"\x03")  # ends serve()
    assert rig.pico.run("print(tank.read() == 0, monitor.calibration)") == "True uncalibrated\n"
