"""A monitor on the emulated Pico: the time of a sample, missed ticks, heap and hum.

See docs/measurements.md. Give the names of tables to print only those.
"""

import functools
import math
import random
import sys
from collections.abc import Iterator
from typing import Any

from benchmarks.speed import Rows, ask, show
from benchmarks.trend import BOTH_OFF
from streamfit._saved.codec import encode
from streamfit_cli import bundle
from streamfit_cli.emulator import runtimes
from streamfit_cli.emulator.pico import Pico

DEFAULT: dict[str, Any] = {"pin": 26, "average": 8, "noise": 60}
ALARM = {"below": 0.5, "within_s": 60, "pin": 25}
EVERYTHING = DEFAULT | {"alarms": [ALARM], "log_s": 1}
POINTS = [["point", raw, raw / 20_000] for raw in (10_000.5, 20_000.5, 30_000.5)]
CALIBRATION = {"streamfit.calibration": encode(["calibration", "GP26 with divider 1", POINTS])}
BOOT_ONLY = b"from streamfit.device import boot\nmonitor = boot()\n"  # a main.py with no serve()

# The timer's whole callback is timed, with the collections that fall in it.
TIMED_TICKS = """
import time
from streamfit.device import _board  # which holds _timers too
monitor.stop()
tick, spent = _board.{_timer}.{_callback}, 0
def timed(timer):
    global spent
    start = time.ticks_us()
    tick(timer)
    spent += time.ticks_diff(time.ticks_us(), start)
def cost(action, count):
    start = time.ticks_us()
    for _ in range(count):
        action()
    return time.ticks_diff(time.ticks_us(), start) // count
_board.{_timer}.{_callback} = timed
monitor.reset()
monitor.start()
"""


def power_up(files: dict[str, bytes] | None = None, **settings: Any) -> Pico:
    noise = random.Random(1)
    files = bundle.compiled("armv6m") | bundle.startup(**settings) | (files or {})
    return Pico(runtimes.pico_firmware(), files, lambda seconds: 1 + noise.gauss(0, 0.002))


def samples() -> Rows:
    yield "A sample at 100 ms", "First minute", "Next two", "Missed", "By `step(100)`", "Status"
    for name, alarms in ("a default monitor", None), ("with `within_s`", [ALARM]):
        pico = power_up(**DEFAULT, alarms=alarms)
        pico.run(TIMED_TICKS.format_map(bundle.short_names()))
        times = []
        for seconds in 60, 120:
            pico.run("spent = 0")
            pico.wait(seconds)
            times.append(ask(pico, "spent") // (10 * seconds))
        pico.run("monitor.stop(); repr(monitor)")  # to load its code
        stepped = ask(pico, "cost(lambda: monitor.step(100), 1000)")
        status = ask(pico, "cost(lambda: repr(monitor), 2)")
        timed = (f"{us:,} us" for us in times)
        yield (
            name,
            *timed,
            str(ask(pico, "monitor.missed")),
            f"{stepped:,} us",
            f"{status // 1000} ms",
        )


def ticks() -> Rows:
    yield "From power-up, while the REPL answers", "Samples", "Missed"
    for name, settings, seconds in (
        ("100 Hz", {"period_ms": 10}, 5),
        ("500 Hz, without `robust` and `since_change`", BOTH_OFF | {"period_ms": 2}, 2),
    ):
        pico = power_up(None, **DEFAULT | settings)
        pico.run("pass")
        pico.wait(seconds)
        pico.run("monitor.fit().slope")
        pico.wait(0.1)
        pico.run("monitor.stop()")
        yield name, *(f"{count:,}" for count in ask(pico, "monitor.n, ',', monitor.missed"))


def heap() -> Rows:
    yield "Heap, with its code", "Running", "Once it has printed its status"
    empty = Pico(runtimes.pico_firmware()).heap_used()
    for name, files, settings in (
        ("a default monitor", {}, DEFAULT),
        ("and a line's calibration", CALIBRATION, DEFAULT),
        ("and an alarm, `log_s` and `poll()`", CALIBRATION, EVERYTHING),
    ):
        pico = power_up(files | {"main.py": BOOT_ONLY}, **settings)
        pico.run("pass")
        pico.wait(5)
        if "log_s" in settings:
            pico.run("monitor.poll()")
        running = pico.heap_used()
        pico.run("repr(monitor)")
        yield name, *(f"{(used - empty) / 1024:.1f} KB" for used in (running, pico.heap_used()))


def humming(noise: random.Random, hz: float, phase: float, seconds: float) -> float:
    return 1.5 + 0.005 * math.sin(math.tau * hz * seconds + phase) + noise.gauss(0, 0.001)


def hum_runs(period_ms: int, count: int) -> Iterator[bool]:
    """Yield whether each run of 60 samples misleads. The hum beats in 100 to 1,000 samples."""
    pico = power_up(pin=26, average=8, period_ms=period_ms)
    for seed in range(count):
        chance = random.Random(seed)
        hz = (50, 60)[seed % 2] + chance.choice((-1, 1)) * chance.uniform(1, 10) / period_ms
        phase = chance.uniform(0, math.tau)

        pico.signal = functools.partial(humming, chance, hz, phase)
        pico.run("monitor.reset()")
        pico.wait(60 * period_ms / 1000)
        status = ask(pico, "monitor.status()")
        low, high = status["slope_interval"] or (0, 0)
        yield not status["warnings"] and not low <= 0 <= high


def hum() -> Rows:
    yield "5 mV of hum, at a period of", "Runs", "Misled"
    for period_ms, count in ((100, 60), (1000, 60)):
        yield f"{period_ms} ms", str(count), str(sum(hum_runs(period_ms, count)))


if __name__ == "__main__":
    for table in (samples, ticks, heap, hum):
        if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
            show(table())
