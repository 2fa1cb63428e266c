"""Joined straight lines, y = b0 + b1 x + sum(c[k] * max(0, x - breaks[k]))."""

from ._exact import MICROPYTHON
from ._exact.dyadic import lossless, shown, split
from ._model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._exact.dyadic import Pair
    from ._model import Numbers

_MOST_BREAKS = 8 if MICROPYTHON else 32


class PiecewiseRegression(Model):
    """Weighted least squares for a continuous line whose slope changes at each break."""

    _KIND = "piecewise"
    _EVEN_COLUMNS = True

    def __init__(self, breaks: "Numbers", **options: "Any") -> None:
        try:
            given = zip(range(_MOST_BREAKS + 1), breaks)
        except TypeError:
            raise TypeError("breaks must be a list, not " + shown(breaks))
        kept = [lossless(value, "a break") for _, value in given]
        if not 1 <= len(kept) <= _MOST_BREAKS:
            raise ValueError("need 1 to %d breaks, not %s" % (_MOST_BREAKS, shown(breaks)))
        self._shape = (kept,)
        self._breaks = [split(value, "a break") for value in kept]
        for below, above in zip(self._breaks, self._breaks[1:]):
            if _minus(above, below)[0] <= 0:
                raise ValueError("breaks must rise, unlike " + shown(kept))
        super().__init__(**options)

    def _identity(self) -> object:
        return self._KIND, [_minus(point, (0, 0)) for point in self._breaks]  # 2 equals 2.0

    def _column_count(self) -> int:
        return len(self._breaks) + 1

    def _basis(self, u: "Pair") -> "list[Pair]":
        beyond = [_minus(u, point) for point in self._breaks]
        return [u] + [pair if pair[0] > 0 else (0, 0) for pair in beyond]

    def _why_redundant(self, column: int) -> str:
        if column == 1:
            return super()._why_redundant(column)
        return "too few distinct x on one side of the break at " + shown(self._shape[0][column - 2])


def _minus(a: "Pair", b: "Pair") -> "Pair":
    unit = min(a[1], b[1])
    return (a[0] << a[1] - unit) - (b[0] << b[1] - unit), unit
