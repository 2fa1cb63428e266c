"""The exact totals of readings against time, as a dozen buckets in constant memory.

A mark holds the running totals at some moment. There is one where each bucket opens, and one for
now. Sums subtract exactly, so a bucket is the difference of two marks, and dropping a mark merges
two buckets or, at the far end, forgets one.

Time is a whole number. Samples give theirs from an origin, and only that part reaches the kernel.
So a caller that moves the origin now and then stays on the fast path for ever.
"""

from collections import namedtuple

from .._exact.numbers import ratio, split
from .._exact.sums import Sums, empty, in_units, merged
from .._exact.tally import Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .._exact.sums import Weights
    from .gate import Sample

    Marks = tuple["Mark", ...]

Mark = namedtuple("Mark", ("time", "clipped", "spikes", "sums"))

_CLOSED = 12  # buckets, beside the one that is filling
_NEVER = 1 << 29  # the largest count that a board compares without a big integer
_START = Mark(0, 0, 0, empty(3))


class Buckets:
    """With `by_time`, buckets are kept alike in length. Otherwise they are alike in count.

    `marks` continues an earlier run. `since` is the time at which that last started again.
    """

    def __init__(
        self,
        weights: "Weights",
        window: "int | None" = None,
        by_time: bool = False,
        marks: "Marks" = (_START,),
        since: "int | None" = None,
        origin: int = 0,
    ) -> None:
        self.weights, self.window, self.by_time, self.since = weights, window, by_time, since
        self._run = _Run(weights, origin, _START.sums, 0)
        self.resume(marks)

    def resume(self, marks: "Marks") -> None:
        """Continue an earlier run, in buckets that have had no sample."""
        run, self.openings = self._run, marks[:-1]
        time, self.clipped, self.spikes, run.before = marks[-1]
        run.time = time - run.origin

    @property
    def end(self) -> int:
        run = self._run
        return run.origin + run.time

    def move_origin(self, origin: int) -> None:
        self._run = _Run(self.weights, origin, self._run.sums(), self.end - origin)

    def add(self, time: int, y: "float | None", w: float = 1) -> None:
        """Let time pass, and learn y unless it is None. An error leaves no half of a sample."""
        run = self._run
        run.time = time
        if run.room <= 0 or time >= run.deadline:
            self._turn_over(run)
        if y is not None:
            run.learn(time, y, w)
            if w == 1 or w > run.near_zero:  # comparing an int with a float is slow
                run.room -= 1

    def marks(self) -> "Marks":
        # The openings come first: a sample that arrives meanwhile only adds to the last bucket.
        openings, run = self.openings, self._run
        sums = run.sums()
        return openings + (Mark(run.origin + run.time, self.clipped, self.spikes, sums),)

    def rebuilt(self, marks: "Marks") -> "Buckets":
        return Buckets(self.weights, self.window, self.by_time, marks, self.since, self._run.origin)

    def relearned(self, held: "list[Sample]", dropped: "list[bool]") -> "Buckets":
        """Return a copy in which a bucket opens at the first held sample, and the good are in."""
        marks, start = without(self.marks(), self.weights, held, 0), held[0].time
        now = marks[-1]
        opening = Mark(start, now.clipped, now.spikes, now.sums)
        earlier = [mark for mark in marks[:-1] if mark.time < start]
        buckets = self.rebuilt(tuple(earlier + [opening, opening]))
        for sample, is_spike in zip(held, dropped):
            buckets.add(sample.time - self._run.origin, None if is_spike else sample.y, sample.w)
            buckets.spikes += is_spike
        return buckets

    def restart(self, openings: "Sequence[Mark]", since: "int | None") -> None:
        """Keep only the buckets that open at these marks."""
        self.since, self.openings = since, self._thinned(list(openings))
        self._run.room = 0

    def _thinned(self, marks: "list[Mark]") -> "Marks":
        while len(marks) > _CLOSED + 1:  # merge the two smallest neighbours
            places = [mark.time if self.by_time else mark.sums.n for mark in marks]
            sizes = [after - before for before, after in zip(places, places[2:])]
            del marks[sizes.index(min(sizes)) + 1]
        return tuple(marks)

    def _turn_over(self, run: "_Run") -> None:
        """Open, forget and merge buckets as needed, and plan the next call."""
        marks = list(self.marks())
        now, window = marks.pop(), self.window
        full_n, full_time = self._limits(marks) if marks else (0, 0)
        if now.sums.n >= full_n or (full_time is not None and now.time >= full_time):
            marks.append(now)
        while window and now.time - marks[0].time >= window:
            del marks[0]
        openings = self._thinned(marks)
        full_n, full_time = self._limits(openings)
        if window:
            full_time = min(full_time, openings[0].time + window)
        self.openings = openings
        run.deadline = _NEVER if full_time is None else full_time - run.origin
        run.room = full_n - now.sums.n

    def _limits(self, marks: "Sequence[Mark]") -> "tuple[int, Any]":
        """Return the count and the time (or None) at which the last bucket is full."""
        first, last, window = marks[0], marks[-1], self.window
        n = last.sums.n + _NEVER // 2
        time = window and last.time + (window + _CLOSED - 1) // _CLOSED
        if window and first.sums.n and first.time > (self.since or -1):
            return n, time  # the window is moving, so time alone decides
        # A bucket is full once it holds over a twelfth of the whole.
        if not self.by_time:
            return (_CLOSED * last.sums.n - first.sums.n) // (_CLOSED - 1) + 1, time
        share = (_CLOSED * last.time - first.time) // (_CLOSED - 1) + 1
        return n, min(share, time) if time else share


class _Run:
    """The samples since one origin, in the kernel, and the sums of all before them."""

    def __init__(self, weights: "Weights", origin: int, before: Sums, time: int) -> None:
        self.origin, self.time, self.before = origin, time, before
        self.room = self.deadline = 0  # the samples, and the time, until buckets may turn over
        try:
            self._tally = Tally(weights)
        except MemoryError:  # the kernel needs 1 KB in one piece, and the plain path is as exact
            self._tally = Tally(weights, fast=False)
        self.learn, self.near_zero = self._tally.learn, weights.near_zero

    def sums(self) -> Sums:
        sums, before = self._tally.sums(), self.before
        if self.origin:
            w, t, y, tt, ty, yy = sums.values
            shift = self.origin << -sums.exponents[1]
            later = t + w * shift
            sums = Sums(*sums[:4], [w, later, y, tt + (t + later) * shift, ty + y * shift, yy])
        return merged(before, sums) if before.n or before.skipped else sums


def total(marks: "Marks") -> Sums:
    return merged(marks[-1].sums, marks[0].sums, -1)


def parts(marks: "Marks") -> "list[Sums]":
    """Return the sums of each bucket."""
    return [merged(after.sums, before.sums, -1) for before, after in zip(marks, marks[1:])]


def first_mean(marks: "Marks") -> "float | None":
    """Return the mean reading where the run begins."""
    for mark in marks:
        if mark.sums.n > marks[0].sums.n:
            _, _, _, exponents, values = total((marks[0], mark))
            return ratio(values[2], values[0], exponents[2])
    return None


def aligned(marks: "Marks") -> "tuple[list[int], list[list[int]]]":
    """Return exponents that suit every mark, and each mark's six sums in those."""
    exponents = marks[-1].sums.exponents
    for mark in marks:
        if mark.sums.exponents != exponents:
            exponents = list(map(min, exponents, mark.sums.exponents))
    return exponents, [
        sums.values if sums.exponents == exponents else in_units(sums, exponents)
        for _, _, _, sums in marks
    ]


def without(marks: "Marks", weights: "Weights", samples: "list[Sample]", spikes: int) -> "Marks":
    """Take out those of the samples that are learned, and count that many more spikes."""
    learned = [sample for sample in samples if sample.opened is not None]
    gone, result = empty(3), []
    for mark in marks:
        while learned and learned[0].opened < mark.sums.n:
            time, y, w = learned.pop(0)[:3]
            gone = weights.added(gone, [(time, 0), split(y, "y")], (time, y, w))
        sums = merged(mark.sums, gone, -1) if gone.n else mark.sums
        result.append(Mark(mark.time, mark.clipped, mark.spikes + min(gone.n, spikes), sums))
    return tuple(result)
