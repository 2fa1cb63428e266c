"""The fit of the latest samples, kept by removing the oldest one exactly."""

from .._exact import MICROPYTHON
from .._exact.dyadic import bit_length, lossless, shown, whole
from .._exact.fractions import entry
from .._exact.sums import Sums, empty, units
from .fit import Fit
from .model import Learner, Model
from .parts import basis_of, fresh, tally_of, title_of
from .ring import new_ring

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from .basis import Basis
    from .model import Numbers
    from .ring import Ring

    State = tuple[Sums, Ring, int]  # the sums, the samples' numbers, and the next sample's index

_MOST_NUMBERS = 1800 if MICROPYTHON else 3_000_000  # a board must find room to save them


class Window(Learner):
    """The fit that `model` would give if it had learned only the last `size` samples."""

    _state: "State"

    def __init__(self, model: Model, size: int) -> None:
        if not isinstance(model, Model):
            name = title_of(model) if isinstance(model, Learner) else shown(model)
            raise TypeError("a Window takes a model that can forget, like a line, not " + name)
        if model.n or model.skipped:
            raise ValueError("a Window takes an empty model: reset() this one, or make another")
        self._model = fresh(model)  # it stays empty, and names the curve in a saved window
        self._basis, self._rules = basis_of(self._model), tally_of(self._model)
        self._width = _width(self._basis)
        self._size = whole(size, "size", 1, _MOST_NUMBERS // self._width)
        self.reset()

    def learn(self, x: "Any", y: float, w: float = 1) -> None:
        """Add a sample, and drop the oldest if the window is full."""
        self._state = self._pushed(self._state, x, y, w)

    def learn_many(self, xs: "Iterable[Any]", ys: "Numbers", ws: "Numbers | None" = None) -> None:
        """Add all of these samples, or, if one is bad, none."""
        from .batches import samples

        sums, ring, count = self._state
        state = sums, ring.copy(), count
        for x, y, w in samples(xs, ys, ws):
            state = self._pushed(state, x, y, w)
        self._state = state

    def reset(self) -> None:
        """Forget every sample."""
        self._state = empty(self._basis.count + 2), new_ring((self._size + 1) * self._width), 0

    def fit(self) -> "Fit":
        """Return a snapshot of the fit, or raise FitError to say why there is none."""
        return Fit(self._basis, self._current())

    def _pushed(self, state: "State", x: "Any", y: float, w: float) -> "State":
        sums, ring, count = state
        if count >= self._size:
            start = (count - self._size) * self._width
            oldest = _sample(self._basis, [ring.get(start + i) for i in range(self._width)])
            sums = _narrowed(self._rules.added(sums, oldest, -1))
        sums = self._rules.added(sums, (x, y, w))
        # The ring has room for a spare sample, so this one is unseen until the state is stored.
        at = count * self._width
        for value in (list(x) if self._basis.tuples else [x]) + [y, w]:
            ring.put(at, lossless(value, ""))
            at += 1
        return sums, ring, count + 1 if count < 2 * self._size else self._size  # the same place

    def _current(self) -> Sums:
        return self._state[0]

    def _fields(self) -> "list[Any]":
        from .._saved.codec import packed
        from .records import record_of

        _, ring, count = self._state
        ring = ring.copy()  # a timer may go on learning
        places = range(max(count - self._size, 0) * self._width, count * self._width)
        return [record_of(self._model), self._size, packed(map(ring.get, places))]

    @classmethod
    def _from_fields(cls, fields: "Any") -> "Window":
        from .._saved.codec import unpacked
        from .records import from_record

        record, size, content = fields
        model = from_record(record)
        window = cls(model, size)
        basis, numbers, count = basis_of(model), [], 0
        for number in unpacked(content):
            numbers.append(number)
            if len(numbers) == _width(basis):
                window.learn(*_sample(basis, numbers))
                numbers, count = [], count + 1
        if numbers or count > size:
            raise ValueError("its samples do not fit its window")
        return window

    def _title(self) -> str:
        return "Window(%s, %d)" % (title_of(self._model), self._size)


def _width(basis: "Basis") -> int:
    """Return how many numbers make a sample."""
    return 2 + (basis.count if basis.tuples else 1)


def _sample(basis: "Basis", numbers: "list[Any]") -> "tuple[Any, float, float]":
    return numbers[:-2] if basis.tuples else numbers[0], numbers[-2], numbers[-1]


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
