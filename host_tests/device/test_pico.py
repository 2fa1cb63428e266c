"""The monitor on the emulated Pico, started by main.py as at any power-up."""

import random
from itertools import pairwise
from pathlib import Path

import pytest
from rp2040py.peripherals.ssi import RPSSI

import heap_budget
from benchmarks.monitor import BOOT_ONLY, CALIBRATION, EVERYTHING
from streamfit.device import Monitor
from streamfit_cli import bundle

FILL_THE_DISK = """
for size in (2000, 500):  # a small file lives in its folder's own block
    try:
        for number in range(99):
            with open("%d-%d" % (size, number), "wb") as file:
                file.write(bytes(size))
    except OSError:
        pass
"""
DIVE = """
import time
def dive(calls, ms):
    return dive(calls - 1, ms) if calls else time.sleep_ms(ms)
"""
POINTS_AND_WARNINGS = """
c = monitor.calibration
print(len(c.points), [line for line in repr(c).splitlines() if line.startswith("warning")])
"""


def firmware(**settings):
    return bundle.startup(pin=26, average=8, **settings)


def calibration_file(fake_board, points):
    """Return what a Pico saves after calibrating `points` voltages as 10 units a volt."""
    for i in range(points):
        volts = 0.5 + 2 * i / points
        fake_board(volts=lambda s, volts=volts: volts)
        Monitor(26).calibrate(10 * volts)
    return {"streamfit.calibration": Path("streamfit.calibration").read_bytes()}


@pytest.mark.parametrize(
    "period_ms, seconds, settings", [(2, 1, {"robust": False, "since_change": False}), (10, 2, {})]
)
def test_no_tick_is_missed_and_the_repl_answers(new_pico, period_ms, seconds, settings):
    noise = random.Random(1)
    conversions = []

    def signal(seconds):
        conversions.append(seconds)
        return 1 + 0.1 * seconds + noise.gauss(0, 0.002)

    pico = new_pico(firmware(period_ms=period_ms, noise=60, window_s=60, **settings), signal=signal)
    pico.run("pass")  # until it has booted
    pico.wait(seconds)  # long enough to fill the heap, so that it is collected in mid-callback
    assert float(pico.type("monitor.fit().slope")) == pytest.approx(0.1, rel=0.01)
    pico.type("import gc; gc.collect()")
    heading, counts, _, trend, *_ = pico.type("monitor").splitlines()
    assert heading == f"GP26  running  every {period_ms} ms  window 1 min"
    assert "0 clipped, 0 skipped, " in counts and counts.endswith(", 0 missed")
    assert "(95%: " in trend
    pico.run("gc.collect()")
    pico.wait(0.1)
    n, missed = map(
        int, pico.run("monitor.stop(); print(monitor.n + monitor.spikes, monitor.missed)").split()
    )
    # Timed by the emulator, whose ADC converts twice if an interrupt falls in the middle of a read.
    samples = [now for last, now in pairwise([-1, *conversions]) if now - last > 3e-4]
    assert (n, missed) == (len(samples), 0)
    assert n - 1 == round((samples[-1] - samples[0]) * 1000 / period_ms) > 150


def test_a_sample_waits_while_the_program_is_deep_in_the_stack(new_pico):
    pico = new_pico(firmware(period_ms=10, robust=True, since_change=True))
    pico.run(DIVE + "for _ in range(10): dive(20, 30); time.sleep_ms(20)")
    assert pico.run("print(monitor.n >= 50, monitor.missed, monitor.last_error)") == "True 0 None\n"
    pico.run("dive(20, 200)")  # it does not wait for ever, and then names the cause
    assert "recursion depth" in pico.run("print(monitor.last_error)")


def test_a_forecast_waits_while_the_program_leaves_it_too_little_stack(new_pico):
    noise = random.Random(1)
    files = firmware(alarms=[{"below": 0.5, "within_s": 60}])
    pico = new_pico(files, signal=lambda s: 1 - s / 100 + noise.gauss(0, 0.002))
    pico.run(DIVE + "for _ in range(6): dive(9, 1500); time.sleep_ms(1000)")
    assert pico.run("print(monitor.errors, monitor.status()['alarms'][0]['active'])") == "0 True\n"


def test_a_default_monitor_with_a_status_is_under_its_heap_limit(new_pico):
    noise = random.Random(1)
    files = firmware(noise=60, robust=True, since_change=True)
    pico = new_pico(files, signal=lambda s: 1 + noise.gauss(0, 0.002))
    pico.wait(5)
    pico.run("repr(monitor)")
    heap_budget.check(pico.heap_used() - new_pico().heap_used(), heap_budget.WITH_A_STATUS_KB)
    assert int(pico.run("print(monitor.n)")) > 40


def test_a_monitor_with_everything_on_is_under_its_heap_limit(new_pico):
    noise = random.Random(1)
    files = CALIBRATION | bundle.startup(**EVERYTHING) | {"main.py": BOOT_ONLY}
    pico = new_pico(files, signal=lambda s: 1 + noise.gauss(0, 0.002))
    pico.run("pass")
    pico.wait(5)
    pico.run("monitor.poll(); repr(monitor)")
    assert pico.run("print(monitor.errors, monitor.n > 40)") == "0 True\n"
    heap_budget.check(pico.heap_used() - new_pico().heap_used(), heap_budget.EVERYTHING_ON_KB)


def test_a_monitor_that_is_being_calibrated_is_under_its_heap_limit(new_pico, fake_board):
    bare = new_pico().heap_used()
    files = firmware(unit="cm", noise=60, window_s=2) | calibration_file(fake_board, 3)
    noise = random.Random(1)
    pico = new_pico(files, signal=lambda s: 1 + noise.gauss(0, 0.003))
    pico.wait(3)
    assert pico.type("monitor.tare()").startswith("Settled(mean=198")
    pico.wait(3)
    assert "scale    line, 3 points, tared" in pico.type("monitor")
    assert abs(float(pico.type("monitor.read()"))) < 0.05
    heap_budget.check(pico.heap_used() - bare, heap_budget.EVERYTHING_ON_KB)


def test_broken_settings_give_one_line_and_a_usable_repl(new_pico):
    pico = new_pico(firmware() | {"streamfit.json": b'\xef\xbb\xbf{"pin": 26, "period_ms": 0}\r\n'})
    pico.wait(1)
    message = "no monitor: /streamfit.json: period_ms must be a whole number from 1 to 86400000"
    assert pico.from_board.decode().startswith(message + ", not 0\r\nMicroPython")
    assert pico.type("monitor").startswith(message)
    assert pico.type("6 * 7") == "42\n"


def test_ctrl_c_among_ticks_leaves_whole_samples_and_prints_no_callback(new_pico):
    pico = new_pico()
    pico.run(
        "from streamfit.device import Monitor\n"
        "monitor = Monitor(lambda: 1.5, period_ms=5)\n"
        "monitor.start()"
    )
    chance = random.Random(3)
    for _ in range(12):
        pico.from_board.clear()
        pico.to_board.extend(b"while 1: monitor.step()\x04")
        pico.wait(0.004)
        while not pico.from_board.endswith(b"\x04>"):  # a callback may swallow one
            pico.wait(chance.uniform(0.001, 0.005))
            pico.to_board.extend(b"\x03")
            pico.wait(0.003)
        assert pico.from_board.count(b"Traceback") == 1
    before = int(pico.run("print(monitor.n)"))
    pico.wait(0.05)
    after = pico.run("f = monitor.fit(); print(f.n, f.intercept, f.slope, f.residual_sd)").split()
    assert int(after[0]) > before > 12
    assert after[1:] == ["1.5", "0.0", "0.0"]


def test_a_full_disk_is_a_clear_error(new_pico, fake_board):
    files = firmware(period_ms=60_000) | calibration_file(fake_board, 30)
    free = int(new_pico(files | {"main.py": b""}).run("import os; print(os.statvfs('/')[3])"))
    pico = new_pico(files | {"big": bytes((free - 4) * 4088)})
    pico.run(FILL_THE_DISK)
    assert "the disk is full" in pico.type("monitor.calibration.undo()")
    assert pico.type("len(monitor.calibration.points)") == "30\n"


def test_a_power_cut_at_any_point_of_a_save(new_pico, fake_board, monkeypatch):
    """Only flash outlives a cut, so cuts that leave the same flash need only one boot."""
    pico = new_pico(firmware(period_ms=60_000) | calibration_file(fake_board, 3))
    pico.wait(1)
    flash = memoryview(pico.device.mcu.flash)[: 2 << 20]
    cuts = []
    apply_command = RPSSI._apply_command

    def cut_in_mid_write(ssi):
        if not ssi._write_enabled:
            return apply_command(ssi)
        before = bytes(flash)
        apply_command(ssi)
        after = bytes(flash)
        if after != before:
            changed = [
                i for i in range(0, len(after), 16) if before[i : i + 16] != after[i : i + 16]
            ]
            middle = changed[len(changed) // 2]
            cuts.extend([after[:middle] + before[middle:], after])

    with monkeypatch.context() as patch:
        patch.setattr(RPSSI, "_apply_command", cut_in_mid_write)
        pico.run("pass")
        pico.from_board.clear()
        pico.to_board.extend(b"monitor.calibration.undo()\x04")
        while not pico.from_board.endswith(b"\x04\x04>"):
            pico.wait(0.001)
            cuts.append(bytes(flash) if not cuts or cuts[-1] != bytes(flash) else cuts[-1])
    assert len(cuts) >= 50

    found = []
    for image in dict.fromkeys(cuts):
        flash[:] = image
        pico.power_cycle()
        found.append(pico.run(POINTS_AND_WARNINGS))
    assert (found[0], found[-1]) == ("3 []\n", "2 []\n")
    assert len(found) > len(set(found)) == 2
