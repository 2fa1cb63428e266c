"""The curve from a sensor's readings to the user's units, as a monitor applies it."""

from collections import namedtuple

from .._exact import MICROPYTHON, FitError
from .._exact.numbers import ratio, split
from .._exact.sums import added, empty

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from ._sensor import Sensor

    Function = Callable[[float], float]

_MARGIN = 0.02  # of the calibrated range, so that noise at an end point does not warn
# A calibration is the steps that made it. A "point" is given a reading and has a reference, a
# "tare" is given a reading, a "curve" is given a Curve's bytes, and a "clear" has neither.
Step = namedtuple("Step", ("kind", "given", "reference"))
SAVED_FIELDS = {"point": 3, "tare": 2, "curve": 2, "clear": 1}


class Scale:
    """Reads a sample as value(input(raw)). It does not change once a monitor has it.

    It starts as the sensor's own reading. `steps` has those too that undo() can bring back.
    """

    stamp: "int | None" = None  # of the file that it was read from or written to
    problem: "str | None" = None  # why that file is not applied
    foreign = False  # the file is whole, but does not suit this monitor
    model: "str | None" = None  # the kind of curve, if points are fitted
    incomplete: "str | None" = None  # what that lacks
    _converted: "Function | None" = None
    _top_count: "int | None" = None  # of a loaded curve that takes counts
    _range: "tuple[float, float] | None" = None

    def __init__(
        self, sensor: "Sensor", steps: "list[Step]", in_force: "list[Step]", made_for: str
    ) -> None:
        self._sensor, self.steps, self.in_force, self.made_for = sensor, steps, in_force, made_for
        self.unit, self.summary = "", "uncalibrated" if in_force else None
        self._curve: Function = sensor.uncalibrated
        self._quick: Function = self._curve  # the same curve, for samples
        self._points: list[tuple[float, float]] = []
        self._offset = self._tared = 0.0

    def follow(self, exact: "Function", quick: "Function", low: float, high: float) -> None:
        """Use a curve that holds for the inputs from `low` to `high`."""
        self._curve, self._quick, self._range = exact, quick, (low, high)

    def convert(self, converted: "Function | None", top_count: "int | None") -> None:
        """Give the curve its input in another unit than the sensor's own."""
        self._converted, self._top_count = converted, top_count

    def finish(self, points: "list[tuple[float, float]]", tare: "float | None") -> None:
        self._points = points
        if points and not (self.model and self._range):  # the points did not shape the curve
            self._offset = -sum([error for _, _, error in self.rows()]) / len(points)
        if tare is not None:
            self._tared = self.value(tare)
            self.summary = "%s, tared" % self.summary

    def meaning(self) -> "list[Any]":
        """Return the steps in force, as they are saved."""
        return step_records(self.in_force)

    def input(self, raw: float) -> float:
        return self._converted(raw) if self._converted else raw

    def value(self, x: float) -> float:
        return self._quick(x) + self._offset - self._tared

    def inputs(self, low: float, high: float) -> "tuple[float, float]":
        """Return the inputs at the two ends of the ADC's range, given the raw readings there."""
        if self._top_count and hasattr(self._sensor, "counts"):  # input() would read the pin
            return 1, self._top_count
        return self.input(low), self.input(high)

    def bound(self, raw: float, side: int) -> "tuple[float, int]":
        """Turn a bound on the raw reading into one on the value. `side` is 1 for "at least"."""
        x = self.input(raw)
        if not self._range:
            return self.value(x), side
        low, high = self._range
        way = side if self.value(high) > self.value(low) else -side
        # Past its range a curve may turn back or end, so its edge is a bound too.
        edge = self.value(min(x, high) if side > 0 else max(x, low))
        try:
            return way * max(way * edge, way * self.value(x)), way
        except (ValueError, ArithmeticError):
            return edge, way

    def rows(self) -> "list[tuple[float, float, float]]":
        return [(x, y, self._curve(x) + self._offset - y) for x, y in self._points]

    def warnings(self, x: "float | None") -> "list[tuple[str, str]]":
        if self.problem:
            return [("calibration " + ("not applied" if self.foreign else "damaged"), self.problem)]
        found = [("calibration incomplete", self.incomplete)] if self.incomplete else []
        if self._range and x is not None:
            low, high = self._range
            margin = _MARGIN * (high - low)
            if not low - margin <= x <= high + margin:
                why = "the raw reading is %g, and the calibration covers %g to %g" % (x, low, high)
                found.append(("outside calibration", why))
        return found


def line_through(points: "list[tuple[float, float]]", origin: bool) -> "tuple[Function, Function]":
    """Return the least-squares line twice: rounded once, and as quick as this platform needs."""
    sums = empty(3)
    for point in points:
        sums = added(sums, [(1, 0), split(point[0], "x"), split(point[1], "y")], 1, False, False)
    _, x_exponent, y_exponent = sums.exponents
    n, x, y, xx, xy, _ = sums.values
    if origin:
        x = y = 0
    spread, shared = n * xx - x * x, n * xy - x * y
    if not spread:
        raise FitError("a line through the origin needs a reading that is not 0")

    def exact(reading: float) -> float:
        mantissa, exponent = split(reading, "x")
        up = max(x_exponent - exponent, 0)
        from_mean = (n * mantissa << exponent - x_exponent + up) - (x << up)
        return ratio((y * spread << up) + shared * from_mean, n * spread << up, y_exponent)

    # Measured from the point nearest to a value of 0, floats keep the digits of small values.
    x0 = 0 if origin else min(points, key=lambda point: abs(point[1]))[0]
    y0, slope = exact(x0), ratio(shared, spread, y_exponent - x_exponent)
    return exact, (lambda reading: y0 + slope * (reading - x0)) if MICROPYTHON else exact


def step_records(steps: "Sequence[Step]") -> "list[Any]":
    return [step[: SAVED_FIELDS[step.kind]] for step in steps]
