"""A scale: calibrate once with a known weight, then tare and weigh.

Wiring: a load cell on an HX711, with its DOUT on GP14 and its SCK on GP15.
"""

import machine

from streamfit.device import Monitor

KNOWN_GRAMS = 500

data = machine.Pin(14, machine.Pin.IN)
clock = machine.Pin(15, machine.Pin.OUT, value=0)


def hx711_counts() -> int:
    while data.value():  # low means ready
        machine.idle()
    bits = 0
    for _ in range(25):  # 24 bits, then a pulse that keeps channel A at gain 128
        interrupts = machine.disable_irq()  # a long pulse would power the chip down
        clock.on()
        clock.off()
        machine.enable_irq(interrupts)
        bits = bits << 1 | data.value()
    return (bits >> 1 ^ 0x800000) - 0x800000


scale = Monitor(hx711_counts, unit="g", name="scale")
if len(scale.calibration.points) < 2:  # it is saved, so this happens once
    input("Empty the scale, then press Enter: ")
    scale.tare()
    input("Put %d g on it, then press Enter: " % KNOWN_GRAMS)
    scale.calibrate(KNOWN_GRAMS)

input("Put the empty bowl on it, then press Enter: ")
scale.tare()
input("Fill the bowl, then press Enter: ")
print("%.1f g" % scale.read(), *scale.warnings)
