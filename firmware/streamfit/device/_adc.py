"""A pin's ADC as a sensor."""

import sys

from . import _timers
from ._sensor import Sensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Read = Callable[[], int]

_TOP = 65535  # of read_u16()
_TOP_COUNTS = {"counts10": 1023, "counts12": 4095, "counts16": _TOP}


class _Rp2Adc(Sensor):
    """Its raw unit is the count of read_u16()."""

    unit = "V"
    _VOLTS_PER_RAW = 3.3 / _TOP

    def __init__(self, read_u16: "Read", label: str, settings: "dict[str, Any]") -> None:
        super().__init__(read_u16, settings)
        self.label = label
        self.identity = "%s with divider %g" % (label, self._scale)
        self._scale *= self._VOLTS_PER_RAW

    def converted(self, raw: float, units: str) -> float:
        if units == "volts":
            return self.uncalibrated(raw)
        if units == "microvolts":
            return raw * (self._VOLTS_PER_RAW * 1e6)
        return self._counts(raw) * (_TOP_COUNTS[units] / _TOP)

    def gives(self, units: str) -> bool:
        return units != "sensor"

    def _counts(self, raw: float) -> float:
        return raw

    def _reading(self) -> float:
        counts = self._read()
        if not 0 < counts < _TOP:
            self._railed = True
        return counts


class _Esp32Adc(_Rp2Adc):
    """Its raw unit is the microvolt of read_uv(), which the factory has calibrated."""

    _VOLTS_PER_RAW = 1e-6
    read_uv: "Read"

    def _counts(self, raw: float) -> float:
        # Counts are not proportional to volts, so they are read afresh.
        return sum(self._read() for _ in range(self._average)) / self._average

    def _reading(self) -> float:
        super()._reading()  # only counts show a rail
        return self.read_uv()


def open_adc(settings: "dict[str, Any]") -> Sensor:
    from ._settings import check_pin

    pin = settings["pin"]
    check_pin(pin, _timers.MACHINE_NAME)
    if sys.platform == "rp2":
        from machine import ADC, Pin

        return _Rp2Adc(ADC(Pin(pin)).read_u16, "GP%d" % pin, settings)  # ADC(0) skips pad set-up
    if sys.platform == "esp32":
        from machine import ADC, Pin

        # Always given, since the default changed in MicroPython 1.26.
        atten = {0: ADC.ATTN_0DB, 2.5: ADC.ATTN_2_5DB, 6: ADC.ATTN_6DB, 11: ADC.ATTN_11DB}
        adc = ADC(Pin(pin), atten=atten[settings["atten"]])
        sensor = _Esp32Adc(adc.read_u16, "GPIO%d at %g dB" % (pin, settings["atten"]), settings)
        sensor.read_uv = adc.read_uv
        return sensor
    raise OSError("%s has no ADC that streamfit knows: give Monitor a function" % sys.platform)
