"""The polynomial, y = b0 + b1 x + ... + bd x^d."""

from ._exact import MICROPYTHON
from ._exact.dyadic import whole
from ._model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._exact.dyadic import Pair


class PolynomialRegression(Model):
    """Weighted least squares for a polynomial. Its coefficients are in ascending powers."""

    _KIND = "polynomial"
    _MAY_PASS_ORIGIN = True

    def __init__(self, degree: int, **options: "Any") -> None:
        degree = whole(degree, "degree", 1, 10 if MICROPYTHON else 20)
        self._shape = (degree,)
        self._powers = tuple(range(1, degree + 1))
        super().__init__(**options)

    def _basis(self, u: "Pair") -> "list[Pair]":
        return [(u[0] ** power, u[1] * power) for power in self._powers]
