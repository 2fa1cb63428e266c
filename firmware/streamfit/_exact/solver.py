"""The normal equations S b = (the y column of S), solved in integers."""

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .dyadic import Pair
    from .sums import Sums

# Coefficient j is exactly numerators[j] / denominator. `rows` are the eliminated ones, `squares` is
# the residual sum of squares times det S, and `freedom` is n less the coefficients.
Solution = namedtuple(
    "Solution", ("numerators", "denominator", "rows", "squares", "freedom", "sums")
)


def solve(sums: "Sums", first: int, why_redundant: "Any") -> Solution:
    """`first` is 1 to leave the constant out. `why_redundant` may word the error for a column."""
    exponents = sums.exponents
    result = _solved_line(sums) if len(exponents) == 3 and not first else None
    if not result:
        from .elimination import solved

        result = solved(sums, first, why_redundant)
    rows, squares, numerators = result
    for j in range(1, len(numerators)):
        if exponents[j]:
            numerators[j] <<= -exponents[j]
    denominator = rows[-1][0] << -exponents[-1]
    return Solution(numerators, denominator, rows, squares, sums.n - len(rows), sums)


def height(numerators: "list[int]", columns: "list[Pair]") -> "Pair":
    """Return the fitted value at these columns, times the denominator."""
    total, unit = numerators[0], 0
    for numerator, (mantissa, exponent) in zip(numerators[1:], columns):
        if exponent < unit:
            total <<= unit - exponent
            unit = exponent
        total += numerator * mantissa << exponent - unit
    return total, unit


def _solved_line(sums: "Sums") -> "Any":
    """The elimination, written out for a line. Whatever it might refuse is left to it."""
    w, x, y, xx, xy, yy = sums.values
    xx, xy, yy = w * xx - x * x, w * xy - x * y, w * yy - y * y
    squares = xx * yy - xy * xy
    if w <= 0 or xx <= 0 or squares < 0 or sums.n < (3 if squares else 2):
        return None
    return [[w, x, y], [xx, xy]], squares // w, [(xx * y - x * xy) // w, xy]
