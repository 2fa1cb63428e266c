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
        self._scale = settings["divider"]
        self._average = settings["average"]
        self._variance = settings["noise"] and settings["noise"] * settings["noise"]
        # Steps whose squares add up to no more than this cannot lower the weight.
        self._quiet = int(self._variance * (self._average - 1)) if self._variance else None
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
        return self._mean(first, total, squares)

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

    def is_dead(self) -> bool:
        """Whether the readings sit where the sensor no longer follows its input."""
        return False

    def _mean(self, first: float, total: float, squares: float) -> float:
        n, quiet = self._average, self._quiet
        self.weight = 1
        if quiet is not None and squares > quiet:
            variance = (squares - total * total / n) / (n - 1)
            if variance > self._variance:
                self.weight = self._variance / variance
        return first + total / n if total else first
