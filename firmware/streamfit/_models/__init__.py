"""The kinds of curve: the table of them, and the basis that says what a kind is."""

from .._exact.dyadic import split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._exact.dyadic import Pair

# The one table of kinds, which kinds.py reads. It is text because every program loads it, and a
# board holds text in a third of the memory. A row is the public class; its file in this folder; its
# tag in saved bytes; + if it can be a calibration, else -; and its names for --model and settings.
TABLE = """\
LinearRegression linear line + line origin
PolynomialRegression polynomial polynomial + polyN
ExponentialRegression transformed exponential + exp
LogarithmicRegression transformed logarithmic + log
PowerRegression transformed power + power
SteinhartHart transformed steinhart + steinhart
TableRegression table table + table
SettlingRegression settling settling - settling
PiecewiseRegression piecewise piecewise +
MultipleRegression multiple multiple -
Window window window -
Curve curve curve -
"""


class Basis:
    """How x becomes the columns of a linear problem, and y its target.

    This one is a line in u, where u is x. Each other basis overrides what differs.
    """

    log_x = False  # whether u is ln x
    y_form = "y"  # the target is y itself, its "ln", or "kelvin" for 1 / (y + 273.15)
    tuples = False  # whether x has several inputs
    breaks: "Any" = ()
    even = False  # many columns, each as wide as the last
    first = 0  # 1 leaves the constant out, for a curve through the origin
    powers: "tuple[int, ...]" = (1,)  # of u
    count = 1  # of the columns between the constant and the target
    shape: "tuple[Any, ...]" = ()  # the positional arguments of its model
    why_redundant: "Any" = None  # may say why a column follows from those before it

    def columns(self, x: "Any") -> "list[Pair]":
        return self.columns_at(self.input(x))

    def columns_at(self, u: "Pair") -> "list[Pair]":
        return [u]

    def input(self, x: float) -> "Pair":
        return split(x, "x")

    def target(self, y: float) -> "Pair":
        return split(y, "y")

    def x_at(self, u: float) -> float:
        return u

    y_at = constant = x_at  # from a target, and from the fitted constant, to what is reported
