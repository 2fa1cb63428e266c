"""Ctrl-C or a MemoryError at any line of a change leaves the monitor and its file in agreement."""

import itertools
from pathlib import Path

import pytest

import streamfit
from interruptions import interrupted
from streamfit.device import Monitor

FILE = Path("streamfit.calibration")
# Under these, a line only computes: an error there is one in the line that called it.
PURE = ("_exact", "codec", "reading", "_settle.py", "_scale.py", "_steps.py", "_models", "_trend/")


def curve():
    line = streamfit.LinearRegression()
    line.learn_many([0, 1000], [0, 100])
    return streamfit.Curve(line, low=0, high=1000, raw_units="sensor")


CHANGES = {  # each with the monitor's unit, and what 300 reads before and after it
    "point": (lambda monitor: monitor.calibrate(6, timeout_s=0.001), "g", 3, 5.5),
    "tare": (lambda monitor: monitor.tare(timeout_s=0.001), "g", 3, 0),
    "undo": (lambda monitor: monitor.calibration.undo(), "g", 3, 201),
    "clear": (lambda monitor: monitor.calibration.clear(), "g", 3, 300),
    "load": (lambda monitor: monitor.calibration.load(curve()), "g", 3, 30),
    "clear another's": (lambda monitor: monitor.calibration.clear(), "C", 300, 300),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_reaches_both_or_neither(clock, name):
    change, unit, before, after = CHANGES[name]
    Monitor(lambda: 100, unit="g").calibrate(1)
    Monitor(lambda: 200, unit="g").calibrate(2)
    saved, seen = FILE.read_bytes(), set()
    for number in itertools.count():
        for path in Path().iterdir():
            path.unlink()
        FILE.write_bytes(saved)
        monitor = Monitor(lambda: 300, unit=unit)
        monitor.step()
        error = (KeyboardInterrupt, MemoryError)[number % 2]
        if not interrupted(number, error, lambda monitor=monitor: change(monitor), PURE):
            break
        rebooted = Monitor(lambda: 300, unit=unit)
        assert monitor.read() == rebooted.read()
        assert repr(monitor.calibration) == repr(rebooted.calibration)
        changed = not FILE.exists() or FILE.read_bytes() != saved
        assert (monitor.read(), monitor.n) == ((after, 0) if changed else (before, 1))
        seen.add(changed)
        monitor.calibration.clear()  # the monitor still knows its own file
    assert seen == {False, True}
