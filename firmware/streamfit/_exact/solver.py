"""The normal equations S b = (the y column of S), solved in integers.

Bareiss's elimination (Math. Comp. 22, 1968) divides each step by the previous pivot, always
exactly. Every pivot is a leading minor of S, so it is positive, or zero for a redundant column.
"""

from . import FitError
from .dyadic import ratio, root_of_ratio
from .sums import Sums, entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .dyadic import Pair

_FORGOTTEN = "the sums are impossible: a sample was forgotten that was never learned"


class Solution:
    """Coefficient j is exactly numerators[j] / denominator.

    `first` is 1 to leave the constant out. `why_redundant` words the error for a column.
    """

    def __init__(self, sums: Sums, first: int, why_redundant: "Callable[[int], str]") -> None:
        exponents = sums.exponents
        rows = []
        at = 0
        for length in range(len(exponents), 0, -1):
            rows.append(sums.values[at : at + length])
            at += length
        if sums.n < 0 or rows[0][0] <= 0:  # the count, or the total weight
            raise FitError(_FORGOTTEN)
        del rows[:first]
        previous = 1
        for k in range(len(rows) - 1):
            top = rows[k]
            pivot = top[0]
            if pivot <= 0:
                raise FitError(_FORGOTTEN if pivot else why_redundant(k + first))
            for i in range(1, len(top)):
                row, factor = rows[k + i], top[i]
                for j in range(len(row)):
                    row[j] = (pivot * row[j] - factor * top[i + j]) // previous
            previous = pivot
        self._squares = rows.pop()[0]  # the residual sum of squares, times the determinant
        if self._squares < 0 or (self._squares and sums.n == len(rows)):
            raise FitError(_FORGOTTEN)
        solved = [rows[-1][1]]
        for row in reversed(rows[:-1]):
            known = 0
            for j, numerator in enumerate(solved):
                known += row[j + 1] * numerator
            solved.insert(0, (previous * row[-1] - known) // row[0])
        self.numerators = [0] * first + solved
        for j in range(1, len(self.numerators)):
            self.numerators[j] <<= -exponents[j]
        self.denominator = previous << -exponents[-1]
        self.freedom = sums.n - len(rows)
        self.sums = sums
        self._rows = rows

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
        exponents = [0] + self.sums.exponents[1:]
        lowest = min(pair[1] - unit for pair, unit in zip(point, exponents))
        border = [m << e - unit - lowest for (m, e), unit in zip(point, exponents)]
        del border[: -len(self._rows)]
        # Eliminating S bordered by p leaves -p' adj(S) p in the corner.
        corner, previous = 0, 1
        for k, top in enumerate(self._rows):
            pivot, factor = top[0], border[k]
            if factor or corner:
                corner = (pivot * corner + factor * factor) // previous
            for i in range(k + 1, len(border)):
                border[i] = (pivot * border[i] - factor * top[i - k]) // previous
            previous = pivot
        bottom = previous * previous * self.freedom
        return root_of_ratio(self._squares * corner, bottom, 2 * (exponents[-1] + lowest))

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
