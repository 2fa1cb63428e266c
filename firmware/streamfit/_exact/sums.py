"""Exact weighted sums of products: S[i][j] = sum(w * c[i] * c[j]), over columns c = 1, ..., y.

`values` is the upper triangle of S, row by row, as integers. `exponents` has the weight's binary
exponent first (the constant column needs none), then each other column's, and none is positive.
A Sums is never changed, so an update is whole once its one assignment is made.
"""

from collections import namedtuple

from . import MICROPYTHON
from .dyadic import MAX_INT_BITS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .dyadic import Pair

Sums = namedtuple("Sums", ("n", "skipped", "clamped", "exponents", "values"))

# The solver's time and memory grow with the bits in a sum times the square of the columns.
_BUDGET_BITS = 200_000 if MICROPYTHON else 2_400_000


def empty(columns: int) -> Sums:
    return Sums(0, 0, 0, [0] * columns, [0] * (columns * (columns + 1) // 2))


def limit_bits(columns: int) -> int:
    return min(_BUDGET_BITS // (columns * columns), 2 * MAX_INT_BITS + 128)


def units(exponents: "list[int]") -> "list[int]":
    """Return the binary exponent of each sum."""
    columns = [0] + exponents[1:]
    return [exponents[0] + a + b for i, a in enumerate(columns) for b in columns[i:]]


def entry(sums: Sums, i: int, j: int) -> int:
    """Return S[i][j] as an integer, for i <= j."""
    return sums.values[i * len(sums.exponents) - i * (i + 1) // 2 + j]


def added(sums: Sums, sample: "list[Pair]", sign: int = 1, clamped: int = 0) -> Sums:
    """Add a sample [w, columns..., y], or with sign -1 remove it. May raise OverflowError."""
    exponents = sums.exponents
    row = []
    for i, (mantissa, exponent) in enumerate(sample):
        if exponent < exponents[i]:
            exponents = exponents[:i] + [exponent] + exponents[i + 1 :]
        row.append(mantissa << exponent - exponents[i])
    limit = limit_bits(len(row))
    if max(max(row), -min(row)) >> limit:  # before multiplying, to refuse quickly
        raise OverflowError
    values = _in_units(sums, exponents)
    weight, row[0] = sign * row[0], 1
    at = 0
    for i, a in enumerate(row):
        a *= weight
        for b in row[i:]:
            values[at] += a * b
            at += 1
    if max(values) >> limit > 0:
        raise OverflowError
    return Sums(sums.n + sign, sums.skipped, sums.clamped + sign * clamped, exponents, values)


def skipping(sums: Sums, count: int = 1) -> Sums:
    return Sums(sums.n, sums.skipped + count, sums.clamped, sums.exponents, sums.values)


def merged(a: Sums, b: Sums, sign: int = 1) -> Sums:
    """Return a + b, or with sign -1, a - b."""
    exponents = list(map(min, a.exponents, b.exponents))
    values = [p + sign * q for p, q in zip(_in_units(a, exponents), _in_units(b, exponents))]
    n, skipped, clamped = (a[i] + sign * b[i] for i in range(3))
    return Sums(n, skipped, clamped, exponents, values)


def _in_units(sums: Sums, exponents: "list[int]") -> "list[int]":
    if exponents == sums.exponents:
        return list(sums.values)
    before, after = units(sums.exponents), units(exponents)
    return [value << old - new for value, old, new in zip(sums.values, before, after)]
