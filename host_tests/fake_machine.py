"""A `machine` module and a clock for CPython, which enforce each port's documented rules."""

import collections
import sys
import types

from streamfit.device import _board, _pins, _timers
from streamfit.device._chip import Chip

WRAP = 1 << 30
MACHINE_NAMES = {
    "pico": "Raspberry Pi Pico with RP2040",
    "pico_w": "Raspberry Pi Pico W with RP2040",
    "pico2": "Raspberry Pi Pico2 with RP2350",
    "esp32": "Generic ESP32 module with ESP32",
    "esp32s3": "Generic ESP32S3 module with ESP32S3",
    "esp32c3": "ESP32C3 module with ESP32C3",
    "esp32s2": "Generic ESP32S2 module with ESP32S2",
    "esp32c6": "ESP32C6 module with ESP32C6",
}
_TOP_VOLTS = {
    "esp32": (0.95, 1.25, 1.75, 2.45),
    "esp32s3": (0.95, 1.25, 1.75, 3.1),
    "esp32c3": (0.75, 1.05, 1.3, 2.5),
    "esp32s2": (0.75, 1.05, 1.3, 2.5),
    "esp32c6": (1.0, 1.3, 1.9, 3.9),
}
_QUEUE = 8


class Clock:
    """Milliseconds that wrap as a board's do, and pass only in sleep_ms() or stall()."""

    def __init__(self, monkeypatch, start_ms=0):
        self.ms = start_ms
        self.timers = []
        self._in_callback = False
        monkeypatch.setattr(_board, "ticks_ms", lambda: self.ms % WRAP)
        monkeypatch.setattr(
            _board, "ticks_diff", lambda a, b: (a - b + WRAP // 2) % WRAP - WRAP // 2
        )
        monkeypatch.setattr(_board, "ticks_add", lambda a, b: (a + b) % WRAP)
        monkeypatch.setattr(_board, "sleep_ms", self.sleep_ms)
        self._monkeypatch = monkeypatch
        self.ticks = 0  # callbacks so far
        self.reset()

    def reset(self):
        """As any reset of the board: the timers stop, and the library forgets them."""
        self.timers.clear()
        _timers.running.clear()
        self._monkeypatch.setattr(_timers, "_timer", _timers.SharedTimer())

    def stall(self, ms):
        """Pass time in which no callback can run, as in a garbage collection."""
        self.ms += ms

    def sleep_ms(self, ms):
        end = self.ms + ms
        while self.timers and not self._in_callback:
            timer = min(self.timers, key=lambda timer: timer.due)
            if timer.due > end:
                break
            self.ms = max(self.ms, timer.due)
            waiting = (self.ms - timer.due) // timer.period + 1
            timer.due += waiting * timer.period
            self._in_callback = True
            for _ in range(min(waiting, _QUEUE)):  # the rest vanish
                self.ticks += 1
                timer.callback(timer)
            self._in_callback = False
        self.ms = max(self.ms, end)


def install(monkeypatch, clock, board, volts):
    """Make this process look like a board, whose ADC pins see volts(seconds)."""
    esp32, chip = board.startswith("esp32"), Chip(MACHINE_NAMES[board])
    latches, outputs, held = {}, set(), {}  # `held` has the level of each pad that is held
    inits = collections.Counter()  # by timer group
    sleep_hold = [board == "esp32c6"]

    class Pin:
        OUT = 1

        def __init__(self, number, mode=None, **options):
            self.number = 25 if number == "LED" and not chip.has_radio else number
            self.init(mode, **options)

        def init(self, mode=None, *, value=None, hold=None):
            assert esp32 or hold is None, "only an ESP32 has hold="
            before = self.value()
            if value is not None:
                latches[self.number] = int(value)
            if mode == self.OUT:
                outputs.add(self.number)
            if hold is not None:
                held.pop(self.number, None)
            if hold:
                held[self.number] = self.value()
            if self.value() != before:
                machine.changes.append((self.number, self.value()))

        def value(self, level=None):
            if level is not None:
                return self.init(value=level)
            return held.get(self.number, latches.get(self.number, 0) * (self.number in outputs))

        __call__ = value

    class Timer:
        PERIODIC = 1

        def __init__(self, id):
            if id not in (chip.timer_ids if esp32 else [-1]):
                raise ValueError("invalid Timer number")
            assert id == -1 or id not in [timer.id for timer in clock.timers], "timer in use"
            self.id = id

        def init(self, *, mode, period, callback):  # an ESP32 refuses hard=
            inits[self.id * 2 // len(chip.timer_ids) if esp32 else None] += 1
            if esp32 and (1, 26) <= _board.VERSION < (1, 29) and max(inits.values()) >= 255:
                clock.timers.clear()  # MicroPython's bug 19162: a count wraps, and resets the group
                return
            self.period, self.callback, self.due = period, callback, clock.ms + period
            if self not in clock.timers:
                clock.timers.append(self)

        def deinit(self):
            if self in clock.timers:
                clock.timers.remove(self)

    def reset(cause):
        """Start the program again. A soft reset keeps the outputs, and a hold outlasts them all."""
        if cause != machine.SOFT_RESET:
            latches.clear()
            outputs.clear()
        if cause == machine.DEEPSLEEP_RESET and not sleep_hold[0]:
            held.clear()
        machine.reset_cause = lambda: cause
        clock.reset()
        monkeypatch.setattr(_pins, "_sharers", {})

    class Rp2Adc:
        def __init__(self, pin):
            assert isinstance(pin, Pin), "a bare channel number skips the pad's set-up"
            assert pin.number in chip.adc_pins

        def read_u16(self):
            return _widened(volts(clock.ms / 1000) / 3.3)

    class Esp32Adc:
        ATTN_0DB, ATTN_2_5DB, ATTN_6DB, ATTN_11DB = range(4)

        def __init__(self, pin, *, atten):  # required, since its default differs between versions
            assert pin.number in chip.adc_pins
            self._top = _TOP_VOLTS[board][atten]
            self._volts = lambda: volts(clock.ms / 1000)

        def read_u16(self):  # uncalibrated
            return _widened(max(self._volts() / self._top, 0) ** 1.2)

        def read_uv(self):
            return 1000 * round(1000 * min(max(self._volts(), 0), self._top))

    machine = types.ModuleType("machine")
    machine.Pin, machine.Timer, machine.ADC = Pin, Timer, Esp32Adc if esp32 else Rp2Adc
    machine.PWRON_RESET, machine.DEEPSLEEP_RESET, machine.SOFT_RESET = 1, 4, 5
    machine.reset_cause, machine.restart, machine.changes = lambda: machine.PWRON_RESET, reset, []
    monkeypatch.setitem(sys.modules, "machine", machine)
    if esp32:
        port = types.ModuleType("esp32")
        if board != "esp32c6":
            port.gpio_deep_sleep_hold = lambda on: sleep_hold.insert(0, on)
        monkeypatch.setitem(sys.modules, "esp32", port)
    monkeypatch.setattr(_pins, "_sharers", {})
    monkeypatch.setattr(_board, "PLATFORM", "esp32" if esp32 else "rp2")
    monkeypatch.setattr(_board, "MACHINE_NAME", MACHINE_NAMES[board])
    monkeypatch.setattr(_board, "VERSION", (1, 26))
    return machine


def _widened(share):
    counts = min(max(round(share * 4095), 0), 4095)
    return counts << 4 | counts >> 8
