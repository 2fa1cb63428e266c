"""The ways in which a sensor's readings are not one line with a few spikes.

A value that recurs exactly, far from a signal that does not, is no measurement. Nor is a noisy
reading that stops moving. But what keeps coming back, with noise of its own, is part of the signal.
"""

from math import pi, sqrt

RESTED = 8  # equal readings in a row
_LONG_REST = 32
_KEPT = 64  # readings
_MOST_ERRORS = 4
_FAR = 16  # times the usual move from one reading to the next
_NEAR = 16  # an error value is off by at least a 16th of itself
_FAR_IN_STEPS = 200  # for a coarse sensor that hardly moves
# The shares of the readings from which pulses count as the signal: if alike in size, and if not.
_ALIKE_SHARE, _ANY_SHARE = 0.16, 0.27
_FULL_TURNS = 2 * pi, 256, 360, 1024, 4096, 16384, 65536  # of an angle or an encoder
_PULSE_MEMORY = 512  # samples, for those shares


class Latest:
    """The latest readings, in a ring that is filled up to `count`.

    The last of them came `repeats` more times. If that is too often for their noise, either the
    sensor is `frozen` or the signal is `idle`. They have long rested at `home`, `stays` times.
    `errors` maps each error value to how far it was from the signal. `lulls` counts long runs of
    those, and lapses after `patience` more good readings.
    """

    def __init__(self) -> None:
        self.ring: list[float] = [0] * _KEPT
        self.count = self.repeats = self.stays = self.lulls = self.patience = 0
        self.last: float | None = None
        self.home: float | None = None
        self.errors: dict[float, float] = {}
        self.frozen = self.idle = False

    def add(self, y: float) -> None:
        if y == self.last:
            self.repeats += 1
            if self.repeats in (12, _LONG_REST):
                self._judge_rest(y)
        elif self.repeats:
            self.repeats, self.frozen, self.idle = 0, False, False
        count = self.count
        self.ring[count % _KEPT] = self.last = y
        self.count = count + 1 if count < 2 * _KEPT - 1 else _KEPT

    def readings(self) -> "list[float]":
        """Return them in order, the oldest first."""
        at = self.count % _KEPT
        return (self.ring[at:] + self.ring[:at])[max(_KEPT - self.count, 0) :]

    def keep(self, readings: "list[float]") -> None:
        readings = readings[-_KEPT:]
        self.ring, self.count = readings + [0] * (_KEPT - len(readings)), len(readings)
        self.last = readings[-1] if readings else None

    def jitter(self) -> float:
        """Return the most that noise from one reading to the next can be, as an RMS."""
        return 1.7 * _median([abs(move) for move in _moves(self.readings())] or [0])

    def is_known_error(self, y: float, run: int) -> bool:
        """Take a value from `errors`, after `run` others. It stops being one if the signal has come
        near it, or if it is near 0 and lasts for the third time, as when a load is switched off.
        """
        if 0 <= y < self.errors[y] / 8 and run >= _LONG_REST and self.lulls >= 2:
            self.home, self.stays, self.lulls = y, self.lulls, 0
            del self.errors[y]
        elif self.last is not None and abs(self.last - y) < self.errors[y] / 8:
            del self.errors[y]
        return y in self.errors

    def count_lulls(self, run: int) -> None:
        """Call for a good reading that comes after `run` error values."""
        if run:
            self.lulls, self.patience = self.lulls + 1, 4 * run if run > _LONG_REST else 0
        if self.patience:
            self.patience -= 1
        else:
            self.lulls = 0

    def find_error(self, value: float, quantum: float) -> bool:
        """Whether this value is an error's. If so it is noted, and leaves the readings."""
        if self.ring.count(value) < 3:
            return False
        readings = self.readings()
        rest = [y for y in readings if y != value]
        if len(rest) < 6 or len(readings) - len(rest) < 3:
            return False
        if value == self.home:  # as a flow meter's 0 is, unless the two keep changing places
            swaps = sum([(a == value) != (b == value) for a, b in zip(readings, readings[1:])])
            if swaps < 12 or 4 * len(rest) < len(readings):
                return False
        moves, gap = _moves(rest), min([abs(y - value) for y in rest])
        if _NEAR * gap < abs(value):  # more likely a step of a coarse sensor
            return False
        if 6 * len(moves) >= len(rest) and _turns(moves) > 1:
            # The larger moves may be those of a second error value.
            sizes = sorted([abs(move) for move in moves])
            found = gap > min(_FAR * sizes[len(sizes) // 2], 2 * _FAR * sizes[len(sizes) // 4])
        else:  # error codes are whole numbers
            found = 0 < _FAR_IN_STEPS * quantum < gap and not value % 1
        if found:
            if len(self.errors) == _MOST_ERRORS:
                self.errors.popitem()
            self.errors[value], self.repeats = gap, 0
            self.keep(rest)
        return found

    def wraps(self) -> bool:
        """Whether the readings keep leaving at one end of their range, to come in at the other."""
        readings = self.readings()
        if len(readings) < 16:
            return False
        low, high = min(readings), max(readings)
        span = high - low
        if abs(low) > span:  # what wraps counts from 0, or lies on both sides of it
            return False
        turns = [t for t in _FULL_TURNS if 0 <= t - span < t / 8 and -t / 2 <= low < high <= t]
        rises = sum(map(_rises, readings, readings[1:]))
        if not turns and 0.3 < rises / len(readings) < 0.7:  # as with any noise
            return False
        moves = _moves(readings)
        places = [i for i, move in enumerate(moves) if abs(move) > 0.6 * span]
        steps = [abs(move) for move in moves if abs(move) <= 0.6 * span]
        if len(places) < 2 or len(steps) < 8:
            return False
        if turns and turns[0] - span < 3 * _median(steps) < turns[0] / 8:
            return True  # an angle, astride its seam
        # A counter climbs steadily in between. Wraps that are far apart are changes like any other.
        leaps = [moves[i] for i in places]
        return (
            min(leaps) * max(leaps) > 0
            and places[1] - places[0] <= 32
            and 3 * len(leaps) < len(steps)
            and sum(steps) < 1.3 * abs(sum(moves) - sum(leaps))
            and 0.25 < (_median(readings) - low) / span < 0.75
        )

    def _judge_rest(self, y: float) -> None:
        stays, before = self.stays if y == self.home else 0, self.readings()[: -self.repeats]
        if not (self.frozen or self.idle) and _cannot_rest(before, self.repeats):
            # It may have come down to nothing by its usual moves, as light does at dusk.
            faded = y == 0 <= min(before) and before[-1] < 2 * max(map(abs, _moves(before)))
            self.idle = faded or stays > 1
            self.frozen = not self.idle
        if self.repeats == _LONG_REST:
            self.home, self.stays = y, stays + 1


class Pulses:
    """Of `seen` samples, `wild` were glaring. They missed by `size`, give or take `scatter`."""

    def __init__(
        self, seen: int = 0, wild: int = 0, size: float = 0, scatter: float = 0, kept: int = 0
    ) -> None:
        self.seen, self.wild, self.size, self.scatter, self.kept = seen, wild, size, scatter, kept

    def add(self, miss: float) -> None:
        while self.seen > _PULSE_MEMORY:
            self.seen, self.wild = self.seen // 2, self.wild // 2
        if self.wild > 8 and abs(miss) > 4 * (abs(self.size) + self.scatter):
            return  # a spike among the pulses
        self.wild += 1
        share, off = 1 / min(self.wild, 32), miss - self.size
        self.size += share * off
        self.scatter += share * (abs(off) * (self.wild > 1) - self.scatter)
        # To be kept they must be surely over the line, and then they stay until they are under it.
        self.kept = int(self._excess() > (0 if self.kept else sqrt(self.seen)))

    def keeps(self, miss: float) -> bool:
        return bool(self.kept) and abs(miss) < 4 * (abs(self.size) + self.scatter)

    def is_near_line(self) -> bool:
        return not self.kept and self._excess() > 0

    def _excess(self) -> float:
        if self.wild > 7 and self.scatter < 0.15 * abs(self.size):
            return self.wild - _ALIKE_SHARE * self.seen
        return self.wild - _ANY_SHARE * max(self.seen, 64)


def _cannot_rest(readings: "list[float]", repeats: int) -> bool:
    """Whether, for a signal as noisy as this, so many repeats are one in a million."""
    moves = _moves(readings)
    rests = len(readings) - len(moves)
    if len(readings) < 16 or len(set(readings)) < 4 or (rests / len(readings)) ** repeats >= 1e-6:
        return False
    # Noise turns back, unless a slope outruns it. A counter only rises, and may well rest.
    if 16 * rests >= len(readings):
        return 4 * _turns(moves) >= len(moves)
    bends = [bend for bend in _moves(moves) if abs(bend) > 1e-6 * abs(readings[-1])]
    sizes = sorted(map(abs, bends))
    uneven = 3 * _turns(bends) > len(moves) and sizes[-1] > 3.5 * sizes[0]  # beyond its rounding
    return _turns(moves) >= 4 or (uneven and sum(moves) < 0)


def _rises(before: float, after: float) -> bool:
    return after > before


def _moves(readings: "list[float]") -> "list[float]":
    """Return those that are more than a board's rounding."""
    return [b - a for a, b in zip(readings, readings[1:]) if abs(b - a) > 5e-8 * abs(a)]


def _turns(moves: "list[float]") -> int:
    return sum([(a > 0) != (b > 0) for a, b in zip(moves, moves[1:])])


def _median(values: "list[float]") -> float:
    return sorted(values)[len(values) // 2]
