"""The programs in examples/, against simulated sensors with known answers."""

import asyncio
import contextlib
import itertools
import json
import math
import os
import random
import re
import runpy
import shlex
import sys
import time
import types
from unittest import mock

import numpy as np
import pytest

import fake_machine
import home_assistant_on_pico
import mqtt_rig
from benchmarks import daily_life
from streamfit._trend import battery
from streamfit.device import Monitor, _board, boot
from streamfit_cli.board import settings


class Ended(BaseException):
    """Leaves an example that would run for ever, or that resets the board."""


@pytest.fixture
def clock(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    clock = fake_machine.Clock(monkeypatch)
    for name in ("ticks_ms", "ticks_add", "ticks_diff"):
        monkeypatch.setattr(time, name, getattr(_board, name), raising=False)
    return clock


@pytest.fixture
def quick_sleep(clock, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: clock.sleep_ms(round(1000 * seconds)))


@pytest.fixture
def drivers(repository, monkeypatch):
    """Let the examples be imported, afresh in each test."""
    monkeypatch.syspath_prepend(repository / "examples")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setitem(sys.modules, "__main__", types.ModuleType("__main__"))
    yield
    for name in "hx711", "ds18b20", "ultrasonic":
        sys.modules.pop(name, None)


@pytest.fixture
def flashed(repository, drivers, tmp_path):
    """Boot with the settings of the `streamfit flash` line at the top of a driver."""

    def boot_example(name):
        text = (repository / "examples" / name).read_text().replace("\\\n", "")
        words = shlex.split(re.search("streamfit flash (.*)", text)[1])
        changes, pico = settings.parse_changes(words[3::2]), fake_machine.MACHINE_NAMES["pico"]
        (tmp_path / "s.json").write_bytes(settings.updated(None, None, changes, pico, words[1]))
        return boot("s.json")

    return boot_example


@pytest.fixture
def run(repository, capsys):
    def run_example(name):
        with contextlib.suppress(Ended):
            runpy.run_path(repository / "examples" / name)
        return capsys.readouterr().out

    return run_example


def wire(machine, clock, **volts_by_pin):
    """Give each of a Pico's ADC pins its own signal, as in gp26=lambda seconds: 1.0."""

    def adc(pin):
        volts = volts_by_pin[f"gp{pin.number}"]
        return types.SimpleNamespace(read_u16=lambda: round(volts(clock.ms / 1000) / 3.3 * 65535))

    machine.ADC = adc


def half_a_battery(seconds):
    """Its charge falls steadily from 95%, and it reaches 3.3 V after 20 hours."""
    percents = range(0, 101, 10)
    volts = [millivolts / 1000 for millivolts in battery._TABLES["li-ion"]]
    empty = np.interp(3.3, volts, percents)
    return float(np.interp(95 - (95 - empty) * seconds / 72_000, percents, volts)) / 2


@pytest.mark.parametrize("longest_sleep_ms", [600_000, 7000, 64])
def test_battery_on_a_pico_that_is_woken_early(run, clock, monkeypatch, longest_sleep_ms):
    def lightsleep(ms):
        if clock.ms >= 8 * 3600_000:
            raise Ended
        clock.stall(min(ms, longest_sleep_ms))

    fake_machine.install(monkeypatch, clock, "pico", half_a_battery).lightsleep = lightsleep
    assert run("battery_deep_sleep.py").endswith("\nEmpty in 12.0 hours\n")


def test_battery_on_an_esp32_across_deep_sleeps_and_a_reset(run, clock, monkeypatch):
    machine = fake_machine.install(monkeypatch, clock, "esp32", half_a_battery)
    monkeypatch.setattr(sys, "platform", "esp32")
    machine.DEEPSLEEP_RESET = 4

    def wake(cause):
        machine.reset_cause = lambda: cause
        clock.stall(500)  # to boot
        return run("battery_deep_sleep.py")

    def deepsleep(ms):
        clock.stall(ms)
        raise Ended

    machine.deepsleep = deepsleep
    outputs = [wake(4 if i else 1) for i in range(49)]
    assert outputs[0] == ""
    assert outputs[-1] == "Empty in 12.0 hours\n"
    clock.stall(3 * 3600_000)  # with the power off
    outputs = [wake(4 if i else 1) for i in range(12)]
    assert (outputs[0], outputs[-1]) == ("", "Empty in 7.0 hours\n")


@pytest.mark.parametrize("board", ["esp32", "esp32s2", "esp32s3", "esp32c3", "esp32c6"])
def test_battery_takes_each_esp32s_default_pin(repository, run, clock, monkeypatch, board):
    machine = fake_machine.install(monkeypatch, clock, board, half_a_battery)
    name = types.SimpleNamespace(machine=fake_machine.MACHINE_NAMES[board])
    monkeypatch.setattr(os, "uname", lambda: name)
    monkeypatch.setattr(sys, "platform", "esp32")
    machine.DEEPSLEEP_RESET, machine.reset_cause = 4, lambda: 1
    machine.ADC, machine.deepsleep = mock.Mock(wraps=machine.ADC), mock.Mock(side_effect=Ended)
    machine.ADC.ATTN_11DB = 3
    run("battery_deep_sleep.py")
    defaults = json.loads((repository / "boards" / board / "streamfit.json").read_text())
    assert machine.ADC.call_args.args[0].number == defaults["pin"] and machine.deepsleep.called


def test_low_battery_light(repository, clock, monkeypatch):
    noise = random.Random(1)

    def volts(seconds):  # it is two hours from 3.3 V after half an hour
        return half_a_battery(seconds + 17.5 * 3600) + noise.gauss(0, 0.002)

    machine = fake_machine.install(monkeypatch, clock, "pico_w", volts)
    assert boot(str(repository / "examples" / "low_battery_light.json"))
    clock.sleep_ms(25 * 60_000)
    assert not machine.Pin("LED").value()
    clock.sleep_ms(25 * 60_000)
    assert machine.Pin("LED").value()


@pytest.fixture
def house(run, clock, monkeypatch):
    """Run the leak alarm on a level for each minute. Return the hours at which each pin changed."""

    def live(litres):
        for volts in 0.5, 3:  # a volt is 2,000 L, so the ADC's step is 1.6
            fake_machine.install(monkeypatch, clock, "pico", lambda _, volts=volts: volts)
            Monitor(26, unit="L").calibrate(2000 * volts)
        start_s, noise, hours = clock.ms / 1000, random.Random(1), {14: [], 15: []}

        def volts(seconds):
            return litres[round((seconds - start_s) / 60)] / 2000 + noise.gauss(0, 0.0008)

        def note_changes():
            while machine.changes:
                hours[machine.changes.pop(0)[0]].append((clock.ms / 1000 - start_s) / 3600)

        def sleep(_):
            if clock.ms / 1000 - start_s > 60 * (len(litres) - 3):
                raise Ended
            clock.sleep_ms(60_000)
            note_changes()

        machine = fake_machine.install(monkeypatch, clock, "pico", volts)
        monkeypatch.setattr(time, "sleep", sleep)
        run("leak_alarm.py")
        note_changes()
        return hours[14], hours[15]

    return live


def test_a_leak_lights_the_lamp_until_it_is_mended_and_ordinary_use_does_not(house):
    leaking = daily_life.house_water(1, leak_from_day=2, days=5).y
    sound, mended = daily_life.house_water(1, days=5).y, 4 * 1440
    lamp, valve = house(leaking[:mended] + [litres - 96 for litres in sound[mended:]])
    on, off = lamp
    assert 48 < on < 48 + 30 and 96 < off < 96 + 6 and valve == []


def test_a_burst_pipe_closes_the_valve(house):
    sound = daily_life.house_water(2, days=2).y
    lamp, [closed] = house([y - 10 * max(minute - 36 * 60, 0) for minute, y in enumerate(sound)])
    assert lamp == [] and 36.3 < closed < 36.8


def test_two_sensors(run, clock, monkeypatch):
    machine = fake_machine.install(monkeypatch, clock, "pico", None)
    wire(machine, clock, gp26=lambda s: 2 - s / 1000, gp27=lambda s: 1 + s / 100)
    next_turn = asyncio.sleep

    async def sleep(seconds):  # the polling task moves the clock
        due = clock.ms + 1000 * seconds
        if clock.ms >= 30_000 and seconds > 1:
            raise Ended
        clock.sleep_ms(100 * (seconds < 1))
        await next_turn(0)
        while clock.ms < due:
            await next_turn(0)

    monkeypatch.setattr(asyncio, "sleep", sleep)
    last = json.loads(run("two_sensors.py").splitlines()[-1])
    slopes = last["soil"]["slope"], last["light"]["slope"]
    assert slopes == pytest.approx((-0.001, 0.01), rel=0.01)


@pytest.mark.parametrize(
    "swing, output", [(0.5, "3.90 V at rest, and 0.150 ohms\n"), (0.001, "vary the load more\n")]
)
def test_internal_resistance(run, clock, quick_sleep, monkeypatch, swing, output):
    def amps(seconds):
        return 1 + swing * math.sin(seconds)

    noise = random.Random(1)
    machine = fake_machine.install(monkeypatch, clock, "pico", None)
    wire(
        machine, clock, gp26=lambda s: (3.9 - 0.15 * amps(s)) / 2 + noise.gauss(0, 0.001), gp27=amps
    )
    assert run("internal_resistance.py").endswith(output)


@pytest.fixture
def broker(tmp_path):
    environment = mqtt_rig.installed_mosquitto()
    if not environment:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("install Mosquitto and its clients")
    broker = mqtt_rig.Broker(environment, tmp_path)
    yield broker
    broker.stop()


# The units that Home Assistant takes for each device class.
HA_UNITS = {"duration": ["d", "h", "min", "s"], "battery": ["%"], "voltage": ["V"], None: ["V/h"]}


@pytest.mark.slow
def test_home_assistant(run, clock, broker, monkeypatch, tmp_path):
    noise, battery = random.Random(1), {"volts": lambda s: 3.95 - 0.6 * s / 3600}
    machine = fake_machine.install(
        monkeypatch, clock, "pico_w", lambda s: battery["volts"](s) / 2 + noise.gauss(0, 0.002)
    )
    machine.unique_id = lambda: b"\x12\xab"
    wifi = types.SimpleNamespace(active=lambda on: None, isconnected=lambda: True)
    network = types.SimpleNamespace(STA_IF=0, WLAN=lambda kind: wifi)
    for name, module in {"network": network, "umqtt": mqtt_rig, "umqtt.simple": mqtt_rig}.items():
        monkeypatch.setitem(sys.modules, name, module)
    secrets = {"broker": {"server": mqtt_rig.LOOPBACK, "port": broker.port}}
    (tmp_path / "network.json").write_text(json.dumps(secrets))

    def discovered():
        """Follow each discovery message to its state, as Home Assistant does."""
        topics, states = broker.retained(13), {}
        for topic, text in topics.items():
            if match := re.fullmatch(r"homeassistant/(\w+)/streamfit_12ab/(\w+)/config", topic):
                config, state = json.loads(text), topics[json.loads(text)["state_topic"]]
                assert topics[config["availability_topic"]] == "online"
                if match[1] == "sensor":
                    assert config["unit_of_measurement"] in HA_UNITS[config["device_class"]]
                    assert config["state_class"] == "measurement"
                    assert type(config["suggested_display_precision"]) is int
                    state = state if state == "None" else float(state)
                states[match[2]] = state
        return states

    def story():
        """Each yield lets that many seconds pass on the board."""
        yield 25  # there is no broker at boot
        broker.start()
        yield 575
        states = discovered()
        assert states["voltage"] == pytest.approx(3.85, abs=0.01)
        assert states["trend"] == pytest.approx(-0.6, rel=0.1)
        # At 3.85 V a Li-ion cell is over half full, and its table falls 5 to 13% in 50 mV.
        assert 50 < states["charge"] < 80 and 0.3 < states["time_left"] < 1.2
        assert (states["low"], states["empty"]) == ("ON", "OFF")
        broker.stop()
        battery["volts"] = lambda s: 3.1
        yield 60
        broker.start()
        yield 40
        states = discovered()
        assert states["voltage"] == pytest.approx(3.1, abs=0.01) and states["charge"] < 5
        assert (states["time_left"], states["low"], states["empty"]) == (0, "ON", "ON")
        battery["volts"] = lambda s: 4.1  # a fresh cell
        yield 1800
        states = discovered()
        assert (states["low"], states["empty"]) == ("OFF", "OFF")
        assert states["time_left"] == "None" or states["time_left"] > 2
        battery["volts"] = lambda s: 9  # clipped
        yield 20
        states = discovered()
        assert set(states.values()) == {"None"}, states
        raise Ended

    tenths = itertools.chain.from_iterable(range(10 * seconds) for seconds in story())

    def sleep(seconds):
        if seconds == 0.1:  # the example's, and not that of subprocess
            next(tenths)
            clock.sleep_ms(100)

    monkeypatch.setattr(time, "sleep", sleep)
    assert "No broker" in run("home_assistant.py")


def test_home_assistant_from_files_leaves_room_in_a_pico_ws_heap(repository, new_pico):
    used_kb = home_assistant_on_pico.heap_kb(repository, new_pico)
    assert used_kb <= home_assistant_on_pico.PICO_W_KB - 35  # for umqtt, learning and garbage


def test_thermistor(run, clock, quick_sleep, monkeypatch):
    def volts(seconds):  # from 20 C, by 6 C a minute; this thermistor's beta is 3,850 K here
        ohms = 10_000 * math.exp(3850 * (1 / (293.15 + seconds / 10) - 1 / 298.15))
        return 3.3 * ohms / (ohms + 10_000)

    fake_machine.install(monkeypatch, clock, "pico", volts)
    celsius, rate = re.findall(r"(\S+) C, changing by (\S+) C/min", run("thermistor_rate.py"))[-1]
    assert (float(celsius), float(rate)) == pytest.approx((23, 6), abs=0.11)


class Hx711:
    """Both of the chip's pins, as its datasheet has them. A pulse takes 0.1 ms here.

    Every 100 ms a conversion replaces the last, even in the middle of its 24 bits.
    """

    def __init__(self, clock):
        self.grams, self.stuck = 0, None
        self._clock, self._extra_ms, self._due_ms = clock, 0, 100
        self._bits = []  # DOUT now, and after each further pulse; then it is high

    def on(self):
        self.value()
        self._rose_ms = self._clock.ms
        self._bits = self._bits[1:]
        self._extra_ms += 0.1

    def off(self):
        if self._clock.ms > self._rose_ms:  # it powered down
            self._bits, self._due_ms = [], self._clock.ms + self._extra_ms + 400

    def value(self):
        while self._clock.ms + self._extra_ms >= self._due_ms:
            counts = min(420 * self.grams - 90_000, 0x7FFFFF)
            self._bits = [0] + [counts >> bit & 1 for bit in range(23, -1, -1)]
            self._due_ms += 100
        return (self._bits or [1])[0] if self.stuck is None else self.stuck


@pytest.fixture
def hx711(clock, drivers, monkeypatch):
    chip, loads = Hx711(clock), iter([0, 500, 120, 120 + 333, 80, 80 + 42])
    machine = fake_machine.install(monkeypatch, clock, "pico", None)
    machine.Pin, machine.idle = mock.Mock(return_value=chip), lambda: clock.stall(1)
    machine.disable_irq, machine.enable_irq = lambda: 0, lambda state: None
    monkeypatch.setattr(time, "sleep_ms", clock.sleep_ms, raising=False)
    monkeypatch.setattr("builtins.input", lambda prompt: setattr(chip, "grams", next(loads)))
    return chip


def test_load_cell(run, hx711):
    assert run("load_cell.py") == "333.0 g\n"
    assert run("load_cell.py") == "42.0 g\n"  # the second run needs no weight


def test_the_hx711_is_read_right_at_any_phase_and_its_faults_are_named(repository, hx711, clock):
    read = runpy.run_path(repository / "examples" / "hx711.py")["counts"]
    for idle_ms in range(100, 300):
        hx711.grams = idle_ms
        clock.stall(idle_ms)
        assert read() == 420 * idle_ms - 90_000
    hx711.grams = 30_000
    for hx711.stuck, message in (None, "range"), (1, "does not answer"), (0, "stays low"):
        with pytest.raises((OSError, ValueError), match=message):
            read()


def test_the_hx711_from_the_settings(flashed, hx711, clock):
    gas = flashed("hx711.py")
    for hx711.grams in 0, 5000:
        gas.calibrate(hx711.grams)
    clock.sleep_ms(60_000)
    assert (gas.status()["value"], gas.errors) == (pytest.approx(5000), 0)
    hx711.grams = -2000
    clock.sleep_ms(10_000)
    assert "outside `valid`" in str(gas.last_error)


class Ds18b20:
    """MicroPython's driver, and a chip that has 85 until a conversion's 750 ms are over."""

    def __init__(self, clock):
        self._clock, self.chips = clock, [b"rom"]
        self.lose_power()

    def lose_power(self):
        self._register, self._converting = 85, None

    def scan(self):
        return self.chips

    def convert_temp(self):  # the shed warms by a degree a minute
        self._converting = self._clock.ms + 750, round(16 * self._clock.ms / 60_000) / 16

    def read_temp(self, rom):
        if self._converting and self._clock.ms >= self._converting[0]:
            self._register = self._converting[1]
        return self._register


def test_ds18b20(flashed, clock, monkeypatch):
    fake_machine.install(monkeypatch, clock, "pico", None)
    chip, sleep_ms = Ds18b20(clock), mock.Mock(wraps=clock.sleep_ms)
    monkeypatch.setitem(sys.modules, "onewire", mock.Mock())
    monkeypatch.setitem(sys.modules, "ds18x20", types.SimpleNamespace(DS18X20=lambda bus: chip))
    monkeypatch.setattr(time, "sleep_ms", sleep_ms, raising=False)
    shed = flashed("ds18b20.py")
    clock.sleep_ms(600_000)
    assert (60 * shed.fit().slope, shed.errors) == (pytest.approx(1, abs=0.01), 0)
    assert [call.args[0] for call in sleep_ms.call_args_list if call.args[0]] == [750]  # the first
    chip.lose_power()
    clock.sleep_ms(30_000)
    assert (shed.errors, str(shed.last_error)) == (1, "85 is outside `valid`")
    chip.chips = []
    clock.sleep_ms(10_000)
    assert "found 0 DS18B20s" in str(shed.last_error)
    chip.chips = [b"rom"]
    shed.stop()
    for idle_ms in 0, 100, 3_600_000:  # it is never read early, nor long after its conversion
        clock.stall(idle_ms)
        assert shed.read() == pytest.approx(clock.ms / 60_000, abs=0.1)


def test_ultrasonic(flashed, clock, monkeypatch):
    machine = fake_machine.install(monkeypatch, clock, "pico", None)
    machine.Pin, pings, pulse = mock.Mock(), [], {"us": 1e6 * 2 * 0.7 / 343.2}  # 70 cm of air

    def time_pulse_us(pin, level, timeout_us):
        pings.append(clock.ms)
        return -2 if pulse["us"] is None else -1 if pulse["us"] > timeout_us else round(pulse["us"])

    machine.time_pulse_us = time_pulse_us
    monkeypatch.setattr(time, "sleep_ms", clock.sleep_ms, raising=False)
    monkeypatch.setattr(time, "sleep_us", lambda us: None, raising=False)
    tank = flashed("ultrasonic.py")
    clock.sleep_ms(300_000)
    assert (tank.status()["value"], tank.errors) == (pytest.approx(500, abs=1), 0)
    for pulse["us"], message in (38_000, "no echo"), (None, "not answer"), (8200, "`valid`"):
        clock.sleep_ms(60_000)
        assert message in str(tank.last_error)
    assert min(later - ping for ping, later in itertools.pairwise(pings)) >= 60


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
    names = ("asyncio_window", "thermistor_rate")
    files = {f"{name}.py": (repository / "examples" / f"{name}.py").read_bytes() for name in names}
    pico = new_pico(files, signal=lambda seconds: 1.65)
    assert pico.run("import asyncio_window").endswith("-1.0 mm a tick\n")
    assert pico.run("import thermistor_rate").endswith("25.0 C, changing by +0.0 C/min\n")
