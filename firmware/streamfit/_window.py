"""The fit of the latest samples, kept by removing the oldest one exactly."""

from ._exact import MICROPYTHON
from ._exact.dyadic import bit_length, lossless, shown, whole
from ._exact.sums import Sums, entry, units
from ._model import Learner, Model, samples

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from ._fit import Fit
    from ._model import Numbers

    State = tuple[Sums, list[Any], int]  # the sums, the ring of numbers, the samples ever learned

_MOST_NUMBERS = 3000 if MICROPYTHON else 30_000_000


class Window(Learner):
    """The fit that `model` would give if it had learned only the last `size` samples."""

    _state: "State"

    def __init__(self, model: Model, size: int) -> None:
        if not isinstance(model, Model):
            raise TypeError("a Window takes a model, like LinearRegression(), not " + shown(model))
        if model.n or model.skipped:
            raise ValueError("a Window takes an empty model: reset() this one, or make another")
        self._model = model._fresh()  # only its rules are used, never its sums
        self._tuples = model._KIND == "multiple"
        self._width = 2 + (model._column_count() if self._tuples else 1)
        self._size = whole(size, "size", 1, _MOST_NUMBERS // self._width)
        self.reset()

    def learn(self, x: "Any", y: float, w: float = 1) -> None:
        """Add a sample, and drop the oldest if the window is full."""
        self._state = self._pushed(self._state, x, y, w)

    def learn_many(self, xs: "Iterable[Any]", ys: "Numbers", ws: "Numbers | None" = None) -> None:
        """Add all of these samples, or, if one is bad, none."""
        sums, ring, count = self._state
        state = sums, list(ring), count
        for x, y, w in samples(xs, ys, ws):
            state = self._pushed(state, x, y, w)
        self._state = state

    def reset(self) -> None:
        """Forget every sample."""
        self._state = self._model._current(), [0] * ((self._size + 1) * self._width), 0

    def fit(self) -> "Fit":
        """Return a snapshot of the fit, or raise FitError to say why there is none."""
        return self._model._fit(self._current())

    def _pushed(self, state: "State", x: "Any", y: float, w: float) -> "State":
        sums, ring, count = state
        if count >= self._size:
            oldest = self._sample(ring, count - self._size)
            sums = _narrowed(self._model._updated(sums, *oldest, -1))
        sums = self._model._updated(sums, x, y, w, 1)
        numbers = [lossless(value, "") for value in (list(x) if self._tuples else [x]) + [y, w]]
        # The ring has one place to spare, so this write is unseen until the state is stored.
        at = self._place(count)
        ring[at : at + self._width] = numbers
        return sums, ring, count + 1

    def _place(self, index: int) -> int:
        return index % (self._size + 1) * self._width

    def _sample(self, ring: "list[Any]", index: int) -> "tuple[Any, float, float]":
        at = self._place(index)
        numbers = ring[at : at + self._width]
        return numbers[:-2] if self._tuples else numbers[0], numbers[-2], numbers[-1]

    def _current(self) -> Sums:
        return self._state[0]

    def _record(self) -> "list[Any]":
        _, ring, count = self._state
        ring = list(ring)  # a timer may go on learning
        start = self._place(max(count - self._size, 0))
        end = self._place(count)
        numbers = ring[start:end] if start <= end else ring[start:] + ring[:end]
        return ["window", self._model._record(), self._size, numbers]

    def _title(self) -> str:
        return "Window(%s, %d)" % (self._model._title(), self._size)


def _narrowed(sums: Sums) -> Sums:
    """Drop the low bits that only a departed sample needed."""
    for column, exponent in enumerate(sums.exponents):
        if exponent and not entry(sums, column, column) & 0xFFFF:
            uses = units([int(i == column) for i in range(len(sums.exponents))])
            spare = -exponent
            for value, use in zip(sums.values, uses):
                if value and use:
                    spare = min(spare, (bit_length(value & -value) - 1) // use)
            exponents = list(sums.exponents)
            exponents[column] += spare
            values = [value >> spare * use for value, use in zip(sums.values, uses)]
            sums = Sums(sums.n, sums.skipped, sums.clamped, exponents, values)
    return sums
