"""How much a sample counts: not at all, fully, as given, or as the most that is allowed."""

from .dyadic import lossless, real, split
from .sums import Sums, added

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .dyadic import Pair


class Weights:
    """w up to near_zero is skipped, w from near_one to 1 is 1, and w is at most max_weight."""

    def __init__(
        self, near_zero: float = 0, near_one: float = 1, max_weight: "float | None" = 1
    ) -> None:
        self.near_zero = real(near_zero, "near_zero")
        self.near_one = real(near_one, "near_one")
        most = None if max_weight is None else real(max_weight, "max_weight")
        if not (0 <= self.near_zero < self.near_one <= 1 and (most is None or most >= 1)):
            from .refusals import bad_limits

            raise bad_limits(self.near_zero, self.near_one, most)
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
            from .refusals import too_wide

            raise too_wide(len(row) + 1, even, sample)
