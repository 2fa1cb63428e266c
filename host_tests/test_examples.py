"""The programs in examples/, against simulated sensors with known answers."""

import math
import re
import runpy
import time

import pytest

import fake_machine


@pytest.fixture
def clock(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return fake_machine.Clock(monkeypatch)


@pytest.fixture
def run(repository, capsys):
    def run_example(name):
        runpy.run_path(repository / "examples" / name)
        return capsys.readouterr().out

    return run_example


def test_battery(run, clock, monkeypatch):
    # 4.1 V, falling by 0.04 V an hour, reaches 3.3 V after 20 hours.
    machine = fake_machine.install(monkeypatch, clock, "pico", lambda s: (4.1 - s / 90_000) / 2)
    machine.deepsleep = clock.stall
    outputs = [run("battery_deep_sleep.py") for _ in range(49)]
    assert outputs[0] == ""
    assert outputs[-1] == "Empty in 12.0 hours\n"


def test_thermistor(run, clock, monkeypatch):
    def volts(seconds):  # from 20 C, by 6 C a minute; this thermistor's beta is 3,850 K here
        ohms = 10_000 * math.exp(3850 * (1 / (293.15 + seconds / 10) - 1 / 298.15))
        return 3.3 * ohms / (ohms + 10_000)

    fake_machine.install(monkeypatch, clock, "pico", volts)
    monkeypatch.setattr(time, "sleep", lambda seconds: clock.sleep_ms(1000 * seconds))
    celsius, rate = re.findall(r"(\S+) C, changing by (\S+) C/min", run("thermistor_rate.py"))[-1]
    assert (float(celsius), float(rate)) == pytest.approx((23, 6), abs=0.11)


class Hx711:
    """Both of the chip's pins. It shifts out 24 bits of two's complement, then holds DOUT high."""

    IN = OUT = None
    grams = 0
    pulses = 0

    def __init__(self, *_, **__):
        pass

    def on(self):
        Hx711.pulses += 1

    def off(self):
        pass

    def value(self):
        pulse = Hx711.pulses
        Hx711.pulses %= 25
        counts = 420 * Hx711.grams - 90_000
        return pulse and (pulse == 25 or counts >> 24 - pulse & 1)


def test_load_cell(run, clock, monkeypatch):
    machine = fake_machine.install(monkeypatch, clock, "pico", None)
    machine.Pin, machine.disable_irq, machine.enable_irq = Hx711, lambda: 0, lambda state: None
    loads = iter([0, 500, 120, 120 + 333, 80, 80 + 42])
    monkeypatch.setattr("builtins.input", lambda prompt: setattr(Hx711, "grams", next(loads)))
    assert run("load_cell.py") == "333.0 g\n"
    assert run("load_cell.py") == "42.0 g\n"  # the second run needs no weight


def test_ph_probe(run, clock, monkeypatch):
    solutions, dipped = iter([4.01, 7.0, 10.01, 8.2]), {}

    def dip(prompt):
        dipped.update(ph=next(solutions), at=clock.ms / 1000)
        clock.stall(60_000 * ("wait a minute" in prompt))

    def volts(seconds):
        return 1.5 + 0.18 * (7 - dipped["ph"]) + 0.3 * math.exp((dipped["at"] - seconds) / 4)

    fake_machine.install(monkeypatch, clock, "pico", volts)
    monkeypatch.setattr("builtins.input", dip)
    output = run("ph_probe.py")
    assert "line, 3 points" in output
    assert float(output.split()[-1]) == pytest.approx(8.2, abs=0.011)


def test_asyncio(run):
    assert run("asyncio_window.py").endswith("-1.0 mm a tick\n")


def test_on_the_emulated_pico(repository, new_pico):
    names = ("asyncio_window", "thermistor_rate", "battery_deep_sleep")
    files = {f"{name}.py": (repository / "examples" / f"{name}.py").read_bytes() for name in names}
    pico = new_pico(files, signal=lambda seconds: 1.65)
    assert pico.run("import asyncio_window").endswith("-1.0 mm a tick\n")
    assert pico.run("import thermistor_rate").endswith("25.0 C, changing by +0.0 C/min\n")
    # The emulator cannot sleep deeply, so each waking stops short of that.
    wake = "exec(open('battery_deep_sleep.py').read().split('machine.deepsleep')[0], {})"
    pico.signal = lambda seconds: 4.1 / 2
    assert pico.run(wake) == ""
    pico.signal = lambda seconds: 3.9 / 2
    assert pico.run(wake) == "Empty in 0.5 hours\n"
