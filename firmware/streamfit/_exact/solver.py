"""The normal equations S b = (the y column of S), solved in integers."""

from .dyadic import ratio, root_of_ratio
from .sums import Sums, entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .dyadic import Pair
    from .elimination import Solved


class Solution:
    """Coefficient j is exactly numerators[j] / denominator.

    `first` is 1 to leave the constant out. `why_redundant` words the error for a column.
    """

    def __init__(self, sums: Sums, first: int, why_redundant: "Callable[[int], str]") -> None:
        exponents = sums.exponents
        result = _solved_line(sums) if len(exponents) == 3 and not first else None
        if not result:
            from .elimination import solved

            result = solved(sums, first, why_redundant)
        self._rows, self._squares, numerators = result
        for j in range(1, len(numerators)):
            if exponents[j]:
                numerators[j] <<= -exponents[j]
        self.numerators = numerators
        self.denominator = self._rows[-1][0] << -exponents[-1]
        self.freedom = sums.n - len(self._rows)
        self.sums = sums

    def height(self, columns: "list[Pair]") -> "Pair":
        """Return the fitted value at these columns, times the denominator."""
        total, unit = self.numerators[0], 0
        for numerator, (mantissa, exponent) in zip(self.numerators[1:], columns):
            if exponent < unit:
                total <<= unit - exponent
                unit = exponent
            total += numerator * mantissa << exponent - unit
        return total, unit

    def stderr(self, point: "list[Pair]") -> float:
        """Return the standard error of sum(point[j] * coefficient j): s * sqrt(p' S^-1 p)."""
        from .elimination import stderr

        return stderr(self, point)

    def residual_sd(self, divisor: int) -> float:
        exponents = self.sums.exponents
        bottom = self._rows[-1][0] * self.freedom * divisor
        return root_of_ratio(self._squares, bottom, exponents[0] + 2 * exponents[-1])

    def r2(self) -> "float | None":
        sums, y = self.sums, len(self.numerators)
        total, weight = sums.values[-1], 1
        if len(self._rows) == y:  # with a constant term, measure y from its mean
            weight = sums.values[0]
            total = total * weight - entry(sums, 0, y) ** 2
        total *= self._rows[-1][0]
        return ratio(total - self._squares * weight, total) if total else None


def _solved_line(sums: Sums) -> "Solved | None":
    """The elimination, written out for a line. Whatever it might refuse is left to it."""
    w, x, y, xx, xy, yy = sums.values
    xx, xy, yy = w * xx - x * x, w * xy - x * y, w * yy - y * y
    squares = xx * yy - xy * xy
    if w <= 0 or xx <= 0 or squares < 0 or sums.n < (3 if squares else 2):
        return None
    return [[w, x, y], [xx, xy]], squares // w, [(xx * y - x * xy) // w, xy]
