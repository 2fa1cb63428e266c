"""The straight line, y = intercept + slope * x."""

from collections import namedtuple

from ._exact.fast import kernel
from ._exact.sums import Sums, empty, merged
from ._model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._model import Numbers

Line = namedtuple("Line", ("intercept", "slope"))


class LinearRegression(Model):
    """Weighted least squares for y = intercept + slope * x, one sample at a time."""

    _KIND = "line"
    _MAY_PASS_ORIGIN = True

    # Each sample goes whole into either the kernel's tally or the plain sums, and a reader adds a
    # copy of the one to the other. So reading changes nothing, and needs no lock.
    if kernel:
        fast_path = True
        learn = kernel.learn
        _learn_plainly = Model.learn

        def learn_many(self, xs: "Numbers", ys: "Numbers", ws: "Numbers | None" = None) -> None:
            from ._exact.blocks import sums_of_readings

            block = sums_of_readings(xs, ys) if ws is None else None
            if block:
                self._absorb(block)
            else:
                Model.learn_many(self, xs, ys, ws)

        def reset(self) -> None:
            tally = kernel.new_tally(self._near_zero, self._near_one, self._max_weight)
            self._sums, self._tally = empty(3), tally

        def _with_pending(self, sums: Sums) -> Sums:
            pending = kernel.read(self._tally)
            return merged(sums, pending) if sums != _NOTHING else pending


_NOTHING = empty(3)


def linear_regression(xs: "Numbers", ys: "Numbers") -> Line:
    """Return (intercept, slope) of the least-squares line through these points."""
    line = LinearRegression()
    line.learn_many(xs, ys)
    fit = line.fit()
    return Line(fit.intercept, fit.slope)
