"""One channel against another: a battery's voltage against its current gives its resistance.

Wiring: half the battery's voltage on GP26, and on GP27 a current sensor that gives 1 V an amp.
The load must vary while this runs.
"""

import time

from machine import ADC, Pin

from streamfit import LinearRegression

VOLTS_A_COUNT = 3.3 / 65535

voltage, current = ADC(Pin(26)), ADC(Pin(27))
line = LinearRegression()
for _ in range(1000):
    line.learn(current.read_u16(), voltage.read_u16())  # whole counts are the quickest to learn
    time.sleep(0.01)

fit = line.fit()
if (fit.r2 or 0) < 0.5:
    print("The voltage did not follow the current: vary the load more")
else:
    print("%.2f V at rest, and %.3f ohms" % (2 * VOLTS_A_COUNT * fit.intercept, -2 * fit.slope))
