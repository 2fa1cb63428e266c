"""Alarms, the history and programs of the user's own, end to end on the emulated Pico."""

import csv
import json
import random

import pytest

from serial_rig import Rig

HUNG = b"""
import time
from streamfit.device import Monitor
monitor = Monitor(lambda: time.sleep(9999))
monitor.start()
"""


@pytest.mark.timeout(900)
def test_a_pin_rises_ahead_of_the_crossing_and_the_history_outlives_a_power_cut(new_pico, tmp_path):
    """The board starts with a sensor that never returns, which must not keep `flash` out."""
    noise, start = random.Random(1), []

    def volts(seconds):  # crosses 2 V at 20 s from the first reading, and sags every 4 s
        start[:] = start or [seconds]
        t = seconds - start[0]
        return 2.6 - 0.03 * t + noise.gauss(0, 0.003) - 0.5 * (t % 4 > 3.75)

    pico = new_pico({"main.py": HUNG}, signal=volts)
    pico.wait(3)
    rig = Rig(pico, tmp_path)
    alarm = 'alarms=[{"below": 2, "within_s": 8, "pin": 15, "name": "low"}]'
    changes = ["--set", "period_ms=250", "--set", "log_s=2", "--set", alarm]
    done = rig.streamfit("flash", "--replace-main", *changes)
    assert done.returncode == 0, done.stderr
    assert "Stopped the program" in done.stderr and "slow path" not in done.stderr

    pin = pico.device.mcu.gpio[15]
    while not pin.output_value and pico.seconds < start[0] + 20:
        pico.wait(0.25)
    assert pico.seconds - start[0] == pytest.approx(13, abs=2) and pin.output_enable
    pico.wait(2.5)
    pico.power_cycle()
    pico.wait(1)

    done = rig.streamfit("history", "--csv", "run.csv")
    assert (done.returncode, done.stderr) == (0, "")
    assert "alarm on: low" in done.stdout
    with open(tmp_path / "run.csv", newline="") as file:
        run = [row for row in csv.DictReader(file) if row["boot"] == "1"]
    assert len(run) >= 5 and any("spikes" in row["events"] for row in run)
    *_, (t0, y0), _, (t1, y1) = [(float(r["seconds"]), float(r["mean"])) for r in run if r["mean"]]
    assert (y1 - y0) / (t1 - t0) == pytest.approx(-0.03, rel=0.03)


OWN_LOOP = b"""
import time
from streamfit.device import boot
monitor = boot()
while True:
    monitor.poll()
    time.sleep_ms(200)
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

    rig.pico.to_board.extend(b"exec(%r)\r" % HUNG)
    rig.pico.wait(1)
    rig.pico.to_board.extend(b"\x03")
    assert "did not return" in rig.streamfit("watch", "--once").stdout
