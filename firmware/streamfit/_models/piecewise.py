"""Joined straight lines, y = b0 + b1 x + sum(c[k] * max(0, x - breaks[k]))."""

from .._exact import MICROPYTHON
from .._exact.dyadic import lossless, shown, split
from .._exact.fractions import minus
from .basis import Basis
from .model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._exact.dyadic import Pair
    from .model import Numbers

_MOST_BREAKS = 8 if MICROPYTHON else 32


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
