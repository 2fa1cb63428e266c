"""What a kind of curve is: how x becomes the columns of a linear problem, and y its target."""

from .._exact.dyadic import split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._exact.dyadic import Pair


class Basis:
    """A polynomial in u, where u is x. Each other basis overrides what differs."""

    log_x = False  # whether u is ln x
    y_form = "y"  # the target is y itself, its "ln", or "kelvin" for 1 / (y + 273.15)
    tuples = False  # whether x has several inputs
    breaks: "Any" = ()
    even = False  # many columns, each as wide as the last

    def __init__(self, first: int = 0, powers: "tuple[int, ...]" = (1,)) -> None:
        self.first = first  # 1 leaves the constant out, for a curve through the origin
        self.powers = powers
        self.count = len(powers)  # of the columns between the constant and the target

    @property
    def needed(self) -> int:
        return self.count + 1 - self.first

    def columns(self, x: "Any") -> "list[Pair]":
        return self.columns_at(self.input(x))

    def columns_at(self, u: "Pair") -> "list[Pair]":
        return [(u[0] ** power, u[1] * power) for power in self.powers]

    def input(self, x: float) -> "Pair":
        return split(x, "x")

    def target(self, y: float) -> "Pair":
        return split(y, "y")

    def x_at(self, u: float) -> float:
        return u

    y_at = constant = x_at  # from a target, and from the fitted constant, to what is reported

    def why_redundant(self, column: int) -> "str | None":
        """Say why a column follows from those before it, unless it is for want of distinct x."""
        return None
