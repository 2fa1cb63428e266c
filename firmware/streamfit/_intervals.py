"""Intervals from Student's t: made in the fitted space, then turned into the user's units."""

from math import sqrt

from ._exact import FitError
from ._exact.dyadic import real, shown
from ._exact.student import quantile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._exact.dyadic import Pair
    from ._fit import Fit, Interval


def around_prediction(fit: "Fit", x: "Any", level: float, w: "float | None") -> "Interval":
    half = _half_width(fit, fit._model._columns(x), level, w)
    return None if half is None else _ends(fit._model._y_at, fit._target_at(x), half)


def around_inverse(fit: "Fit", y: float, level: float, w: float) -> "Interval":
    """The prediction interval at the solution, divided by the gradient there, as in DIN 32645."""
    u, exact_u, gradient = fit._inverse().solve(y)
    half = _half_width(fit, fit._model._basis(exact_u), level, w)
    if not gradient:
        raise FitError("the curve is level where y = %s, so x has no bounds" % shown(y))
    return None if half is None else _ends(fit._model._x_at, u, half / abs(gradient))


def _half_width(
    fit: "Fit", columns: "list[Pair]", level: float, w: "float | None"
) -> "float | None":
    level = real(level, "level")
    if not 0 < level < 1:
        raise ValueError("level must lie between 0 and 1, like 0.95, not " + shown(level))
    if w is not None and real(w, "w") <= 0:
        raise ValueError("w must be above 0, not " + shown(w))
    scatter = fit.residual_sd
    if scatter is None:
        return None
    errors = fit._solution.stderr([(1, 0)] + columns), 0 if w is None else scatter / sqrt(w)
    large = max(errors)  # their squares could leave a float's range
    error = large and large * sqrt(1 + (min(errors) / large) ** 2)
    return quantile(level, fit._solution.freedom) * error


def _ends(to_units: "Callable[[float], float]", centre: float, half: float) -> "Interval":
    a, b = to_units(centre - half), to_units(centre + half)
    return min(a, b), max(a, b)
