"""A pin's ADC as a sensor."""

from array import array

from .._exact.fast import slow_path
from . import _board
from ._sensor import Sensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TOP = 65535  # of read_u16()
_TOP_COUNTS = {"counts10": 1023, "counts12": 4095, "counts16": _TOP}


def steps_from(first: int, read: "Any", count: int, found: "Any") -> int:
    """Take more readings, and return the sum of their steps from the first.

    `found` gets the sum of their squares, as found[0] * 4096 + found[1], then whether one railed.
    """
    total = squares = found[2] = 0
    while count:
        step = read()
        if step == _TOP or not step:
            found[2] = 1
        step -= first
        total += step
        squares += step * step
        count -= 1
    found[1] = squares
    return total


class _Rp2Adc(Sensor):
    """Its raw unit is the count of read_u16()."""

    unit = "V"
    _VOLTS_PER_RAW = 3.3 / _TOP
    _STEP = 16

    def __init__(self, adc: "Any", label: str, settings: "dict[str, Any]") -> None:
        super().__init__(adc.read_u16, settings)
        self.label = label
        self.identity = "%s with divider %g" % (label, self._scale)
        self._scale *= self._VOLTS_PER_RAW
        self._floor, self._ceiling = _board.live_zone(settings["atten"])
        # Squares about the mean that add up to no more than this cannot lower the weight.
        self._quiet = int(self._variance * (self._average - 1)) if self._variance else 1 << 62
        self._level = 0
        self._steps_from: Any = steps_from
        self._found: Any = [0, 0, 0]
        if _board.PLATFORM == "rp2" and not slow_path:
            from ._adc_viper import steps_from as quickly

            self._steps_from, self._found = quickly, array("i", self._found)
        self._alike = 0  # rises with a sample whose readings are all equal

    def sample(self) -> float:
        found = self._found
        first: Any = self._read()
        total = self._steps_from(first, self._read, self._average - 1, found)
        squares = (found[0] << 12) + found[1]
        self.railed = found[2] or first == _TOP or not first
        self.dead = not self._floor < first < self._ceiling
        if not squares:
            self._alike, self._level = min(self._alike + 3, 20), first
        elif self._alike:
            self._alike -= 1
        if squares - total * total // self._average <= self._quiet:
            self.weight = 1
        else:
            self.weight = self._weigh(total, squares)
        return first + total / self._average if total else first

    def converted(self, raw: float, units: str) -> float:
        if units == "volts":
            return self.uncalibrated(raw)
        if units == "microvolts":
            return raw * (self._VOLTS_PER_RAW * 1e6)
        return self._counts(raw) * (_TOP_COUNTS[units] / _TOP)

    def gives(self, units: str) -> bool:
        return units != "sensor"

    def coarseness(self) -> float:
        return self._STEP / self._level if self._alike > 10 and self._level else 0

    def _counts(self, raw: float) -> float:
        return raw


class _Esp32Adc(_Rp2Adc):
    """Its raw unit is the microvolt of read_uv(), which the factory has calibrated."""

    _VOLTS_PER_RAW = 1e-6
    _STEP = 1000

    def __init__(self, adc: "Any", label: str, settings: "dict[str, Any]") -> None:
        super().__init__(adc, label, settings)
        self._adc, self._read = adc, self._microvolts

    def sample(self) -> float:
        self._on_rail = False
        raw = super().sample()
        self.railed = self._on_rail
        return raw

    def _microvolts(self) -> int:
        if not 0 < self._adc.read_u16() < _TOP:  # only counts show a rail
            self._on_rail = True
        return self._adc.read_uv()

    def _counts(self, raw: float) -> float:
        # Counts are not proportional to volts, so they are read afresh.
        return sum(self._adc.read_u16() for _ in range(self._average)) / self._average


def open_adc(settings: "dict[str, Any]") -> Sensor:
    pin, atten = settings["pin"], settings["atten"]
    adc = _board.adc(pin, atten)
    if _board.PLATFORM == "rp2":
        return _Rp2Adc(adc, "GP%d" % pin, settings)
    return _Esp32Adc(adc, "GPIO%d at %g dB" % (pin, atten), settings)
