"""A pH probe, calibrated in three buffers.

Wiring: the probe's amplifier on GP26. Its output must stay below 3.3 V.
"""

from streamfit.device import Monitor

probe = Monitor(26, average=16, unit="pH", name="ph")
probe.calibration.clear()
for buffer_ph in (4.01, 7.00, 10.01):
    input("Rinse the probe, put it in the pH %.2f buffer, then press Enter: " % buffer_ph)
    print(probe.calibrate(buffer_ph, timeout_s=120))  # waits until the probe has settled
print(probe.calibration)  # a large error means a bad buffer: probe.calibration.undo()

input("Put the probe in your sample, wait a minute, then press Enter: ")
print("pH %.2f" % probe.read(), *probe.warnings)
