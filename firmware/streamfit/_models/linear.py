"""The straight line, y = intercept + slope * x."""

from .._exact.fast import kernel
from .._exact.tally import Tally
from .model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._exact.sums import Sums


class LinearRegression(Model):
    """Weighted least squares for y = intercept + slope * x, one sample at a time."""

    fast_path = kernel is not None

    _MAY_PASS_ORIGIN = True
    _tally: "Any" = None

    def learn(self, x: float, y: float, w: float = 1) -> None:
        """Add a sample of weight w. Bad input raises an error and changes nothing."""
        self._tally.learn(x, y, w)

    def reset(self) -> None:
        """Forget every sample, and keep the options."""
        if self._tally:
            self._tally.reset()
            return
        self._tally = Tally(self._weights)
        # Calling the kernel directly saves a third of the time. A subclass keeps its own learn.
        if kernel and type(self).learn is LinearRegression.learn:
            self.learn = self._tally.learn  # type: ignore[method-assign]

    def _current(self) -> "Sums":
        return self._tally.sums()

    @property
    def _sums(self) -> "Sums":
        """What is forgotten, merged or loaded goes to the tally's plain sums."""
        return self._tally.plain

    @_sums.setter
    def _sums(self, sums: "Sums") -> None:
        self._tally.plain = sums
