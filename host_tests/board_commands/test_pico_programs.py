"""Alarms, the history and programs of the user's own, end to end on the emulated Pico."""

import csv
import json
import random

import pytest

RELEASE_MAIN = b"from streamfit.device import boot\n\nmonitor = boot()\n"


def test_a_pin_rises_ahead_of_the_crossing_and_the_history_outlives_a_power_cut(flashed, tmp_path):
    noise, start = random.Random(1), [None]

    def volts(seconds):  # crosses 2 V after 30 s
        t = seconds - start[0] if start[0] else 0
        return 2.6 - 0.02 * t + noise.gauss(0, 0.003) - 0.5 * (noise.random() < 0.04)

    rig = flashed(volts, files={"main.py": RELEASE_MAIN}, period_ms=60_000)
    alarm = 'alarms=[{"below": 2, "within_s": 12, "pin": 15, "name": "low"}]'
    changes = ["period_ms=250", "robust=true", "since_change=true", "log_s=4", alarm]
    done = rig.streamfit("flash", *(word for change in changes for word in ("--set", change)))
    assert done.returncode == 0, done.stderr
    assert "your main.py" not in done.stdout and "slow path" not in done.stderr

    pico = rig.pico
    pico.power_cycle()
    start[0], pin = pico.seconds, pico.device.mcu.gpio[15]
    while not pin.output_value and pico.seconds < start[0] + 30:
        pico.wait(0.25)
    assert pico.seconds - start[0] == pytest.approx(18, abs=3) and pin.output_enable
    pico.wait(5)
    pico.power_cycle()
    start[0] = None

    done = rig.streamfit("history", "--csv", "run.csv")  # while it boots
    assert (done.returncode, done.stderr) == (0, "")
    assert "alarm on: low" in done.stdout
    with open(tmp_path / "run.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    run = [row for row in rows if row["boot"] == max(r["boot"] for r in rows if r["alarms"])]
    assert len(run) >= 5 and any("spikes" in row["events"] for row in run)
    (t0, y0), (t1, y1) = ((float(row["seconds"]), float(row["mean"])) for row in (run[0], run[-1]))
    assert (y1 - y0) / (t1 - t0) == pytest.approx(-0.02, rel=0.03)


OWN_LOOP = b"""
import time
from streamfit.device import boot
monitor = boot()
def loop(poll):
    while True:
        if poll:
            monitor.poll()
        time.sleep_ms(200)
loop(True)
"""


def test_a_loop_of_the_users_own_is_stopped_only_when_that_is_asked_for(flashed):
    rig = flashed(files={"main.py": OWN_LOOP}, period_ms=500)
    counts = []
    for _ in range(3):
        done = rig.streamfit("watch", "--once", "--json")
        assert done.stderr == ""
        counts.append(json.loads(done.stdout)["n"])
        rig.pico.wait(1)
    assert counts[0] < counts[1] < counts[2]
    assert "Stopped the program" in rig.streamfit("calibrate").stderr

    rig.pico.to_board.extend(b"print('got', input('ready? '))\r")
    rig.pico.wait(0.2)
    assert "waiting in input()" in rig.streamfit("watch").stderr
    rig.pico.to_board.extend(b"yes\r")
    rig.pico.wait(0.2)
    assert b"got yes\r\n" in rig.pico.from_board


HUNG = b"""
import time
from streamfit.device import Monitor
def unplugged():
    while True:
        time.sleep_ms(100)
monitor = Monitor(unplugged)
monitor.start()
"""


def test_a_sensor_that_never_returns_does_not_lock_the_board(flashed):
    rig = flashed(files={"main.py": HUNG})
    rig.pico.wait(3)
    rig.pico.to_board.extend(b"\x03")
    rig.pico.wait(0.5)
    assert "did not return" in rig.streamfit("watch", "--once").stdout

    rig.pico.power_cycle()
    rig.pico.wait(3)
    done = rig.streamfit("flash")
    assert "Stopped the program" in done.stderr and "The monitor is running" in done.stdout
