"""A line through points that are all at hand, in one call."""

from collections import namedtuple

from .linear import LinearRegression

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .model import Numbers

Line = namedtuple("Line", ("intercept", "slope"))


def linear_regression(xs: "Numbers", ys: "Numbers") -> Line:
    """Return (intercept, slope) of the least-squares line through these points."""
    line = LinearRegression()
    line.learn_many(xs, ys)
    fit = line.fit()
    return Line(fit.intercept, fit.slope)
