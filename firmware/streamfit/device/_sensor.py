"""A function or a pin as a sensor. A sample is the mean of some readings, weighed by how steady
they were.
"""

from array import array

from .._exact.fast import slow_path
from .._exact.numbers import real
from . import _board

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_TOP = 65535  # of read_u16()


class Sensor:
    """A subclass gives sample(), which returns the mean reading."""

    sample: "Any"
    bound: "Any"  # an ADC's: see there
    span: "tuple[float, float]"  # of the raw readings that an ADC can measure
    identity: str  # what a calibration was made for
    label: str
    unit: "str | None" = None  # of uncalibrated()
    volts_per_raw: float = 0  # 0 if only its author knows what it returns
    dead = False  # the latest sample is where the sensor no longer follows its input

    def __init__(self, read: "Callable[[], float]", settings: "dict[str, Any]") -> None:
        self._read = read
        self._scale = settings["divider"]
        self._average = settings["average"]
        self._variance = settings["noise"] and settings["noise"] * settings["noise"]
        self.railed = False  # whether a reading of the latest sample was on a rail
        self.weight: float = 1  # of the latest sample

    def uncalibrated(self, raw: float) -> float:
        return raw * self._scale

    def coarseness(self) -> float:
        """Return one count as a share of the reading, if there is too little noise to hide it."""
        return 0

    def _weigh(self, total: float, squares: float) -> float:
        variance = (squares - total * total / self._average) / (self._average - 1)
        return self._variance / variance if variance > self._variance else 1


class Function(Sensor):
    """Any function that returns a number."""

    identity = "a function"
    label = "sensor"

    def sample(self) -> float:
        read = self._read
        first = real(read(), "the sensor's reading")
        total: float = 0
        squares: float = 0
        for _ in range(self._average - 1):
            # A step is small, so a single-precision sum keeps its digits.
            step = real(read(), "the sensor's reading") - first
            total += step
            squares += step * step
        if self._variance:
            self.weight = self._weigh(total, squares)
        return first + total / self._average if total else first


class Adc(Sensor):
    """A pin's ADC. Its raw unit is the count of read_u16()."""

    unit = "V"
    volts_per_raw = 3.3 / _TOP
    _STEP = 16
    _LABEL = "GP%(pin)d"

    def __init__(self, settings: "dict[str, Any]") -> None:
        self._adc = _board.adc(settings["pin"], settings["atten"])
        super().__init__(self._adc.read_u16, settings)
        self.label = label = self._LABEL % settings
        self.identity = "%s with divider %g" % (label, self._scale)
        self._scale *= self.volts_per_raw
        # Beyond these it no longer follows its pin: a grounded one reads 10 to 20 of 4095.
        self._floor, self._ceiling = 32 * 16, _TOP + 1
        self.span = self._floor, _TOP
        # Squares about the mean that add up to no more than this cannot lower the weight.
        self._quiet = int(self._variance * (self._average - 1)) if self._variance else 1 << 62
        self._level = 0
        self._raw: float = 0  # the latest sample
        self._found: Any = [0, 0, 0]
        self._steps_from: Any = _steps_from
        if _board.PLATFORM == "rp2" and not slow_path:
            from ._sensor_viper import steps_from

            self._found, self._steps_from = array("i", self._found), steps_from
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
        self._raw = first + total / self._average if total else first
        return self._raw

    def bound(self) -> "tuple[float, int]":
        """For a latest sample that is railed or dead: a raw value, and 1 if the input is at least
        that or -1 if it is at most that.
        """
        if self._is_high():
            return min(self._raw, self._ceiling), 1
        return max(self._raw, self.span[0]), -1

    def _is_high(self) -> bool:
        return self._raw > _TOP // 2

    def coarseness(self) -> float:
        return self._STEP / self._level if self._alike > 10 and self._level else 0


def _steps_from(first: int, read: "Any", count: int, found: "Any") -> int:
    """Take more readings, and return the sum of their steps from the first.

    `found` gets the sum of their squares, as found[0] * 4096 + found[1], then whether one railed.
    """
    total = squares = found[2] = 0
    while count:
        step = read()
        if step == 65535 or not step:
            found[2] = 1
        step -= first
        total += step
        squares += step * step
        count -= 1
    found[1] = squares
    return total
