"""The Arduino library Regressino's classes and method names, over streamfit's exact models."""

from math import exp, sqrt

import streamfit

from ._exact.numbers import ratio, real, root_of_ratio
from ._exact.solve import entry
from ._models.model import sums_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import MutableSequence

    from ._models.fit import Fit
    from ._models.model import Model

    Correlation = float | None


class _Regression:
    _ORDER: "tuple[int, ...]" = (1, 0)  # of the model's coefficients, in parameters()

    def __init__(self, model: "Model") -> None:
        self._model = model
        self._latest: Fit | None = None

    def samples(self) -> int:
        return self._model.n

    def reset(self) -> None:
        self._latest = None
        self._model.reset()

    def parameters(self, values: "MutableSequence[float]") -> None:
        """Fill the caller's list or array."""
        if len(values) < len(self._ORDER):
            raise ValueError(
                "need room for %d parameters, not %d" % (len(self._ORDER), len(values))
            )
        coefficients = self._fit().coefficients
        for i, j in enumerate(self._ORDER):
            values[i] = coefficients[j]

    def correlation(self) -> "Correlation":
        """Return Pearson's r for a line, and the multiple correlation R for the others."""
        r2 = self._fit().r2
        if len(self._ORDER) == 2:
            return self._correlation(1, 2)
        return None if r2 is None else sqrt(r2)

    def _correlation(self, i: int, j: int) -> "Correlation":
        sums = sums_of(self._model)

        def comoment(a: int, b: int) -> int:
            return sums.values[0] * entry(sums, a, b) - sums.values[a] * sums.values[b]

        shared, spreads = comoment(i, j), comoment(i, i) * comoment(j, j)
        if not spreads:
            return None
        return root_of_ratio(shared * shared, spreads) * (-1 if shared < 0 else 1)

    def _fit(self) -> "Fit":
        fit = self._latest
        if not fit or fit.n != self._model.n:
            fit = self._latest = self._model.fit()
        return fit


class _OneInput(_Regression):
    def learn(self, x: float, y: float) -> None:
        self._model.learn(x, y)

    def calculate(self, x: float) -> float:
        return self._fit().predict(x)

    def error(self, x: float, y: float) -> float:
        return abs(real(y, "y") - self.calculate(x))


class LinearRegression(_OneInput):
    """y = m x + b. Its parameters are m, b."""

    def __init__(self, *, near_zero: float = 0, near_one: float = 1) -> None:
        super().__init__(streamfit.LinearRegression(near_zero=near_zero, near_one=near_one))
        self._near_zero, self._near_one = real(near_zero, ""), real(near_one, "")

    def learn(self, x: float, y: float, w: float = 1) -> None:
        """Learn the point, first pulled towards the means by 1 - w. This is not least squares."""
        model = self._model
        x, y, w = real(x, "x"), real(y, "y"), real(w, "w")
        if w <= self._near_zero:
            return
        if w < self._near_one:
            sums = sums_of(model)
            mean_x, mean_y = (
                ratio(sums.values[i], sums.values[0], sums.exponents[i]) for i in (1, 2)
            )
            x, y = x * w + mean_x * (1 - w), y * w + mean_y * (1 - w)
        model.learn(x, y)


class ExponentialRegression(_OneInput):
    """y = b e^(a x). Its parameters are a, b."""

    def __init__(self) -> None:
        super().__init__(streamfit.ExponentialRegression())


class LogarithmicRegression(_OneInput):
    """y = a ln x + b. Its parameters are a, b."""

    def __init__(self) -> None:
        super().__init__(streamfit.LogarithmicRegression())


class PotentialRegression(_OneInput):
    """y = b x^a. Its parameters are a, b."""

    def __init__(self) -> None:
        super().__init__(streamfit.PowerRegression())


class PolynomialRegression(_OneInput):
    """y = a x^2 + b x + c. Its parameters are a, b, c."""

    _ORDER = (2, 1, 0)

    def __init__(self) -> None:
        super().__init__(streamfit.PolynomialRegression(2))


class LogisticRegression(_OneInput):
    """The sigmoid of a line fitted to y itself. Its parameters are the line's."""

    def __init__(self) -> None:
        super().__init__(streamfit.LinearRegression())

    def calculate(self, x: float) -> float:
        return _sigmoid(super().calculate(x))


class LinearRegression2d(_Regression):
    """y = b1 x1 + b2 x2 + a. Its parameters are b1, b2, a."""

    _ORDER = (1, 2, 0)

    def __init__(self) -> None:
        super().__init__(streamfit.MultipleRegression(2))

    def learn(self, x1: float, x2: float, y: float) -> None:
        self._model.learn((x1, x2), y)

    def calculate(self, x1: float, x2: float) -> float:
        return self._fit().predict((x1, x2))

    def error(self, x1: float, x2: float, y: float) -> float:
        return abs(real(y, "y") - self.calculate(x1, x2))

    def correlationX1Y(self) -> "Correlation":
        return self._correlation(1, 3)

    def correlationX2Y(self) -> "Correlation":
        return self._correlation(2, 3)

    def correlationX1X2(self) -> "Correlation":
        return self._correlation(1, 2)


class LogisticRegression2d(LinearRegression2d):
    """The sigmoid of a plane fitted to y itself. Its parameters are the plane's."""

    def calculate(self, x1: float, x2: float) -> float:
        return _sigmoid(super().calculate(x1, x2))


def _sigmoid(value: float) -> float:
    small = exp(-abs(value))  # never overflows
    return (1 if value >= 0 else small) / (1 + small)
