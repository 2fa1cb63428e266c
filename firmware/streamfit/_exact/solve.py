"""The least-squares coefficients of some sums, as exact fractions, and arithmetic on those."""

from collections import namedtuple

from .numbers import ratio, split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .numbers import Pair
    from .sums import Sums

# Coefficient j is exactly numerators[j] / denominator. `rows` are the eliminated ones, `squares` is
# the residual sum of squares times det S, and `freedom` is n less the coefficients.
Solution = namedtuple(
    "Solution", ("numerators", "denominator", "rows", "squares", "freedom", "sums")
)


def solve(sums: "Sums", first: int, why_redundant: "Any") -> Solution:
    """Solve S b = (the y column of S) in integers.

    `first` is 1 to leave the constant out. `why_redundant` may word the error for a column.
    """
    if not (first or sums.exponents[3:]):
        # The elimination, written out for a line. Whatever it might refuse is left to it.
        w, x, y, xx, xy, yy = sums.values
        xx, xy = w * xx - x * x, w * xy - x * y
        squares = xx * (w * yy - y * y) - xy * xy
        if w > 0 and xx > 0 and squares >= 0 and sums.n >= (3 if squares else 2):
            numerators = [(xx * y - x * xy) // w, xy << -sums.exponents[1]]
            rows, denominator = ((w, x, y), (xx, xy)), xx << -sums.exponents[2]
            return Solution(numerators, denominator, rows, squares // w, sums.n - 2, sums)
    from .elimination import solved

    return Solution(*solved(sums, first, why_redundant))


def height(numerators: "list[int]", columns: "list[Pair]") -> "Pair":
    """Return the fitted value at these columns, times the denominator."""
    total, unit = numerators[0], 0
    for numerator, (mantissa, exponent) in zip(numerators[1:], columns):
        if exponent < unit:
            total <<= unit - exponent
            unit = exponent
        total += numerator * mantissa << exponent - unit
    return total, unit


def entry(sums: "Sums", i: int, j: int) -> int:
    """Return S[i][j] as an integer, for i <= j."""
    return sums.values[i * len(sums.exponents) - i * (i + 1) // 2 + j]


def minus(a: "Pair", b: "Pair") -> "Pair":
    unit = min(a[1], b[1])
    return (a[0] << a[1] - unit) - (b[0] << b[1] - unit), unit


def ratio_from(origin: float, top: int, bottom: int) -> float:
    """Return the float nearest to top / bottom - origin."""
    mantissa, exponent = split(origin, "origin")
    unit = min(exponent, 0)
    return ratio((top << -unit) - (mantissa * bottom << exponent - unit), bottom, unit)
