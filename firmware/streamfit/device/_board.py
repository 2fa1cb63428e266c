"""The board itself: its pins, its timers and its clock. Tests fake this and `machine`."""

import sys
import time

from ._loading import unload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._chip import Chip

PLATFORM = sys.platform
MACHINE_NAME = getattr(sys.implementation, "_machine", "")
VERSION = sys.implementation.version[:2]
FOLDER = "/" if PLATFORM in ("rp2", "esp32") else ""  # `mpremote mount` changes the current one
PINS_FILE = FOLDER + "streamfit.pins"  # see _pins.py

# CPython has only the fallbacks.
ticks_ms = getattr(time, "ticks_ms", lambda: time.monotonic_ns() // 1_000_000)  # type: ignore
ticks_diff = getattr(time, "ticks_diff", lambda new, old: new - old)
ticks_add = getattr(time, "ticks_add", lambda ticks, delta: ticks + delta)
sleep_ms = getattr(time, "sleep_ms", lambda ms: time.sleep(ms / 1000))

if PLATFORM == "rp2":
    from micropython import stack_use as stack_use
else:
    stack_use = int  # always 0: other chips have a larger stack


def chip() -> "Chip":
    from ._chip import Chip

    unload("device._chip")  # its tables and messages take 4 KB
    return Chip(MACHINE_NAME)


def output(pin: "int | str") -> "Callable[[bool], object]":
    """Return a function that drives the pin. Until it is called, the pad stays as it is."""
    pin_class = _machine("pins: use a callback").Pin
    pad = pin_class(pin)
    if PLATFORM == "rp2":
        return lambda high: pad.init(pin_class.OUT, value=high)
    import esp32  # type: ignore[import-not-found]

    if hasattr(esp32, "gpio_deep_sleep_hold"):  # a C6 holds each pad without it
        esp32.gpio_deep_sleep_hold(True)
    # A held pad keeps its level through a deep sleep, and changes only by init().
    return lambda high: pad.init(pin_class.OUT, value=high, hold=True)


def let_go(pin: "int | str") -> None:
    """Lower a pin if it is an output, and end its hold. An input stays an input."""
    pad = _machine("pins").Pin(pin)
    pad.value(0)
    if PLATFORM == "esp32":
        pad.init(hold=False)


def woke_from_deep_sleep() -> bool:
    machine = _machine("pins")
    return PLATFORM == "esp32" and machine.reset_cause() == machine.DEEPSLEEP_RESET


def adc(pin: int, atten: float) -> "Any":
    machine = _machine("ADC that streamfit knows: give Monitor a function")
    chip().check_adc_pin(pin)
    if PLATFORM == "rp2":
        return machine.ADC(machine.Pin(pin))  # ADC(0) skips the pad's set-up
    # Always given, since the default changed in MicroPython 1.26.
    level = getattr(machine.ADC, "ATTN_%sDB" % ("%g" % atten).replace(".", "_"))
    return machine.ADC(machine.Pin(pin), atten=level)


def new_timer() -> "Any":
    machine = _machine("Timer: call step() to take each sample")
    if PLATFORM == "rp2":
        return machine.Timer(-1)
    this = chip()
    if this.family == "ESP32C6" and VERSION < (1, 26):
        raise OSError("an ESP32-C6's timers need MicroPython 1.26: upgrade, or call step()")
    return machine.Timer(this.timer_ids[0])


def unix_time() -> "int | None":
    """Return the seconds since 1970, or None if nobody has set the clock."""
    if time.gmtime()[0] < 2024:  # a Pico starts in 2021, and an ESP32 in 2000
        return None
    return int(time.time()) + (946_684_800 if time.gmtime(0)[0] == 2000 else 0)


def _machine(lacking: str) -> "Any":
    if PLATFORM not in ("rp2", "esp32"):
        raise OSError("%s has no %s" % (PLATFORM, lacking))
    import machine

    return machine
