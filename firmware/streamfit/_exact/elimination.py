"""Bareiss's elimination (Math. Comp. 22, 1968). A line's coefficients do not need it.

It divides each step by the previous pivot, always exactly. Every pivot is a leading minor of S, so
it is positive, or zero for a redundant column.
"""

from . import FitError
from .dyadic import root_of_ratio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .dyadic import Pair
    from .solver import Solution
    from .sums import Sums

    # The eliminated rows; then the residual sum of squares and the coefficients, times det S.
    Solved = tuple[list[list[int]], int, list[int]]

_FORGOTTEN = "the sums are impossible: a sample was forgotten that was never learned"


def solved(sums: "Sums", first: int, why_redundant: "Callable[[int], str]") -> "Solved":
    rows = []
    at = 0
    for length in range(len(sums.exponents), 0, -1):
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
                # MicroPython gives a quotient as much memory as its dividend. A sum is trimmed.
                row[j] = (pivot * row[j] - factor * top[i + j]) // previous + 0
        previous = pivot
    squares = rows.pop()[0]
    if squares < 0 or (squares and sums.n == len(rows)):
        raise FitError(_FORGOTTEN)
    solved = [rows[-1][1]]
    for row in reversed(rows[:-1]):
        known = 0
        for j, numerator in enumerate(solved):
            known += row[j + 1] * numerator
        solved.insert(0, (previous * row[-1] - known) // row[0])
    return rows, squares, [0] * first + solved


def stderr(solution: "Solution", point: "list[Pair]") -> float:
    exponents = [0] + solution.sums.exponents[1:]
    lowest = min(pair[1] - unit for pair, unit in zip(point, exponents))
    border = [m << e - unit - lowest for (m, e), unit in zip(point, exponents)]
    del border[: -len(solution._rows)]
    # Eliminating S bordered by p leaves -p' adj(S) p in the corner.
    corner, previous = 0, 1
    for k, top in enumerate(solution._rows):
        pivot, factor = top[0], border[k]
        if factor or corner:
            corner = (pivot * corner + factor * factor) // previous
        for i in range(k + 1, len(border)):
            border[i] = (pivot * border[i] - factor * top[i - k]) // previous
        previous = pivot
    bottom = previous * previous * solution.freedom
    return root_of_ratio(solution._squares * corner, bottom, 2 * (exponents[-1] + lowest))
