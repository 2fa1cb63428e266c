"""The polynomial, y = b0 + b1 x + ... + bd x^d."""

from .._exact import MICROPYTHON
from .._exact.dyadic import whole
from .basis import Basis
from .model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._exact.dyadic import Pair

MOST_BOARD_DEGREE = 10


class PolynomialRegression(Model):
    """Weighted least squares for a polynomial. Its coefficients are in ascending powers."""

    _MAY_PASS_ORIGIN = True

    def __init__(self, degree: int, **options: "Any") -> None:
        self._degree = whole(degree, "degree", 1, MOST_BOARD_DEGREE if MICROPYTHON else 20)
        super().__init__(**options)

    def _new_basis(self) -> Basis:
        basis = Powers(tuple(range(1, self._degree + 1)))
        basis.shape = (self._degree,)
        return basis


class Powers(Basis):
    def __init__(self, powers: "tuple[int, ...]") -> None:
        self.powers, self.count = powers, len(powers)

    def columns_at(self, u: "Pair") -> "list[Pair]":
        return [(u[0] ** power, u[1] * power) for power in self.powers]
