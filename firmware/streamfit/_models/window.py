"""The fit of the latest samples, kept by removing the oldest one exactly."""

from struct import pack_into, unpack_from

from .._exact import MICROPYTHON
from .._exact.numbers import Exact, bit_length, lossless, shown, whole
from .._exact.solve import entry
from .._exact.sums import Sums, empty, units
from .fit import Fit
from .model import Learner, Model, title_of
from .updates import fresh, samples

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from .basis import Basis
    from .model import Numbers

    State = tuple[Sums, "_Ring", int]  # the sums, the samples' numbers, and the next one's index

_MOST_NUMBERS = 1800 if MICROPYTHON else 3_000_000  # a board must find room to save them

# A place in the ring is a 16-bit exponent, or one of these marks, and then 8 bytes.
_FLOAT, _WIDE = 1, 2
_PLACE_BYTES = 10
_BUFFER_BYTES = 32 * _PLACE_BYTES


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
        self._basis, self._rules = self._model._basis, self._model._tally
        self._width = _width(self._basis)
        self._size = whole(size, "size", 1, _MOST_NUMBERS // self._width)
        self.reset()

    def learn(self, x: "Any", y: float, w: float = 1) -> None:
        """Add a sample, and drop the oldest if the window is full."""
        self._state = self._pushed(self._state, x, y, w)

    def learn_many(self, xs: "Iterable[Any]", ys: "Numbers", ws: "Numbers | None" = None) -> None:
        """Add all of these samples, or, if one is bad, none."""
        sums, ring, count = self._state
        state = sums, ring.copy(), count
        for x, y, w in samples(xs, ys, ws):
            state = self._pushed(state, x, y, w)
        self._state = state

    def reset(self) -> None:
        """Forget every sample."""
        self._state = empty(self._basis.count + 2), _new_ring((self._size + 1) * self._width), 0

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
        basis, numbers, count = model._basis, [], 0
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


class _Ring:
    """A fixed number of places for numbers, packed into small buffers. Indexes wrap round.

    A list would hold each float as an object of its own. Those end up spread all over a board's
    heap, and leave no gap large enough to import a module or to save a file. `wide` holds the rare
    numbers of more than 63 bits.
    """

    def __init__(self, length: int, buffers: "list[bytearray]", wide: "dict[int, Any]") -> None:
        self._length, self._buffers, self._wide = length, buffers, wide

    def copy(self) -> "_Ring":
        # No loop in bytecode, so no timer can run part of the way through.
        return _Ring(self._length, list(map(bytearray, self._buffers)), dict(self._wide))

    def put(self, index: int, number: "Any") -> None:
        start = index * _PLACE_BYTES % self._length
        buffer, at = self._buffers[start // _BUFFER_BYTES], start % _BUFFER_BYTES
        self._wide.pop(start, None)
        if type(number) is float:
            pack_into("<hd", buffer, at, _FLOAT, number)
            return
        mantissa, exponent = (number, 0) if type(number) is int else number.exact_pair
        if abs(mantissa) >> 63 or not -32768 <= exponent <= 0:
            self._wide[start] = number
            mantissa, exponent = 0, _WIDE
        pack_into("<hq", buffer, at, exponent, mantissa)

    def get(self, index: int) -> "Any":
        start = index * _PLACE_BYTES % self._length
        buffer, at = self._buffers[start // _BUFFER_BYTES], start % _BUFFER_BYTES
        mark = unpack_from("<h", buffer, at)[0]
        if mark == _WIDE:
            return self._wide[start]
        number = unpack_from("<d" if mark == _FLOAT else "<q", buffer, at + 2)[0]
        if mark >= 0:
            return number
        return Exact(number, mark)


def _new_ring(places: int) -> _Ring:
    length = places * _PLACE_BYTES
    return _Ring(length, [bytearray(_BUFFER_BYTES) for _ in range(0, length, _BUFFER_BYTES)], {})
