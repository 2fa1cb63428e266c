"""How fast a thermistor is warming, in degrees per minute.

Wiring: 10 kilohms from 3V3 to GP26, and a 10 kilohm NTC thermistor from GP26 to ground.
"""

import time

from machine import ADC, Pin

from streamfit import SteinhartHart
from streamfit.device import Monitor

SERIES_OHMS = 10_000

datasheet = SteinhartHart()
datasheet.learn_many([32_650, 10_000, 3603], [0, 25, 50])  # ohms, then Celsius
curve = datasheet.fit()
adc = ADC(Pin(26))


def celsius() -> float:
    counts = adc.read_u16()
    return curve.predict(SERIES_OHMS * counts / (65535 - counts))


thermometer = Monitor(celsius, unit="C", period_ms=1000, window_s=60, name="thermistor")
thermometer.start()
for _ in range(3):
    time.sleep(10)
    print("%.1f C, changing by %+.1f C/min" % (thermometer.read(), 60 * thermometer.fit().slope))
thermometer.stop()
