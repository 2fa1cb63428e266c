"""The sums between a trend's marks, for those who judge it."""

from .._exact.sums import Sums, merged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .buckets import Marks


def parts(marks: "Marks") -> "list[Sums]":
    """Return the sums of each bucket."""
    return [merged(after.sums, before.sums, -1) for before, after in zip(marks, marks[1:])]


def aligned(marks: "Marks") -> "tuple[list[int], list[list[int]]]":
    """Return exponents that suit every mark, and each mark's six sums in those."""
    exponents = list(map(min, zip(*[mark.sums.exponents for mark in marks])))
    zero = Sums(0, 0, 0, exponents, [0] * 6)
    return exponents, [
        (sums if sums.exponents == exponents else merged(sums, zero)).values
        for _, _, _, sums in marks
    ]
