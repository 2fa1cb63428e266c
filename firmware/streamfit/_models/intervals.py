"""Intervals from Student's t: made in the fitted space, then turned into the user's units."""

from math import sqrt

from .._exact import FitError
from .._exact.dyadic import real, shown
from .._exact.rounding import ratio
from .._exact.scatter import residual_sd, stderr
from .._exact.solution import height
from .._exact.student import quantile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._exact.dyadic import Pair
    from .._exact.solution import Solution
    from .basis import Basis

    Interval = tuple[float, float] | None


class Intervals:
    def __init__(self, basis: "Basis", solution: "Solution", divisor: int) -> None:
        self._basis, self._solution, self._divisor = basis, solution, divisor

    def around_prediction(self, x: "Any", level: float, w: "float | None") -> "Interval":
        """With no weight w, the interval is that of the curve itself."""
        columns = self._basis.columns(x)
        half = self._half_width(columns, level, w)
        if half is None:
            return None
        top, exponent = height(self._solution.numerators, columns)
        centre = ratio(top, self._solution.denominator, exponent)
        a, b = self._basis.y_at(centre - half), self._basis.y_at(centre + half)
        return min(a, b), max(a, b)

    def around_inverse(
        self, inverter: "Any", y: float, level: float, w: float, origin: float
    ) -> "Interval":
        """The prediction interval at the solution, over the gradient there, as in DIN 32645."""
        root = inverter.solve(y)
        half = self._half_width(self._basis.columns_at(root.near), level, w)
        if not root.gradient:
            raise FitError("the curve is level where y = %s, so x has no bounds" % shown(y))
        if half is None:
            return None
        half /= abs(root.gradient)
        return inverter.x_at(root, origin, -half), inverter.x_at(root, origin, half)

    def _half_width(self, columns: "list[Pair]", level: float, w: "float | None") -> "float | None":
        level = real(level, "level")
        if not 0 < level < 1:
            raise ValueError("level must lie between 0 and 1, like 0.95, not " + shown(level))
        if w is not None and real(w, "w") <= 0:
            raise ValueError("w must be above 0, not " + shown(w))
        scatter = residual_sd(self._solution, self._divisor)
        if scatter is None:
            return None
        errors = stderr(self._solution, [(1, 0)] + columns), 0 if w is None else scatter / sqrt(w)
        large = max(errors)  # their squares could leave a float's range
        error = large and large * sqrt(1 + (min(errors) / large) ** 2)
        return quantile(level, self._solution.freedom) * error
