"""A sample is the mean of some readings, weighed by how steady they were."""

from .._exact.dyadic import real

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Sensor:
    """Readings from any function."""

    identity = "a function"  # what a calibration was made for
    label = "sensor"
    unit: "str | None" = None  # of uncalibrated()

    def __init__(self, read: "Callable[[], float]", settings: "dict[str, Any]") -> None:
        self._read = read
        self._average = settings["average"]
        self._noise = settings["noise"]
        self._scale = settings["divider"]
        self._railed = False

    def sample(self) -> "tuple[float, float, bool]":
        """Return the mean reading, its weight, and whether a reading was on a rail."""
        self._railed = False
        n = self._average
        first = self._reading()
        total: float = 0
        squares: float = 0
        for _ in range(n - 1):
            step = self._reading() - first  # small, so a single-precision sum keeps its digits
            total += step
            squares += step * step
        weight = 1.0
        if self._noise:
            variance = (squares - total * total / n) / (n - 1)
            if variance > self._noise * self._noise:
                weight = self._noise * self._noise / variance
        return first + total / n if total else first, weight, self._railed

    def uncalibrated(self, raw: float) -> float:
        return raw * self._scale

    def converted(self, raw: float, units: str) -> float:
        """Return the latest sample in the units that a curve was made on."""
        return raw

    def gives(self, units: str) -> bool:
        return True  # only its author knows what a function returns

    def _reading(self) -> float:
        return real(self._read(), "the sensor's reading")
