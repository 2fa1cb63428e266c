"""A pin's ADC as a sensor."""

from . import _board
from ._sensor import Sensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TOP = 65535  # of read_u16()
_TOP_COUNTS = {"counts10": 1023, "counts12": 4095, "counts16": _TOP}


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
        # Steps whose squares add up to no more than this cannot lower the weight.
        self._quiet = int(self._variance * (self._average - 1)) if self._variance else 1 << 62
        self._squares = self._level = 0
        self._alike = 0  # rises with a sample whose readings are all equal

    def sample(self) -> float:
        self.railed = False
        first: Any = self._read()
        self.dead = not self._floor < first < self._ceiling
        total = self._steps_from(first, self._read, self._average - 1)
        if first == _TOP or not first:
            self.railed = True
        if not self._squares:
            self._alike, self._level = min(self._alike + 3, 20), first
        elif self._alike:
            self._alike -= 1
        self.weight = self._weigh(total, self._squares) if self._squares > self._quiet else 1
        return first + total / self._average if total else first

    def _steps_from(self, first: int, read: "Any", count: int) -> int:
        total = squares = 0
        while count:
            step = read()
            if step == _TOP or not step:
                self.railed = True
            step -= first
            total += step
            squares += step * step
            count -= 1
        self._squares = squares
        return total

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

    def _microvolts(self) -> int:
        if not 0 < self._adc.read_u16() < _TOP:  # only counts show a rail
            self.railed = True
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
