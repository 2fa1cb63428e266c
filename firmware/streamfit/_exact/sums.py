"""Exact weighted sums of products: S[i][j] = sum(w * c[i] * c[j]), over columns c = 1, ..., y.

`values` is the upper triangle of S, row by row, as integers. `exponents` has the weight's binary
exponent first (the constant column needs none), then each other column's, and none is positive.
A Sums is never changed, so an update is whole once its one assignment is made.
"""

from collections import namedtuple

from . import MICROPYTHON
from .numbers import lossless, real, shown, split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .numbers import Pair

Sums = namedtuple("Sums", ("n", "skipped", "clamped", "exponents", "values"))


def empty(columns: int) -> Sums:
    return Sums(0, 0, 0, [0] * columns, [0] * (columns * (columns + 1) // 2))


def limit_bits(columns: int, even: bool, board: bool = MICROPYTHON) -> int:
    """Return the widest sum that the solver can take: in a Pico's heap, or in seconds on a host.

    Columns of `even` width take twice the heap of a polynomial's, which start narrow.
    """
    budget = 16_000 >> even if board else 2_400_000 // columns
    return min(budget // columns, 4224 if board else 32_896)  # the widest int squared, and a count


def too_wide(columns: int, even: bool, sample: "tuple[object, ...]" = ()) -> ValueError:
    what = "x=%s, y=%s, w=%s" % tuple(map(shown, sample)) if sample else "these samples"
    return ValueError(
        "%s would take the sums past %d bits: round or rescale the values"
        % (what, limit_bits(columns, even))
    )


def units(exponents: "list[int]") -> "list[int]":
    """Return the binary exponent of each sum."""
    columns = [0] + exponents[1:]
    result = []
    while columns:
        for column in columns:
            result.append(exponents[0] + columns[0] + column)
        del columns[0]
    return result


def added(sums: Sums, sample: "list[Pair]", sign: int, clamped: int, even: bool) -> Sums:
    """Add a sample [w, columns..., y], or with sign -1 remove it. May raise OverflowError."""
    exponents = sums.exponents
    row = []
    for i, (mantissa, exponent) in enumerate(sample):
        if exponent < exponents[i]:
            exponents = exponents[:i] + [exponent] + exponents[i + 1 :]
        row.append(mantissa << exponent - exponents[i])
    limit = limit_bits(len(row), even)
    if max(max(row), -min(row)) >> limit:  # before multiplying, to refuse quickly
        raise OverflowError
    values = in_units(sums, exponents)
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


def merged(a: Sums, b: Sums, sign: int = 1) -> Sums:
    """Return a + b, or with sign -1, a - b."""
    exponents, more = a.exponents, b.values
    if exponents == b.exponents:
        values = list(a.values)
    else:
        exponents = list(map(min, exponents, b.exponents))
        values, more = in_units(a, exponents), in_units(b, exponents)
    at = 0  # a board is slow to find enumerate() or len(), and then to allocate for them
    for value in more:
        values[at] = values[at] + value if sign > 0 else values[at] - value
        at += 1  # noqa: SIM113
    skipped, clamped = a.skipped + sign * b.skipped, a.clamped + sign * b.clamped
    return Sums(a.n + sign * b.n, skipped, clamped, exponents, values)


def in_units(sums: Sums, exponents: "list[int]") -> "list[int]":
    values = list(sums.values)
    if exponents != sums.exponents:
        shifts = units([old - new for old, new in zip(sums.exponents, exponents)])
        for at in range(len(values)):
            values[at] <<= shifts[at]
    return values


class Weights:
    """w up to near_zero is skipped, w from near_one to 1 is 1, and w is at most max_weight."""

    def __init__(
        self, near_zero: float = 0, near_one: float = 1, max_weight: "float | None" = 1
    ) -> None:
        self.near_zero = real(near_zero, "near_zero")
        self.near_one = real(near_one, "near_one")
        most = None if max_weight is None else real(max_weight, "max_weight")
        if not 0 <= self.near_zero < self.near_one <= 1:
            raise ValueError(
                "need 0 <= near_zero < near_one <= 1, not near_zero=%s and near_one=%s"
                % (shown(self.near_zero), shown(self.near_one))
            )
        if most is not None and most < 1:
            raise ValueError("max_weight must be 1 or more, or None, not " + shown(most))
        # A whole limit is kept as an int, or a board would round a whole w to compare it.
        self.max_weight = int(most) if most and not most % 1 else most
        # A board saves again just what it loaded, even if its floats cannot hold that.
        self.given = [
            lossless(near_zero, ""),
            lossless(near_one, ""),
            most and lossless(max_weight, ""),
        ]

    def added(
        self, sums: Sums, row: "list[Pair]", sample: "Any", sign: int = 1, even: bool = False
    ) -> Sums:
        """Add a sample (x, y, w) whose columns and target are `row`, or with sign -1 remove it."""
        weight = real(sample[2], "w")
        if weight <= self.near_zero:
            return Sums(sums.n, sums.skipped + sign, sums.clamped, sums.exponents, sums.values)
        clamped = self.max_weight is not None and weight > self.max_weight
        pair = 1, 0
        if not self.near_one <= weight <= 1:
            pair = split(self.max_weight if clamped else sample[2], "w")
        try:
            return added(sums, [pair] + row, sign, clamped, even)
        except OverflowError:
            raise too_wide(len(row) + 1, even, sample)
