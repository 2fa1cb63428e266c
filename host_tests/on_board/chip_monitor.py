"""A stepped monitor with each of its features, for host_tests/chips. Readings are whole numbers."""

import gc
import json

from chip_report import close, exact, own

from streamfit.device import Monitor, _board

_board.ticks_ms = lambda: 0  # so that no answer depends on how long the emulator took

state = 1
reading = 0


def noise():
    global state
    state = (state * 1103515245 + 12345) & 0x7FFFFFFF
    return (state >> 8) % 7 + (state >> 16) % 7 - 6


def feed(monitor, count, signal):
    global reading
    for i in range(count):
        reading = signal(i) + noise()
        monitor.step(1000)
        if i % 50 == 0:
            gc.collect()
    assert monitor.errors == 0, repr(monitor)


def battery(i):
    """Falls by 2 a second, with a spike in every 37 samples, and is recharged at 200 s."""
    return (3900 - 2 * i if i < 200 else 4200 - 2 * (i - 200)) - 900 * (i % 37 == 30)


def new_battery_monitor():
    return Monitor(lambda: reading, average=1, robust=True, since_change=True, name="battery")


def recharge():
    monitor, changes = new_battery_monitor(), []
    alarm = monitor.alarm(below=3300, within_s=200, callback=lambda it: changes.append(it.active))
    feed(monitor, 520, battery)
    fit = monitor.fit()
    exact("battery", monitor.n, monitor.spikes, fit.slope, fit.intercept)
    exact("alarm", alarm.active, *changes)
    close("trend", fit.slope, monitor.when(3300), *monitor.when_interval(3300))
    status = json.loads(json.dumps(monitor.status()))
    exact("status", status["n"], *sorted(status))
    own("slow path", "slow path" in repr(monitor))
    monitor.save()
    monitor = new_battery_monitor()
    exact("restored", monitor.restore(), monitor.n, monitor.fit().slope)


def settling():
    levels = [2000 << 16]
    for _ in range(200):
        levels.append(levels[-1] * 49 // 50)  # tau is 49.5 s
    monitor = Monitor(lambda: reading, average=1, shape="settling")
    feed(monitor, 200, lambda i: 1000 + (levels[i] >> 16))
    fit = monitor.settling()
    close("settling", fit.final, fit.tau)


def window():
    monitor = Monitor(lambda: reading, average=1, window_s=100)
    feed(monitor, 300, lambda i: 1000 + 3 * i)
    exact("window", monitor.n, monitor.fit().slope, *monitor.warnings)
