"""The straight line, y = intercept + slope * x."""

from ._exact.fast import kernel
from ._exact.sums import Sums, empty, merged
from ._model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NOTHING = empty(3)


class LinearRegression(Model):
    """Weighted least squares for y = intercept + slope * x, one sample at a time."""

    _KIND = "line"
    _MAY_PASS_ORIGIN = True

    # Each sample goes whole into either the kernel's tally or the plain sums, and a reader adds a
    # copy of the one to the other. So reading changes nothing, and needs no lock.
    if kernel:
        fast_path = True
        _tally: "Any" = None

        def learn(self, x: float, y: float, w: float = 1) -> None:
            self._learn(x, y, w)

        def reset(self) -> None:
            tally = kernel.new_tally(self._weights)
            if not self._tally:
                self._tally, self._learn = tally, kernel.learner(tally, super().learn)
                if type(self).learn is LinearRegression.learn:  # never hide a subclass's own
                    self.learn = self._learn  # type: ignore[method-assign]
            self._tally[:], self._sums = tally, _NOTHING  # only the first store can fail

        def _current(self) -> Sums:
            plain, slots = self._sums, self._tally[:]
            tallied = kernel.sums_of(slots)
            return tallied if plain is _NOTHING else merged(plain, tallied)
