"""Least squares beyond the line. Each model here is followed by the basis that makes its columns.

Some are linear only after a logarithm or a reciprocal, which is rounded to a float.
"""

from math import exp, log

from .._exact import MICROPYTHON, FitError
from .._exact.numbers import PRECISION, lossless, real, shown, split, whole
from .._exact.solve import minus
from .basis import Basis
from .model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._exact.numbers import Pair
    from .model import Numbers

MOST_BOARD_DEGREE = 10
_MOST_BREAKS = 8 if MICROPYTHON else 32
_ZERO_CELSIUS = 273.15
_MOST_EXPONENT = 88.7 if PRECISION == 24 else 709.7


class DomainError(ValueError):
    """A model cannot take this x or y: `name` is which, and `rule` what it must be."""

    name: str
    rule: str
    value: object


class PolynomialRegression(Model):
    """Weighted least squares for a polynomial. Its coefficients are in ascending powers."""

    _MAY_PASS_ORIGIN = True

    def __init__(self, degree: int, **options: "Any") -> None:
        self._degree = whole(degree, "degree", 1, MOST_BOARD_DEGREE if MICROPYTHON else 20)
        super().__init__(**options)

    def _new_basis(self) -> Basis:
        basis = _Powers(tuple(range(1, self._degree + 1)))
        basis.shape = (self._degree,)
        return basis


class _Powers(Basis):
    def __init__(self, powers: "tuple[int, ...]") -> None:
        self.powers, self.count = powers, len(powers)

    def columns_at(self, u: "Pair") -> "list[Pair]":
        return [(u[0] ** power, u[1] * power) for power in self.powers]


class LogarithmicRegression(Model):
    """y = a + b ln x. Its coefficients are (a, b)."""

    def _new_basis(self) -> Basis:
        return _Transformed(log_x=True, y_form="y")


class ExponentialRegression(Model):
    """y = a e^(b x), fitted as a line in ln y. Its coefficients are (a, b)."""

    def _new_basis(self) -> Basis:
        return _Transformed(log_x=False, y_form="ln")


class PowerRegression(Model):
    """y = a x^b, fitted as a line in ln x and ln y. Its coefficients are (a, b)."""

    def _new_basis(self) -> Basis:
        return _Transformed(log_x=True, y_form="ln")


class SteinhartHart(Model):
    """A thermistor: 1/K = A + B ln R + C (ln R)^3, with x in ohms and y in Celsius."""

    def _new_basis(self) -> Basis:
        return _Transformed(log_x=True, y_form="kelvin", powers=(1, 3))


class _Transformed(_Powers):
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


class PiecewiseRegression(Model):
    """Weighted least squares for a continuous line whose slope changes at each break."""

    def __init__(self, breaks: "Numbers", **options: "Any") -> None:
        try:
            given = zip(range(_MOST_BREAKS + 1), breaks)
        except TypeError:
            raise TypeError("breaks must be a list, not " + shown(breaks))
        kept = [lossless(value, "a break") for _, value in given]
        if not 1 <= len(kept) <= _MOST_BREAKS:
            raise ValueError("need 1 to %d breaks, not %s" % (_MOST_BREAKS, shown(breaks)))
        self._breaks = kept
        super().__init__(**options)

    def _new_basis(self) -> Basis:
        return _Hinges(self._breaks)


class _Hinges(Basis):
    even = True

    def __init__(self, breaks: "list[Any]") -> None:
        self.shape = (breaks,)
        self.breaks = [split(value, "a break") for value in breaks]
        self.count = len(breaks) + 1
        for below, above in zip(self.breaks, self.breaks[1:]):
            if minus(above, below)[0] <= 0:
                raise ValueError("breaks must rise, unlike " + shown(breaks))

    def columns_at(self, u: "Pair") -> "list[Pair]":
        beyond = [minus(u, point) for point in self.breaks]
        return [u] + [pair if pair[0] > 0 else (0, 0) for pair in beyond]

    def why_redundant(self, column: int) -> "str | None":
        if column == 1:
            return None
        return "too few distinct x on one side of the break at " + shown(self.shape[0][column - 2])


class MultipleRegression(Model):
    """Weighted least squares for several inputs. x is a tuple with one value for each."""

    _MAY_PASS_ORIGIN = True

    def __init__(self, inputs: int, **options: "Any") -> None:
        self._inputs = whole(inputs, "inputs", 1, 8 if MICROPYTHON else 32)
        super().__init__(**options)

    def _new_basis(self) -> Basis:
        return _Inputs(self._inputs)


class _Inputs(Basis):
    tuples = even = True

    def __init__(self, count: int) -> None:
        self.count, self.shape = count, (count,)
        self._names = ["x[%d]" % i for i in range(count)]

    def columns(self, x: "Any") -> "list[Pair]":
        try:
            count = len(x)
        except TypeError:
            count = -1
        if count != self.count:
            raise ValueError("x must be a tuple of %d, not %s" % (self.count, shown(x)))
        return list(map(split, x, self._names))

    def why_redundant(self, column: int) -> str:
        cause = "always 0" if self.first else "constant"
        if column > 1:
            cause += ", or follows from the inputs before it"
        return "input %s is redundant: it is %s" % (self._names[column - 1], cause)
