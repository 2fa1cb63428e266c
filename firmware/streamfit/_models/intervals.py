"""How well a fit is known: the samples' scatter, standard errors, and intervals.

An interval is made from Student's t in the fitted space, and then turned into the user's units.
"""

from math import sqrt

from .._exact import FitError
from .._exact.numbers import ratio, real, root_of_ratio, shown
from .._exact.solve import entry, height
from .._exact.student import quantile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._exact.numbers import Pair
    from .._exact.solve import Solution
    from .basis import Basis

    Interval = tuple[float, float] | None


class Uncertainty:
    def __init__(self, basis: "Basis", solution: "Solution", divisor: int) -> None:
        """`divisor` is a factor that all the sums have in common, after a change of units."""
        self._basis, self._solution, self._divisor = basis, solution, divisor

    def residual_sd(self) -> "float | None":
        solution = self._solution
        if not solution.freedom:
            return None
        exponents = solution.sums.exponents
        bottom = solution.rows[-1][0] * solution.freedom * self._divisor
        return root_of_ratio(solution.squares, bottom, exponents[0] + 2 * exponents[-1])

    def r2(self) -> "float | None":
        solution = self._solution
        sums, y = solution.sums, len(solution.numerators)
        total, weight = sums.values[-1], 1
        if not self._basis.first:  # with a constant term, measure y from its mean
            weight = sums.values[0]
            total = total * weight - entry(sums, 0, y) ** 2
        total *= solution.rows[-1][0]
        return ratio(total - solution.squares * weight, total) if total else None

    def stderrs(self, factor: float) -> "tuple[float | None, ...]":
        """The constant's error is multiplied by `factor`, and is 0 if the fit has no constant."""
        count, first = len(self._solution.numerators), self._basis.first
        errors: list[float | None] = [0.0] * first
        for j in range(first, count):
            if self._solution.freedom:
                error = self._stderr([(int(i == j), 0) for i in range(count)])
                errors.append(error if j else error * factor)
            else:
                errors.append(None)
        return tuple(errors)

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
        scatter = self.residual_sd()
        if scatter is None:
            return None
        errors = self._stderr([(1, 0)] + columns), 0 if w is None else scatter / sqrt(w)
        large = max(errors)  # their squares could leave a float's range
        error = large and large * sqrt(1 + (min(errors) / large) ** 2)
        return quantile(level, self._solution.freedom) * error

    def _stderr(self, point: "list[Pair]") -> float:
        """Return the standard error of sum(point[j] * coefficient j): s * sqrt(p' S^-1 p)."""
        solution = self._solution
        exponents = [0] + solution.sums.exponents[1:]
        lowest = min(pair[1] - unit for pair, unit in zip(point, exponents))
        border = [m << e - unit - lowest for (m, e), unit in zip(point, exponents)]
        del border[: -len(solution.rows)]
        # Eliminating S bordered by p leaves -p' adj(S) p in the corner.
        corner, previous = 0, 1
        for k, top in enumerate(solution.rows):
            pivot, factor = top[0], border[k]
            if factor or corner:
                corner = (pivot * corner + factor * factor) // previous
            for i in range(k + 1, len(border)):
                border[i] = (pivot * border[i] - factor * top[i - k]) // previous
            previous = pivot
        bottom = previous * previous * solution.freedom
        return root_of_ratio(solution.squares * corner, bottom, 2 * (exponents[-1] + lowest))
