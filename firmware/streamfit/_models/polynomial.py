"""The polynomial, y = b0 + b1 x + ... + bd x^d."""

from .._exact import MICROPYTHON
from .._exact.dyadic import whole
from .basis import Basis
from .model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_BOARD_DEGREE = 10


class PolynomialRegression(Model):
    """Weighted least squares for a polynomial. Its coefficients are in ascending powers."""

    _MAY_PASS_ORIGIN = True

    def __init__(self, degree: int, **options: "Any") -> None:
        self._shape = (whole(degree, "degree", 1, MOST_BOARD_DEGREE if MICROPYTHON else 20),)
        super().__init__(**options)

    def _new_basis(self, first: int) -> Basis:
        return Basis(first, tuple(range(1, self._shape[0] + 1)))
