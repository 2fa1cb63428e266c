"""Curves that are linear after a logarithm or a reciprocal, which is rounded to a float."""

from math import exp, log

from .._exact import FitError
from .._exact.dyadic import PRECISION, real, shown, split
from .basis import Basis
from .model import Model
from .polynomial import Powers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._exact.dyadic import Pair

    class DomainError(ValueError):
        """A model cannot take this x or y: `name` is which, and `rule` what it must be."""

        name: str
        rule: str
        value: object

else:  # to a user it is the ValueError that the docs promise, by name too
    DomainError = type(
        "ValueError", (ValueError,), {"__module__": __name__, "__qualname__": "DomainError"}
    )

_ZERO_CELSIUS = 273.15
_MOST_EXPONENT = 88.7 if PRECISION == 24 else 709.7


class LogarithmicRegression(Model):
    """y = a + b ln x. Its coefficients are (a, b)."""

    def _new_basis(self) -> Basis:
        return _Transformed(log_x=True, y_form="y")


class ExponentialRegression(Model):
    """y = a e^(b x), fitted as a line in ln y. Its coefficients are (a, b)."""

    def _new_basis(self) -> Basis:
        return _Transformed(log_x=False, y_form="ln")


class PowerRegression(ExponentialRegression):
    """y = a x^b, fitted as a line in ln x and ln y. Its coefficients are (a, b)."""

    def _new_basis(self) -> Basis:
        return _Transformed(log_x=True, y_form="ln")


class SteinhartHart(Model):
    """A thermistor: 1/K = A + B ln R + C (ln R)^3, with x in ohms and y in Celsius."""

    def _new_basis(self) -> Basis:
        return _Transformed(log_x=True, y_form="kelvin", powers=(1, 3))


class _Transformed(Powers):
    def __init__(self, log_x: bool, y_form: str, powers: "tuple[int, ...]" = (1,)) -> None:
        super().__init__(powers)
        self.log_x, self.y_form = log_x, y_form

    def input(self, x: float) -> "Pair":
        return _log(x, "x") if self.log_x else split(x, "x")

    def x_at(self, u: float) -> float:
        return _exp(u) if self.log_x else u

    def target(self, y: float) -> "Pair":
        if self.y_form != "kelvin":
            return _log(y, "y") if self.y_form == "ln" else split(y, "y")
        celsius = real(y, "y")
        if not -_ZERO_CELSIUS < celsius < 1e30:
            raise _outside("y", "must be a temperature above -273.15 Celsius", y)
        return split(1 / (celsius + _ZERO_CELSIUS), "y")

    def y_at(self, target: float) -> float:
        if self.y_form != "kelvin":
            return _exp(target) if self.y_form == "ln" else target
        if target <= 0:
            raise FitError("the curve gives no temperature here: 1/K is %g" % target)
        return 1 / target - _ZERO_CELSIUS

    def constant(self, fitted: float) -> float:
        if self.y_form != "ln":
            return fitted
        if fitted < 2 - _MOST_EXPONENT:
            raise FitError("a = e^%g is too small for a float: shift or rescale x" % fitted)
        return _exp(fitted)


def _outside(name: str, rule: str, value: object) -> DomainError:
    error = DomainError("%s %s, not %s" % (name, rule, shown(value)))
    error.name, error.rule, error.value = name, rule, value
    return error


def _log(value: float, name: str) -> "Pair":
    number = real(value, name)
    if number <= 0:
        raise _outside(name, "must be above 0 to take its logarithm", value)
    return split(log(number), "ln " + name)


def _exp(value: float) -> float:
    if value > _MOST_EXPONENT:
        raise FitError("e^%g is too large for a float: shift or rescale x" % value)
    return exp(value)
