"""A trend that knows spikes and changes: samples pass a gate on their way into the buckets.

A wild sample is held. If the next good one comes soon, the held ones were spikes. If 16 are held in
a row, the signal has moved: they are learned after all, and the gate starts again from them. The
first 32 samples are learned and held too, until there are enough to say which were wild.

Without `robust`, held samples are learned at once, and only the harm that they do is noted.
"""

from collections import namedtuple

from .._exact.dyadic import real, split
from .._exact.sums import empty, merged
from .buckets import Buckets, Mark
from .gate import FIRST_SEED, Gate, Quantum, seeded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._exact.weights import Weights
    from .buckets import Marks
    from .view import View

# `opened` is the count at which a learned sample's bucket opened, and None if it is not learned.
# `harm` is the square of its miss, if that is glaring.
Sample = namedtuple("Sample", ("time", "y", "w", "opened", "harm"))
Harm = namedtuple("Harm", ("time", "squares"))  # of the latest, and of all

_IN_A_ROW = 16
_FEWEST = 6  # samples in which a wild one can be told
_REST = 15  # a trend that only warns follows one sample in 16, to save time
_NO_HARM = Harm(-1, 0)


class Trend:
    """With `settling`, buckets are alike in length, and only a jump or a sharp turn restarts it."""

    def __init__(
        self,
        weights: "Weights",
        window: "int | None" = None,
        robust: bool = False,
        since_change: bool = False,
        settling: bool = False,
    ) -> None:
        self.robust, self.since_change = robust, since_change
        self.buckets = Buckets(weights, window, settling)
        self.quantum = Quantum()
        self.gate: Gate | None = None
        self.held: list[Sample] = []
        self.spike_harm = self.jump_harm = _NO_HARM
        self.restarts = 0
        self._rest = 0 if robust or since_change else _REST
        self._near_zero = weights.near_zero
        self._tested: Mark | None = None  # the latest opening at which a change was sought
        if since_change:
            from .changes import find_change

            self._find_change = find_change

    @property
    def end(self) -> int:
        return self.buckets.end

    def add(self, time: int, y: "float | None", w: float = 1, origin: int = 0) -> None:
        """Let time pass until origin + time, and take y unless it is None."""
        gate = self.gate
        if y is None or w <= self._near_zero:
            return self.buckets.add(time, y, w, origin)
        quantum = self.quantum
        quantum.see(y)
        miss = gate.miss(time, y, w, origin, quantum.size, self._rest) if gate else None
        if miss != 0:
            return self._hold(time, y, w, origin, miss)
        self.buckets.add(time, y, w, origin)
        if self.held:
            spikes, self.held = self.held, []
            self.buckets.spikes += _unlearned(spikes)
            self.spike_harm = self._harmed(self.spike_harm, spikes)
        if self.since_change and self.buckets.openings[-1] is not self._tested:
            self._tested = self.buckets.openings[-1]
            if not self.buckets.by_time:
                self._restart(self._find_change(self.buckets.marks(), quantum.size))

    def add_clipped(self, time: int, origin: int = 0) -> None:
        self.buckets.add(time, None, 1, origin)
        self.buckets.clipped += 1

    def marks(self) -> "Marks":
        """Return the marks as they would be if no more samples came."""
        return self._so_far()[0] if self.robust else self.buckets.marks()

    def snapshot(self, quantum: float = 0) -> "tuple[Any, ...]":
        """Return the arguments of a View. `quantum` is the sensor's step, if that is known."""
        marks, held, spikes = self._so_far()
        start = marks[0].time
        harms = [
            harm.squares if harm.time >= start else 0
            for harm in (self._harmed(spikes, held), self.jump_harm)
        ]
        quantum = max(quantum, self.quantum.size)
        return (
            marks,
            self.buckets.since == start,
            self.restarts,
            _unlearned(held),
            quantum,
        ) + tuple(harms)

    def view(self) -> "View":
        from .view import View

        return View(*self.snapshot())

    def _so_far(self) -> "tuple[Marks, list[Sample], Harm]":
        # MicroPython runs a timer's callback only at a jump, and this line has none.
        gate, held, harm, buckets = self.gate, self.held[:], self.spike_harm, self.buckets
        marks = buckets.marks()
        if not gate:
            _, marks, held, harm = self._screened(marks, held)
        now = marks[-1]
        spikes = now.spikes + _unlearned(held)
        return marks[:-1] + (Mark(now.time, now.clipped, spikes, now.sums),), held, harm

    def _hold(self, time: int, y: float, w: float, origin: int, miss: "float | None") -> None:
        buckets, gate = self.buckets, self.gate
        waits = gate and self.robust
        buckets.add(time, None if waits else y, w, origin)
        opened = None if waits else buckets.openings[-1].sums.n
        harm = self._glare(gate, miss) if gate and miss else 0
        self.held.append(Sample(origin + time, real(y, "y"), w, opened, harm))
        held = self.held
        if not gate:
            if len(held) >= FIRST_SEED:
                marks = buckets.marks()
                gate, kept, held, harm = self._screened(marks, held[-FIRST_SEED:])
                if kept is not marks:
                    buckets = buckets.rebuilt(kept)
                self.held, self.gate, self.buckets, self.spike_harm = held, gate, buckets, harm
        elif len(held) >= _IN_A_ROW or (
            buckets.window
            and len(held) >= _FEWEST
            and 2 * (held[-1].time - held[0].time) >= buckets.window
        ):
            self._follow_move(held[-_IN_A_ROW:], origin)

    def _screened(
        self, marks: "Marks", samples: "list[Sample]"
    ) -> "tuple[Gate | None, Marks, list[Sample], Harm]":
        """Judge the first samples. Return a gate, the marks, those still to hold, and the harm."""
        if len(samples) < _FEWEST:
            return None, marks, [], self.spike_harm
        gate, misses = seeded(samples, self.quantum.size)
        wild = [pair for pair in zip(samples, misses) if pair[1]]
        last = 0  # the wild ones at the end may be the start of a step
        while misses[-1 - last]:
            last += 1
        held = [
            Sample(*one[:3], None if self.robust else one.opened, self._glare(gate, miss))
            for one, miss in wild
        ]
        spikes, held = held[: len(held) - last], held[len(held) - last :]
        if self.robust and wild:
            marks = self._without(marks, [one for one, _ in wild], len(spikes))
        return gate, marks, held, self._harmed(self.spike_harm, [s for s in spikes if s.harm])

    def _follow_move(self, held: "list[Sample]", origin: int) -> None:
        gate, misses = seeded(held, self.quantum.size)
        buckets, before = self.buckets, 0
        if not self._rest:
            # Learn them again in a bucket of their own, in a copy that an error can leave behind.
            marks, start = self._without(buckets.marks(), held, 0), held[0].time
            now = marks[-1]
            marks = tuple(mark for mark in marks[:-1] if mark.time < start)
            before = marks and len(marks) >= 6 and now.sums.n - marks[0].sums.n >= FIRST_SEED
            now = Mark(start, *now[1:])
            buckets = buckets.rebuilt(marks + (now, now))
            for sample, miss in zip(held, misses):
                dropped = self.robust and miss > 0
                buckets.add(sample.time - origin, None if dropped else sample.y, sample.w, origin)
                buckets.spikes += dropped
        self.held, self.gate, self.buckets = [], gate, buckets
        if not self.since_change:
            self.jump_harm = self._harmed(self.jump_harm, [Sample(*held[0][:3], 0, held[0].harm)])
        elif before:
            self._restart(self._find_change(buckets.marks(), self.quantum.size, 0))
        else:  # too little came before to test against
            self._restart(sum(mark.time < start for mark in buckets.openings))

    def _restart(self, index: int) -> None:
        if 0 < index < len(self.buckets.openings):
            self.buckets.restart(index)
            self.restarts += 1

    def _without(self, marks: "Marks", samples: "list[Sample]", spikes: int) -> "Marks":
        """Take those of the samples that are learned out of the marks, and count more spikes."""
        learned = [sample for sample in samples if sample.opened is not None]
        gone, result = empty(3), []
        for mark in marks:
            while learned and learned[0].opened < mark.sums.n:
                time, y, w = learned.pop(0)[:3]
                gone = self.buckets.weights.added(gone, [(time, 0), split(y, "y")], (time, y, w))
            sums = merged(mark.sums, gone, -1) if gone.n else mark.sums
            result.append(Mark(mark.time, mark.clipped, mark.spikes + min(gone.n, spikes), sums))
        return tuple(result)

    def _glare(self, gate: Gate, miss: float) -> float:
        return min(miss * miss, 1e30) if miss > 2 * gate.limit(self.quantum.size) else 0

    def _harmed(self, harm: Harm, samples: "list[Sample]") -> Harm:
        """Add the harm of a run of learned samples, if it began at a stroke and did not creep."""
        if not (samples and samples[0].harm and samples[0].opened is not None):
            return harm
        earlier = harm.squares if harm.time >= self.buckets.openings[0].time else 0
        return Harm(samples[-1].time, earlier + sum(sample.harm for sample in samples))


def _unlearned(samples: "list[Sample]") -> int:
    return sum(sample.opened is None for sample in samples) if samples else 0
