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
    dead = False  # the latest sample is where the sensor no longer follows its input

    def __init__(self, read: "Callable[[], float]", settings: "dict[str, Any]") -> None:
        self._read = read
        self._scale = settings["divider"]
        self._average = settings["average"]
        self._variance = settings["noise"] and settings["noise"] * settings["noise"]
        self.railed = False  # whether a reading of the latest sample was on a rail
        self.weight: float = 1  # of the latest sample

    def sample(self) -> float:
        """Return the mean reading."""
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

    def uncalibrated(self, raw: float) -> float:
        return raw * self._scale

    def converted(self, raw: float, units: str) -> float:
        """Return the latest sample in the units that a curve was made on."""
        return raw

    def gives(self, units: str) -> bool:
        return True  # only its author knows what a function returns

    def coarseness(self) -> float:
        """Return one count as a share of the reading, if there is too little noise to hide it."""
        return 0

    def _weigh(self, total: float, squares: float) -> float:
        variance = (squares - total * total / self._average) / (self._average - 1)
        return self._variance / variance if variance > self._variance else 1
