"""The samples of a log, kept on disk so that they can be read again in constant memory.

A copy is quicker to read than the log, and the logger may still be appending to that.
"""

import marshal
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import compress
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..logs.samples import Batch

Array = NDArray[Any]

BLOCK_ROWS = 16_384


class Sample(NamedTuple):
    """One sample, just as it was read."""

    inputs: tuple[float, ...]
    y: float
    line: int


class Rows(NamedTuple):
    """Samples as arrays of floats. Each input counts from its origin, so timestamps stay exact."""

    places: Array  # among all the samples, from 0
    inputs: Array  # a column for each -x
    y: Array
    w: Array
    lines: Array

    @property
    def x(self) -> Array:
        return self.inputs[:, 0]

    def take(self, which: Array | slice) -> "Rows":
        return Rows(*(column[which] for column in self))


@dataclass(frozen=True)
class Selection:
    """The samples from `start` up to `stop`, without some."""

    start: int
    stop: int
    without: Array = field(default_factory=lambda: np.empty(0, int))  # places, in order

    def holds(self, places: Array) -> Array:
        inside = (places >= self.start) & (places < self.stop)
        return inside & ~among(places, self.without)


def among(places: Array, ordered: Array) -> Array:
    return np.searchsorted(ordered, places, "right") > np.searchsorted(ordered, places)


def joined(parts: list[Rows]) -> Rows:
    return Rows(*map(np.concatenate, zip(*parts, strict=True)))


def kept(batch: Batch, keep: Sequence[bool]) -> Batch:
    def some(column: list[Any]) -> list[Any]:
        return list(compress(column, keep))

    weights = batch.weights and some(batch.weights)
    return Batch(tuple(map(some, batch.xs)), some(batch.ys), weights, some(batch.lines))


@contextmanager
def open_spool() -> Iterator["Spool"]:
    with tempfile.TemporaryFile() as exact, tempfile.TemporaryFile() as rounded:
        yield Spool(exact, rounded)


class Spool:
    """Holds each sample twice: as it was read, for the fit, and as floats, for the checks."""

    def __init__(self, exact: IO[bytes], rounded: IO[bytes]) -> None:
        self._exact, self._rounded = exact, rounded
        self._batches: list[tuple[range, range]] = []  # the places of each, and its bytes
        self.origins: tuple[int, ...] = ()
        self.count = 0

    def add(self, batch: Batch) -> None:
        """Append samples. Add all of them before reading any."""
        if not self.origins:
            self.origins = tuple(_origin(column[0]) for column in batch.xs)
        size, offset = len(batch.lines), self._exact.tell()
        self._exact.write(marshal.dumps(tuple(batch)))
        places = range(self.count, self.count + size)
        self._batches.append((places, range(offset, self._exact.tell())))
        inputs = map(_floats, batch.xs, self.origins)
        weights = _floats(batch.weights) if batch.weights else np.ones(size)
        table = np.column_stack([*inputs, _floats(batch.ys), weights, batch.lines])
        self._rounded.write(table.tobytes())
        self.count += size

    def everything(self) -> Selection:
        return Selection(0, self.count)

    def read(self, selection: Selection) -> Rows:
        start, stop = max(selection.start, 0), min(selection.stop, self.count)
        width = len(self.origins) + 3
        self._rounded.seek(8 * width * start)
        table = np.frombuffer(self._rounded.read(8 * width * (stop - start))).reshape(-1, width)
        y, w, lines = table[:, -3:].T
        rows = Rows(np.arange(start, stop), table[:, :-3], y, w, lines.astype(int))
        return rows.take(selection.holds(rows.places))

    def blocks(self, selection: Selection, margin: int = 0) -> Iterator[tuple[Rows, Selection]]:
        """Yield a block with `margin` more rows on each side, and the block's own part of it."""
        for start in range(selection.start, selection.stop, BLOCK_ROWS):
            own = Selection(start, min(start + BLOCK_ROWS, selection.stop))
            low, high = max(start - margin, selection.start), min(own.stop + margin, selection.stop)
            rows = self.read(Selection(low, high, selection.without))
            if len(rows.y):
                yield rows, own

    def batches(self, selection: Selection) -> Iterator[Batch]:
        """Yield the samples just as they were read."""
        for places, stored in self._batches:
            if places.stop <= selection.start or places.start >= selection.stop:
                continue
            keep = selection.holds(np.arange(places.start, places.stop))
            if keep.any():
                self._exact.seek(stored.start)
                batch = Batch(*marshal.loads(self._exact.read(len(stored))))
                yield batch if keep.all() else kept(batch, keep.tolist())

    def row(self, place: int) -> Rows:
        return self.read(Selection(place, place + 1))

    def lines(self, places: Array) -> list[int]:
        """Return the line in the file of each of these places, which are in order."""
        blocks = self.blocks(Selection(places[0], places[-1] + 1)) if len(places) else ()
        return [n for rows, _ in blocks for n in rows.lines[among(rows.places, places)].tolist()]

    def sample(self, place: int) -> Sample:
        (batch,) = self.batches(Selection(place, place + 1))
        return Sample(tuple(column[0] for column in batch.xs), batch.ys[0], batch.lines[0])


def _origin(first: float) -> int:
    """Return 0, unless the column starts with an integer that a float cannot count on from."""
    return first if isinstance(first, int) and 2**53 <= abs(first) < 2**128 else 0


def _floats(values: list[float], origin: int = 0) -> Array:
    if origin:
        values = [value - origin for value in values]
    try:
        return np.array(values, float)
    except OverflowError:  # an integer of over 308 digits
        most = sys.float_info.max
        return np.array([max(-most, min(value, most)) for value in values], float)
