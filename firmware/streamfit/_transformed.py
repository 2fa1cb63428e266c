"""Curves that are linear after a logarithm or a reciprocal, which is rounded to a float."""

from math import exp, log

from ._exact import FitError
from ._exact.dyadic import PRECISION, real, shown, split
from ._fit import Fit
from ._model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._exact.dyadic import Pair

_ZERO_CELSIUS = 273.15
_MOST_EXPONENT = 88.7 if PRECISION == 24 else 709.7


def _log(value: float, name: str) -> "Pair":
    number = real(value, name)
    if number <= 0:
        raise ValueError("%s must be above 0 to take its logarithm, not %s" % (name, shown(value)))
    return split(log(number), "ln " + name)


def _exp(value: float) -> float:
    if value > _MOST_EXPONENT:
        raise FitError("e^%g is too large for a float: shift or rescale x" % value)
    return exp(value)


class _FactorFit(Fit):
    """Reports a, where the constant that was fitted is ln a."""

    def _coefficient(self, j: int) -> float:
        value = super()._coefficient(j)
        if j:
            return value
        if value < 2 - _MOST_EXPONENT:
            raise FitError("a = e^%g is too small for a float: shift or rescale x" % value)
        return _exp(value)

    def _stderr(self, j: int) -> "float | None":
        error = super()._stderr(j)
        return error if j or error is None else error * self._coefficient(0)


class _LogX(Model):
    def _input(self, x: float) -> "Pair":
        return _log(x, "x")

    def _x_at(self, u: float) -> float:
        return _exp(u)


class LogarithmicRegression(_LogX):
    """y = a + b ln x. Its coefficients are (a, b)."""

    _KIND = "logarithmic"


class ExponentialRegression(Model):
    """y = a e^(b x), fitted as a line in ln y. Its coefficients are (a, b)."""

    _KIND = "exponential"
    _FIT = _FactorFit

    def _target(self, y: float) -> "Pair":
        return _log(y, "y")

    def _y_at(self, target: float) -> float:
        return _exp(target)


class PowerRegression(ExponentialRegression):
    """y = a x^b, fitted as a line in ln x and ln y. Its coefficients are (a, b)."""

    _KIND = "power"
    _input = _LogX._input
    _x_at = _LogX._x_at


class SteinhartHart(_LogX):
    """A thermistor: 1/K = A + B ln R + C (ln R)^3, with x in ohms and y in Celsius."""

    _KIND = "steinhart"
    _powers = (1, 3)

    def _basis(self, u: "Pair") -> "list[Pair]":
        return [u, (u[0] ** 3, 3 * u[1])]

    def _target(self, y: float) -> "Pair":
        celsius = real(y, "y")
        if not -_ZERO_CELSIUS < celsius < 1e30:
            raise ValueError("y must be a temperature above -273.15 Celsius, not " + shown(y))
        return split(1 / (celsius + _ZERO_CELSIUS), "y")

    def _y_at(self, target: float) -> float:
        if target <= 0:
            raise FitError("the curve gives no temperature here: 1/K is %g" % target)
        return 1 / target - _ZERO_CELSIUS
