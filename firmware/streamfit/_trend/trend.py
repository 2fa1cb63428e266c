"""One sample's way: past the faults and the gate, into the marks and the forecast.

A wild sample is held. If the next good one comes soon, the held ones were spikes. If 16 are held in
a row, the signal has moved: they are learned after all, and the gate starts again from them. The
first 32 samples are learned and held too, until there are enough to say which were wild.

Without `robust` the marks learn every sample at once. The forecast and the alarms still wait.
"""

from math import sqrt

from .._exact.numbers import real
from .changes import Changes
from .faults import RESTED, Latest, Pulses
from .forecast import Forecaster
from .gate import FIRST_SEED, Gate, Quantum, Sample, seeded
from .ladder import DAY_MS
from .marks import Buckets, Mark, first_mean, without

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._exact.sums import Weights
    from .marks import Marks

ERROR_VALUE = "error value"
_IN_A_ROW = 16
MOVED = 8  # wild samples in a row, from which they stand for the present level
FEWEST = 5  # samples in which a wild one can be told


class Trend:
    """With `settling`, buckets are alike in length, and only a jump or a peak restarts them.

    `first` is the level at which the trend began. `error_run` counts error values in a row, and
    `stuck_at` is one that lasts, or a frozen reading. `moves` counts the times that the signal has
    left the gate behind. `since_outage` counts the samples since a long gap, up to MOVED. `spiked`
    is when the marks last learned a glaring spike.
    """

    def __init__(
        self,
        weights: "Weights",
        window: "int | None" = None,
        robust: bool = True,
        since_change: bool = True,
        settling: bool = False,
        new_forecaster: "Callable[[], Forecaster]" = Forecaster,
    ) -> None:
        self._new_forecaster = new_forecaster
        self.robust, self.since_change, self.settling = robust, since_change, settling
        self.buckets, self.changes = Buckets(weights, window, settling), Changes()
        self.latest, self.quantum, self.pulses = Latest(), Quantum(), Pulses()
        self.forecaster = self._new_forecaster()
        self.gate: Gate | None = None
        self.held: list[Sample] = []
        self.first: Any = None
        self.origin = self.error_run = self.moves = 0
        self.errors_recur = False
        self.stuck_at: float | None = None
        self.since_outage, self.spiked = MOVED, -1
        self._near_zero = weights.near_zero
        self._calm: Gate | None = None  # the gate, while nothing is in doubt
        self.tested: Mark | None = None  # the latest opening at which a change was sought
        self.had_rhythm = False

    @property
    def end(self) -> int:
        return self.buckets.end

    @property
    def restarts(self) -> int:
        return self.changes.count

    def move_origin(self, origin: int) -> None:
        """Count the times of later samples from here."""
        self.buckets.move_origin(origin)
        if self.gate:
            self.gate.move_origin(origin)
        self.origin = origin

    def add(self, time: int, y: "float | None", w: float = 1) -> int:
        """Let time pass until origin + time, and take y unless it is None.

        If y is an error value, return how many samples have now turned out to be that. Else 0.
        """
        gate = self._calm
        if gate and w == 1 and y is not None and gate.passes(time, y):
            latest = self.latest
            if latest.repeats and y != latest.last:
                self._leave_rest(y)
            latest.add(y)
            self.buckets.add(time, y)
            self.forecaster.gather(self.origin + time, y)
            self.pulses.seen += 1
            return 0
        return self._judge(time, y, w)

    def _judge(self, time: int, y: "float | None", w: float) -> int:
        self._calm = None
        if y is None or w <= self._near_zero:
            self.buckets.add(time, y, w)
            return 0
        latest = self.latest
        if latest.errors:
            if y in latest.errors and latest.is_known_error(y, self.error_run):
                self.buckets.add(time, None)
                return self._count_errors(y, 1)
            latest.count_lulls(self.error_run)
        last = latest.last
        if self.error_run or self.stuck_at is not None:
            self.errors_recur |= self.error_run > 0
            self.error_run, self.stuck_at = 0, None
        if y != last:
            if latest.repeats:
                self._leave_rest(y)
            elif self.quantum.stair:  # it did not stay there
                self.quantum.stair = 0
        latest.add(y)
        if latest.frozen:
            self.stuck_at = y
            if self.robust:
                self.buckets.add(time, None)
                return 0
        gate = self.gate
        if self.held or self.since_outage < MOVED or gate and time - gate.time > 2 * gate.age:
            gate = self._note_gap(self.origin + time)
        self.pulses.seen += 1
        miss = gate.miss(time, y, w) if gate else None
        if miss != 0:
            return self._hold(time, real(y, "y"), w, miss, last)
        if self.held:
            self._release()
        self.buckets.add(time, y, w)
        self.forecaster.add(self.origin + time, y, w)
        if self.buckets.openings[-1] is not self.tested:
            return self._review(y)
        if not (latest.repeats or latest.errors or self.since_outage < MOVED):
            self._calm = self.gate
        return 0

    def add_clipped(self, time: int) -> None:
        self.buckets.add(time, None)
        self.buckets.clipped += 1

    def marks(self) -> "Marks":
        """Return the marks as they would be if no more samples came."""
        return self.so_far()[0]

    def fault(self) -> "str | None":
        """Return why the latest readings say nothing of the signal, or None."""
        if self.error_run >= MOVED:
            return ERROR_VALUE
        return "unchanging" if self.latest.frozen else None

    def tuned(self, gate: Gate) -> Gate:
        """Return a new or restored gate, set to this trend's origin."""
        gate.move_origin(self.origin)
        gate.floor = self.floor()
        return gate

    def floor(self) -> float:
        return max(0.45 * self.quantum.size, self.changes.swing / 4)

    def rhythm(self) -> "tuple[float, int]":
        """Return how far the signal swings to and fro, and in how many ms."""
        daily = self.gate and self.forecaster.daily_swing(self.gate.height)
        return max((daily or 0, DAY_MS), (self.changes.swing, self.changes.cycle_ms))

    def slack(self) -> float:
        """Return the size of a step, over the whole trend, that is no change."""
        swing, cycle_ms = self.rhythm()
        if not (swing and self.gate):
            return self.quantum.size
        # Two lines can gain no more from a rhythm than a few of its cycles hold. And as no two
        # days are alike, the rate has to change by a good part of itself.
        span = self.end - self.buckets.openings[0].time
        rise = 0 if self.first is None else abs(self.gate.height - self.first)
        return max(self.quantum.size, swing * sqrt(min(4 * cycle_ms / (span or 1), 2)), rise / 20)

    def so_far(self) -> "tuple[Marks, Gate | None, list[Sample]]":
        # MicroPython runs a timer's callback only at a jump, and this line has none.
        gate, held, buckets = self.gate, self.held[:], self.buckets
        marks = buckets.marks()
        if not gate:
            gate, marks, held, _ = self._screened(marks, held)
        time, clipped, spikes, sums = marks[-1]
        return marks[:-1] + (Mark(time, clipped, spikes + _unlearned(held), sums),), gate, held

    def _leave_rest(self, y: float) -> None:
        latest, quantum = self.latest, self.quantum
        known = quantum.size
        quantum.see(y - latest.last, y, latest.repeats >= RESTED - 1 and not latest.frozen)  # type: ignore[operator]
        self.forecaster.readings.quantum = quantum.size
        if self.gate:
            self.gate.floor = self.floor()
        if quantum.size == abs(quantum.stair) != known and self.forecaster.jumped:
            # The last change was only the first step of a coarse gauge.
            self.changes.take_back(
                self.buckets, self.changes.earlier[-1].time if self.changes.earlier else 0
            )

    def _note_gap(self, time: int) -> "Gate | None":
        """See whether a sample at this time ends an outage. Return the gate that is to judge it."""
        gate, held = self.gate, self.held
        if gate:  # its line's age is about nine waits
            last, long = held[-1].time if held else gate.origin + gate.time, 2 * gate.age
        else:
            last = held[-1].time if len(held) >= FEWEST else time
            long = 18 * (last - held[0].time) / len(held) if held else 0
        if time - last <= long:
            self.since_outage = min(self.since_outage + 1, MOVED)
        else:
            self.since_outage = 1
            if gate and self.settling:  # a line cannot follow a curve across a gap
                self.held, self.gate = [], None
        return self.gate

    def _review(self, y: float) -> int:
        """Look for what no one sample shows, now that y has opened a bucket."""
        self.tested = self.buckets.openings[-1]
        if self.since_change:
            self._seek_change()
        readings = self.latest.readings()  # the gate takes error values for noise, if they are many
        return self._seek_error((min(readings), max(readings)), y)

    def _seek_change(self) -> None:
        buckets, changes = self.buckets, self.changes
        has_rhythm, start, swing = bool(self.forecaster.day.shape), buckets.since, changes.swing
        if has_rhythm and not self.had_rhythm and not self.settling:
            changes.take_back(buckets, self.forecaster.stepped)
        self.had_rhythm = has_rhythm
        changes.at_bucket(buckets, self.slack())
        self._note_change(start, swing)

    def _note_change(self, start: "int | None", swing: float) -> None:
        """Catch up with the changes, given the trend's start and the cycle's swing before them."""
        if self.buckets.since != start:
            self.first = first_mean(self.buckets.marks())
        cycle_ms = self.changes.cycle_ms if self.changes.swing and not swing else 0
        if self.forecaster.steps > 2 and self.end - self.forecaster.stepped < cycle_ms:
            self.forecaster = self._new_forecaster()  # it has taken parts of the cycle for steps
        self.gate.floor = self.floor()  # type: ignore[union-attr]

    def _hold(self, time: int, y: float, w: float, miss: "float | None", last: "Any") -> int:
        buckets, gate, held = self.buckets, self.gate, self.held
        glaring = bool(gate and miss and gate.is_glaring(miss))
        waits = gate and self.robust and not self.pulses.keeps(y - gate.height)
        buckets.add(time, None if waits else y, w)
        opened = None if waits else buckets.openings[-1].sums.n
        held.append(Sample(self.origin + time, y, w, opened, glaring))
        errors = self._seek_error((y, last), y) if glaring or not gate else 0
        if errors:
            return errors
        # A short window would be empty before 16 had been held.
        overdue = buckets.window and 2 * (held[-1].time - held[0].time) >= buckets.window
        if not gate and self.since_change and buckets.since is None and _has_jumped(held):
            self._start_over(held[-MOVED - 1 :])
        elif not gate and len(held) >= FIRST_SEED:
            self._begin(held[-FIRST_SEED:])
        elif gate and len(held) >= (FEWEST + 1 if overdue else _IN_A_ROW):
            self._follow_move(held[-_IN_A_ROW:], gate)
        return 0

    def _seek_error(self, suspects: "tuple[Any, Any]", y: float) -> int:
        """Return how many samples turn out to be an error value. y is the latest."""
        for value in suspects if self.robust else ():
            if value is not None and self.latest.find_error(value, self.quantum.size):
                return self._drop_error(value, y)
        return 0

    def _drop_error(self, value: float, y: float) -> int:
        """Take out what was held or learned of a value that has turned out to be an error's."""
        held, gate, buckets = self.held, self.gate, self.buckets
        errors = [sample for sample in held if sample.y == value]
        held = [sample for sample in held if sample.y != value]
        off = value - gate.height if gate else 0
        near = abs(off) < self.latest.errors[value] / 2
        if gate and (near or self.pulses.keeps(off) or not gate.is_glaring(abs(off))):
            # It has passed for the signal so far, or for a part of that.
            self._start_over(held)
            self.forecaster = self._new_forecaster()
        else:
            held = [_moved_back(sample, errors) for sample in held]
            buckets = buckets.rebuilt(without(buckets.marks(), buckets.weights, errors, 0))
            self.held, self.buckets = held, buckets
        self.pulses, self.quantum.smallest = Pulses(), 0
        if y == value:
            self._count_errors(y, 1 if held else len(errors) or 1)
        self.errors_recur = bool(held) or not errors
        return len(errors) or 1

    def _count_errors(self, value: float, count: int) -> int:
        self.error_run += count
        # Error values that come and go will often come eight in a row by chance.
        if self.error_run >= (FIRST_SEED if self.errors_recur else MOVED):
            self.stuck_at = value
        return count

    def _start_over(self, samples: "list[Sample]") -> None:
        """Forget what came before these samples, and take them for the first."""
        if not samples:
            self._start_now()
            self.held, self.gate = [], None
            return
        buckets = self.buckets.relearned(samples, [False] * len(samples))
        self.changes.start_at(buckets, samples[0].time)
        held, before = [], buckets.openings[0].sums.n
        for i, (time, y, w, _, _) in enumerate(samples):
            opened = max([mark.sums.n for mark in buckets.openings if mark.sums.n <= before + i])
            held.append(Sample(time, y, w, opened, False))
        self.held, self.gate, self.buckets, self.first = held, None, buckets, None

    def _release(self) -> None:
        run, self.held = self.held, []
        wandering = is_wandering(run)
        for sample in run:
            if not wandering and sample.opened is None:
                self.buckets.spikes += 1
            elif sample.opened is None:
                self.buckets.add(sample.time - self.origin, sample.y, sample.w)
            if wandering or self.pulses.keeps(sample.y - self.gate.height):  # type: ignore[union-attr]
                self.forecaster.add(sample.time, sample.y, sample.w)
            elif sample.glaring and sample.opened is not None:
                self.spiked = sample.time
        if not wandering:
            self._count_pulses(run, self.gate)  # type: ignore[arg-type]

    def _count_pulses(self, spikes: "list[Sample]", gate: Gate) -> None:
        pulses = self.pulses
        kept = pulses.kept
        for sample in spikes:
            if sample.glaring:
                pulses.add(sample.y - gate.at(sample.time))
        if pulses.kept and not kept:  # all that was learned so far lacks them
            self.forecaster = self._new_forecaster()
            if self.robust and self.since_change:
                self._start_now()

    def _start_now(self) -> None:
        buckets = self.buckets
        now = buckets.marks()[-1]
        buckets.restart((now,), now.time)
        self.changes.start_at(buckets, now.time)
        self.first = None

    def _begin(self, samples: "list[Sample]") -> None:
        buckets = self.buckets
        marks = buckets.marks()
        gate, kept, held, spikes = self._screened(marks, samples)
        if kept is not marks:
            buckets = buckets.rebuilt(kept)
        self.held, self.gate, self.buckets = held, gate, buckets
        wild = [sample.time for sample in spikes + held]
        good = [sample for sample in samples if sample.time not in wild]
        fast = samples[-1].time - samples[0].time < 4000
        for i, (time, y, w, _, _) in enumerate(good):
            if fast and w == 1 and (len(good) - 1 - i) % 4:
                self.forecaster.gather(time, y)
            else:
                self.forecaster.add(time, y, w)
        if self.first is None:
            self.first = first_mean(kept)
        if not self.robust and any([sample.glaring for sample in spikes]):
            self.spiked = spikes[-1].time
        self._count_pulses(spikes, gate)  # type: ignore[arg-type]

    def _screened(
        self, marks: "Marks", samples: "list[Sample]"
    ) -> "tuple[Gate | None, Marks, list[Sample], list[Sample]]":
        """Judge the first samples. Return a gate, the marks, those to hold, and the spikes."""
        if len(samples) <= FEWEST:
            return None, marks, [], []
        gate, misses = seeded(samples, self.floor())
        gate = self.tuned(gate)
        if self.settling:  # a curve leaves its chord at both ends
            for end, inwards in (0, 1), (-1, -1):
                while misses[end] and misses[end + inwards]:
                    misses[end], end = 0, end + inwards
                misses[end] *= end in (0, -1)
        spikes, run = [], []  # type: list[Sample], list[Sample]
        for sample, miss in zip(samples, misses):
            if miss:
                run.append(Sample(*sample[:4], gate.is_glaring(miss)))
            elif run:
                spikes, run = spikes if is_wandering(run) else spikes + run, []
        # A run that reaches the end may be the start of a step, so it is still held.
        if self.robust and (spikes or run):
            marks = without(marks, self.buckets.weights, spikes + run, len(spikes))
            run = [Sample(*sample[:3], None, sample.glaring) for sample in run]
        return gate, marks, run, spikes

    def _follow_move(self, held: "list[Sample]", old: Gate) -> None:
        gate, misses = seeded(held, self.floor())
        buckets, first = self.buckets, held[0]
        wild = [
            miss > 0 and not self.pulses.keeps(sample.y - gate.height)
            for sample, miss in zip(held, misses)
        ]
        buckets = buckets.relearned(held, wild if self.robust else [False] * len(held))
        self.held, self.gate, self.buckets = [], self.tuned(gate), buckets
        self.moves += 1
        before, after = old.at(first.time), gate.at(first.time)
        pace = (held[-1].time - first.time) / len(held)
        # Noise that lingers can get as far as a step does, but it creeps there.
        sudden = max([abs(sample.y - before) for sample in held[:2]]) > 8 * old.least_scale()
        if sudden and abs(after - before) > max(
            6 * old.least_scale(), 6 * gate.scale, 4 * abs(gate.slope) * pace
        ):
            self.forecaster.jump(first.time, before, after)
        for sample, is_spike in zip(held, wild):
            if not is_spike:
                self.forecaster.add(sample.time, sample.y, sample.w)
        if self.since_change:
            start, swing = buckets.since, self.changes.swing
            self.changes.at_move(buckets, self.slack(), first, gate.scale)
            self._note_change(start, swing)


def _moved_back(sample: Sample, gone: "list[Sample]") -> Sample:
    """Return a learned sample as it is once these others have left the marks."""
    if sample.opened is None:
        return sample
    earlier = sum([other.opened is not None and other.opened < sample.opened for other in gone])
    return Sample(sample.time, sample.y, sample.w, sample.opened - earlier, sample.glaring)


def _has_jumped(samples: "list[Sample]") -> bool:
    """Whether the first samples took one great step, and have now stayed there for a while."""
    if len(samples) < MOVED + 4:
        return False
    at = len(samples) - MOVED - 1
    before, after = samples[at - 1].y, samples[at].y
    if abs(after - samples[0].y) < abs(after - before) / 2:  # back where it began, as in a cycle
        return False
    limit, moves = _pace(samples, at) / 8, False
    for i in range(1, len(samples)):
        pace = _pace(samples, i) if i != at else 0
        if pace >= limit:
            return False
        moves = moves or pace > 0
    return moves  # with no noise at all, it may be a coarse sensor's step


def _pace(samples: "list[Sample]", i: int) -> float:
    a, b = samples[i - 1], samples[i]
    return abs(b.y - a.y) / (b.time - a.time or 1)


def is_wandering(run: "list[Sample]") -> bool:
    """Several in a row that crept off the line are correlated noise or a real swing."""
    return len(run) > 2 and not (run[0].glaring or run[1].glaring)


def _unlearned(samples: "list[Sample]") -> int:
    return sum([sample.opened is None for sample in samples])
