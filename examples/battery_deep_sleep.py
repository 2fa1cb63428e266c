"""A battery's time to empty, across deep sleeps. Copy this to the board as main.py.

Wiring: two equal resistors from the battery to ground, with their middle on GP26.
"""

import machine

from streamfit.device import Monitor

SLEEP_MS = 600_000
EMPTY_VOLTS = 3.3

battery = Monitor(26, divider=2, average=16, window_s=6 * 3600, name="battery")
battery.restore()  # False on the first boot
battery.step(dt_ms=SLEEP_MS)  # the clock stopped while we slept, so say how long that was
battery.save()

if battery.n >= 2:
    seconds = battery.when(EMPTY_VOLTS)
    if seconds is not None:
        print("Empty in %.1f hours" % (seconds / 3600), *battery.warnings)
machine.deepsleep(SLEEP_MS)
