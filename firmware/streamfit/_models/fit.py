"""A fitted curve. Each number is worked out exactly when asked for, and rounded once."""

from .._exact.dyadic import ratio
from .._exact.solver import height, solve
from .._exact.sums import Sums
from .basis import Basis

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .intervals import Interval


class Fit:
    """A snapshot that later samples do not change. An undefined statistic is None."""

    _stderrs: "tuple[float | None, ...]" = ()
    _inverter: "Any" = None

    def __init__(self, basis: Basis, sums: Sums, divisor: int = 1) -> None:
        self._basis = basis
        self._solution = solve(sums, basis.first, basis.why_redundant)
        self._divisor = divisor  # of all the sums, after a change of units

    @property
    def n(self) -> int:
        return self._solution.sums.n

    @property
    def intercept(self) -> float:
        return self._basis.constant(self._coefficient(0))

    @property
    def slope(self) -> float:
        return self._coefficient(1)

    @property
    def coefficients(self) -> "tuple[float, ...]":
        return (self.intercept,) + tuple(map(self._coefficient, range(1, self._basis.count + 1)))

    @property
    def stderrs(self) -> "tuple[float | None, ...]":
        if not self._stderrs:
            from .._exact.scatter import stderrs

            errors = stderrs(self._solution)
            if errors[0] is not None and self._basis.y_form == "ln":  # from that of ln a to a's
                errors[0] *= self.intercept
            self._stderrs = tuple(errors)
        return self._stderrs

    @property
    def r2(self) -> "float | None":
        from .._exact.scatter import r2

        return r2(self._solution)

    @property
    def residual_sd(self) -> "float | None":
        from .._exact.scatter import residual_sd

        return residual_sd(self._solution, self._divisor)

    def predict(self, x: "Any") -> float:
        top, exponent = height(self._solution.numerators, self._basis.columns(x))
        return self._basis.y_at(ratio(top, self._solution.denominator, exponent))

    def inverse(self, y: float, *, origin: float = 0) -> float:
        """Return x - origin where the curve gives y, or raise FitError: none does, or several."""
        return self._inverse().x_for(y, origin)

    def turning_points(
        self, low: "float | None" = None, high: "float | None" = None
    ) -> "tuple[float, ...]":
        """Return each x where the curve turns round: from low to high, or else inside the data."""
        return self._inverse().turning_points(low, high)

    def confidence_interval(self, x: "Any", level: float = 0.95) -> "Interval":
        """Return (low, high) for the curve itself at x."""
        return self._intervals().around_prediction(x, level, None)

    def prediction_interval(self, x: "Any", level: float = 0.95, w: float = 1) -> "Interval":
        """Return (low, high) for a new sample of weight w at x."""
        return self._intervals().around_prediction(x, level, w)

    def inverse_interval(
        self, y: float, level: float = 0.95, w: float = 1, *, origin: float = 0
    ) -> "Interval":
        """Return (low, high) for the x - origin behind a new reading y of weight w."""
        return self._intervals().around_inverse(self._inverse(), y, level, w, origin)

    def __repr__(self) -> str:
        from .text import of_fit

        return of_fit(self)

    def _coefficient(self, j: int) -> float:
        return ratio(self._solution.numerators[j], self._solution.denominator)

    def _intervals(self) -> "Any":
        from .intervals import Intervals

        return Intervals(self._basis, self._solution, self._divisor)

    def _inverse(self) -> "Any":
        if not self._inverter:
            from .inverse import inverter

            self._inverter = inverter(self._basis, self._solution)
        return self._inverter


def fit_of_sums(sums: Sums, scales: "tuple[int, int, int]" = (1, 1, 1)) -> Fit:
    """Return a line's fit, after its columns 1, x and y are multiplied exactly by the scales."""
    factors = [a * b for i, a in enumerate(scales) for b in scales[i:]]
    values = [value * factor for value, factor in zip(sums.values, factors)]
    return Fit(Basis(), Sums(*sums[:4], values), factors[0])


def __getattr__(name: str) -> "Any":  # until others import these from their homes
    if name[0] == "_":
        raise AttributeError(name)
    home = "equation" if name == "equation_of" else "parts"
    return getattr(__import__("streamfit._models." + home, None, None, ("",)), name)
