"""A fitted curve. Each number is worked out exactly when asked for, and rounded once."""

from ._exact.dyadic import ratio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._exact.solver import Solution
    from ._model import Model

    Interval = tuple[float, float] | None


class Fit:
    """A snapshot that later samples do not change. An undefined statistic is None."""

    def __init__(self, model: "Model", solution: "Solution", divisor: int) -> None:
        self._model = model
        self._solution = solution
        self._divisor = divisor  # of all the sums, after a change of units
        self._stderrs: tuple[float | None, ...] = ()
        self._inverter: Any = None

    @property
    def n(self) -> int:
        return self._solution.sums.n

    @property
    def intercept(self) -> float:
        return self._coefficient(0)

    @property
    def slope(self) -> float:
        return self._coefficient(1)

    @property
    def coefficients(self) -> "tuple[float, ...]":
        return tuple(map(self._coefficient, range(len(self._solution.numerators))))

    @property
    def stderrs(self) -> "tuple[float | None, ...]":
        if not self._stderrs:
            self._stderrs = tuple(map(self._stderr, range(len(self._solution.numerators))))
        return self._stderrs

    @property
    def r2(self) -> "float | None":
        return self._solution.r2()

    @property
    def residual_sd(self) -> "float | None":
        return self._solution.residual_sd(self._divisor) if self._solution.freedom else None

    def predict(self, x: "Any") -> float:
        return self._model._y_at(self._target_at(x))

    def inverse(self, y: float) -> float:
        """Return the x at which the curve gives y, or raise FitError: there is none, or several."""
        return self._model._x_at(self._inverse().solve(y)[0])

    def turning_points(
        self, low: "float | None" = None, high: "float | None" = None
    ) -> "tuple[float, ...]":
        """Return each x where the curve turns round: from low to high, or else inside the data."""
        return self._inverse().turning_points(low, high)

    def confidence_interval(self, x: "Any", level: float = 0.95) -> "Interval":
        """Return (low, high) for the curve itself at x."""
        from ._intervals import around_prediction

        return around_prediction(self, x, level, None)

    def prediction_interval(self, x: "Any", level: float = 0.95, w: float = 1) -> "Interval":
        """Return (low, high) for a new sample of weight w at x."""
        from ._intervals import around_prediction

        return around_prediction(self, x, level, w)

    def inverse_interval(self, y: float, level: float = 0.95, w: float = 1) -> "Interval":
        """Return (low, high) for the x behind a new reading y of weight w."""
        from ._intervals import around_inverse

        return around_inverse(self, y, level, w)

    def __repr__(self) -> str:
        from ._summary import of_fit

        return of_fit(self)

    def _equation(self, x_name: str = "x", y_name: str = "y") -> str:
        from ._summary import equation

        return equation(self, x_name, y_name)

    def _coefficient(self, j: int) -> float:
        return ratio(self._solution.numerators[j], self._solution.denominator)

    def _stderr(self, j: int) -> "float | None":
        solution = self._solution
        if j < self._model._first:
            return 0.0
        if not solution.freedom:
            return None
        return solution.stderr([(int(i == j), 0) for i in range(len(solution.numerators))])

    def _target_at(self, x: "Any") -> float:
        height, exponent = self._solution.height(self._model._columns(x))
        return ratio(height, self._solution.denominator, exponent)

    def _inverse(self) -> "Any":
        if not self._inverter:
            from ._inverse import inverter

            self._inverter = inverter(self._model, self._solution)
        return self._inverter
