"""All that is believed about a signal at one moment: its level, its rate, and where it is heading.

The status, `when`, the alarms, the history and the command all ask an Estimate. Seconds count
from the last sample.
"""

from collections import namedtuple
from math import exp, sqrt

from .._exact.numbers import real
from .._exact.sums import Sums
from .changes import has_changed
from .day import Shape
from .forecast import Knot, with_new_rate
from .ladder import DAY_MS, LARGEST, hypot
from .line import Line
from .marks import Mark, first_mean
from .path import Caution, Path
from .trend import FEWEST, MOVED, is_wandering

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .path import Band
    from .trend import Trend

    Crossing = tuple[float, float | None] | None

DAY_S = 86_400
# Plain values, which a board can also send to a laptop. known_of() says what each one is.
Known = namedtuple(
    "Known",
    (
        "marks", "since", "restarts_itself", "first", "present", "held", "moved", "latest_is_wild",
        "fault", "error_values", "near_pulses", "quantum", "jitter", "swing", "cycle_ms", "slack",
        "run_ms", "may_be_straight", "scored", "knots", "offset", "shape", "daily_swing", "battery",
    ),
)  # fmt: skip
# As a line's Doubt, but `half` is None if there is no interval. `changed` is for is_changed().
Verdict = namedtuple("Verdict", ("half", "drift", "between", "curved", "changed"))
# What an alarm goes by: a `path` or None, what may `convert` a limit to that path's unit, and
# whether the path `confirms` a crossing or can only rule one out.
Course = namedtuple("Course", ("path", "convert", "confirms"))

_YOUNG = 24  # samples
SCORED = Caution(1, 0.25)


class Estimate:
    """Each answer is worked out when it is first needed."""

    charge: "float | None" = None  # a battery's, in percent
    wrong_battery = False  # the readings cannot be that battery's volts
    _verdict: "Any" = None
    _choice: "Any" = None

    def __init__(self, known: Known) -> None:
        self._known = known
        self.marks = marks = tuple([Mark(t, c, s, Sums(*sums)) for t, c, s, sums in known.marks])
        first, last, since = marks[0], marks[-1], known.since
        self.line = Line(marks)
        self.start, self.end, self.n = first.time, last.time, self.line.sums.n
        self.clipped, self.spikes = last.clipped - first.clipped, last.spikes - first.spikes
        self.since_change = since is not None and since >= self.start
        self.present = known.present  # the level of the latest readings, less their spikes
        if self.present is None and self.line.exists:  # the first release saved no reading
            self.present = self.line.level()
        self.latest_is_wild = known.latest_is_wild
        self.fault = known.fault  # why they say nothing of the signal, or None
        self.error_values, self.near_pulses = known.error_values, known.near_pulses
        self.daily_swing, self.run_s = known.daily_swing, known.run_ms / 1000

    def slope(self) -> float:
        return self.line.slope()

    def level(self, after_ms: int = 0) -> float:
        """Return the trend's own height, this long after the last sample or before it."""
        return self.line.level(after_ms)

    def slope_half(self) -> "float | None":
        """Return the half-width of the slope's 95% interval, if it has one."""
        half, drift, _, curved, changed = self._judged()
        return None if half is None or curved or changed or self.fault else half + drift

    def is_curved(self) -> bool:
        return self._judged().curved

    def is_changed(self) -> bool:
        """Whether a step or a turn, at which the trend has yet to restart, bends the slope."""
        return self._judged().changed

    def path(self) -> "Any":
        """Return the forecast's Path, or None while it cannot tell."""
        return None if self.fault else self._chosen()[0]

    def course(self) -> "Course":
        return Course(self.path(), None, True)

    def forecast(self, seconds: float) -> "Band | None":
        path = self.path()
        return path and path.at(seconds)

    def when(self, y: float, after: float) -> "float | None":
        """Return how long after `after` seconds the forecast reaches y, if it does."""
        y = real(y, "y")
        self.line.need_line()
        return self._when(y, after)

    def when_interval(self, y: float, after: float) -> "Crossing":
        """Return the soonest and the latest of when(), or (0, 0) if the readings have crossed y."""
        y = real(y, "y")
        if not self.line.exists or self.fault:
            return None
        seconds, path = self._when(y, after), self.path()
        if seconds is None:
            first = self._known.first
            return (0, 0) if min(first, self.present) <= y <= max(first, self.present) else None
        if not path:
            return None
        side = self._side(y)
        soonest, latest = path.reaches(y, side, 1, after), path.reaches(y, side, -1, after)
        soonest = seconds if soonest is None else min(soonest - after, seconds)
        # A forecast that has passed y, with no reading to bear it out, is no crossing.
        return soonest, latest and max(latest - after, seconds) or None

    def _when(self, y: float, after: float) -> "float | None":
        if self.fault:
            return None
        (path, exact), side = self._chosen(), self._side(y)
        if exact:
            seconds = self.line.seconds_to(y, round(1000 * after))
            return max(seconds, 0.0) if seconds is not None and side * self.slope() > 0 else None
        seconds = path.reaches(y, side, 0, after)
        return None if seconds is None else seconds - after

    def _side(self, y: float) -> int:
        """Return 1 if y is above the readings, and -1 if it is below."""
        if y == self.present:
            return -1 if self.slope() > 0 else 1
        return 1 if y > self.present else -1

    def _chosen(self) -> "tuple[Any, bool]":
        """Return the path or None, and whether it is the exact line's."""
        self._choice = self._choice or self._choose()
        return self._choice

    def _choose(self) -> "tuple[Any, bool]":
        known = self._known
        if not known.knots or self._is_straight():
            return self._line_path(), True
        path = self._path_through(known.knots, known.offset, known.quantum, self.present)
        return path, False

    def _path_through(self, knots: "Any", base: float, quantum: float, present: float) -> Path:
        known = self._known
        shape = known.shape and Shape(known.shape)
        caution = SCORED if known.scored else _line_caution(self.n)
        floor = 1.2 * quantum  # rounding to a coarse sensor's step is a doubt that no score shows
        if known.moved:  # samples that are still held have left the forecast behind
            shift = present - Path(knots, base, caution, shape, self.end).at(0)[0]
            floor, base = floor + abs(shift), base + shift
        if self.since_change and not shape:
            knots = self._not_turning_back(knots)
        knots = [(t, v, hypot(a, floor), hypot(b, floor)) for t, v, a, b in knots]
        return Path(knots, base, caution, shape, self.end)

    def _not_turning_back(self, knots: "Any") -> "Any":
        """Beyond what was scored, the forecast follows long lines. After a turn they are out of
        date, so there it stays level rather than go against the trend.
        """
        slope = self.slope() if self.line.exists else 0
        if slope * (knots[-1][1] - knots[-2][1]) >= 0 or (self.slope_half() or 0) > abs(slope):
            return knots
        kept = knots[:1]
        for ahead, value, below, above in knots[1:]:
            back = value - kept[-1][1]
            if back * slope < 0 and 7 * ahead > self.run_s:
                value, below, above = kept[-1][1], max(below - back, 0), max(above + back, 0)
            kept.append((ahead, value, max(below, kept[-1][2]), max(above, kept[-1][3])))
        return kept

    def _is_straight(self) -> bool:
        """On a straight line the exact fit is about twice as good as any blend of guesses."""
        known, span = self._known, self.end - self.start
        if not known.may_be_straight or 2 * span < known.run_ms or self.n <= _YOUNG:
            return False
        half, _, between, curved, changed = self._judged()
        level = between < max(0.3, 25 / self.n) or known.swing  # but for a steady cycle
        return half is not None and bool(level) and not (curved or changed)

    def _line_path(self) -> "Path | None":
        if not self.line.exists or self.slope_half() is None:
            return None
        verdict, known = self._judged(), self._known
        slope, age, span = self.slope(), self.line.age(), (self.end - self.start) / 1000
        # The level wanders about the line from bucket to bucket, and in any cycle within them.
        scatter = self.line.scatter()
        jitter = min(known.jitter / (scatter or 1), 1)
        wander = 2 * scatter * sqrt(max(verdict.between, 1 - jitter * jitter))
        if verdict.between * self.n > 24 and known.scored:  # twice what white noise gives
            wander = max(wander, Knot(*known.knots[1]).below)
        knots = []
        for ahead in 0, span, 8 * span:
            doubt = hypot(verdict.half * hypot(age + ahead, span / sqrt(12)), wander)
            knots.append((ahead, slope * ahead, doubt, doubt))
        return Path(knots, self.level(), _line_caution(self.n))

    def _daily_doubt(self) -> float:
        """Return the width of the scored band a day ahead."""
        _, low, high = Path(self._known.knots, 0, SCORED).at(DAY_S)
        return high - low

    def _jumped(self) -> bool:
        """Whether a jump has come, and the line has not yet started clear of it."""
        held, since, line = self._known.held, self._known.since, self.line
        if held is not None and abs(held - line.level()) > 2.5 * line.scatter():
            return True
        return since is not None and since > self.start

    def _judged(self) -> Verdict:
        self._verdict = self._verdict or self._judge()
        return self._verdict

    def _judge(self) -> Verdict:
        known, line = self._known, self.line
        if not line.exists:
            return Verdict(None, 0, 0, False, False)
        doubt, quantum, restarts = line.doubt(), known.quantum, known.restarts_itself
        bent = has_changed(self.marks, known.slack)
        changed = restarts and (bent or self._jumped())
        if not doubt or (line.unmoved and not quantum):
            return Verdict(None, 0, 0, False, changed)
        half, drift, between, curved = doubt
        scatter, span = line.scatter(), (self.end - self.start or 1) / 1000
        if bent and not restarts:
            drift = max(drift, abs(line.slope()))  # all of this slope may be a step's
        if quantum:
            # Rounding can tilt a line by 1.5 steps over the run. Noise beyond a step dithers that.
            dither = min(scatter / quantum, 2) ** 2 - 0.25
            half = max(half, 1.6 * quantum * exp(-20 * max(dither, 0)) / span)
        straying = scatter * sqrt(between)  # of the buckets' means, from the line
        if known.swing:
            half, drift = self._allow_for_rhythm(half, drift, straying, span)
        curved = curved and straying >= max(quantum, known.swing) / 2
        return Verdict(half, drift, between, curved, changed)

    def _allow_for_rhythm(
        self, half: float, drift: float, straying: float, span: float
    ) -> "tuple[float, float]":
        """A rhythm is no drift. But it tilts a line, until the run holds many of its cycles."""
        swing, cycle_ms = self._known.swing, self._known.cycle_ms
        cycles = 1000 * span / cycle_ms
        explained = min(swing / sqrt(8 + cycles * cycles / 4.5) / (straying or swing), 1)
        left = sqrt(1 - 0.9 * explained * explained)
        half, drift = max(left * half, swing / span * min(3, 1.2 / cycles)), left * drift
        if self._known.shape and cycle_ms == DAY_MS:
            # What a day's forecast misses by adds up, as in a random walk.
            drift = max(drift, 0.4 * self._daily_doubt() / sqrt(DAY_S * span) - half)
        return half, drift


def _line_caution(n: int) -> Caution:
    """In a short run, noise that lingers can pass for a line."""
    return Caution(min(max(650 / (n or 1), 3), 6.5), min(0.3 + 40 / (n or 1), 2.5))


def known_of(trend: "Trend", quantum: float = 0, fault: "str | None" = None) -> Known:
    """`quantum` is the sensor's step, and `fault` what is wrong with it, if these are known."""
    marks, gate, held = trend.so_far()
    forecaster, latest, quantum = trend.forecaster, trend.latest, max(quantum, trend.quantum.size)
    shape, ladder = forecaster.day.shape, forecaster.ladder
    knots = forecaster.knots() if trend.gate else []
    lines = list(ladder.stretches()) if trend.gate and not (knots and shape) else []
    line_knots, unbroken = forecaster.straight_knots(lines[-1]) if lines else ([], False)
    start, end = marks[0].time if forecaster.start is None else forecaster.start, marks[-1].time
    seldom_turns = end - (trend.changes.earlier[-1:] or marks)[0].time > 0.7 * (end - start)
    if knots and lines and seldom_turns and not (trend.changes.swing or forecaster.table):
        knots = with_new_rate(knots, lines)
    spoilt = trend.spiked >= marks[0].time  # the exact line has spikes in it
    if (spoilt or trend.buckets.window) and unbroken and forecaster.is_white():
        knots = knots if shape or forecaster.table else []  # the ladder's longest stands in for it
    present: Any = gate.at(gate.origin + gate.time) if gate else latest.last
    moved = not trend.pulses.kept and (len(held) >= MOVED or is_wandering(held))
    if moved:
        present = sorted([sample.y for sample in held[-3:]])[1]
    elif trend.pulses.kept:
        for line in forecaster.readings.stretches():
            present = line.level
    swing, cycle_ms = trend.rhythm()
    # A trend that began at a turn, and not at a step, has shown that its rates do not hold.
    unturned = 5 * (end - marks[0].time) >= 4 * (end - max(start, forecaster.stepped))
    steady = (unbroken and unturned) or trend.changes.swing  # a cycle's turns break no line
    lag = (end - ladder.end) / 1000
    return Known(
        marks=[(time, clipped, spikes, tuple(sums)) for time, clipped, spikes, sums in marks],
        since=trend.buckets.since,
        restarts_itself=trend.since_change,
        first=first_mean(marks) if trend.first is None else trend.first,
        present=present,
        held=held[-1].y if len(held) >= FEWEST and not trend.pulses.kept else None,
        moved=moved,
        latest_is_wild=bool(held),
        fault=trend.fault() or ("wraps" if latest.wraps() else fault),
        error_values=list(latest.errors),
        near_pulses=trend.robust and trend.pulses.is_near_line(),
        quantum=quantum,
        jitter=LARGEST if trend.pulses.kept else latest.jitter(),
        swing=swing,
        cycle_ms=cycle_ms,
        slack=max(trend.slack(), quantum),
        run_ms=end - start,
        may_be_straight=bool(steady) and not (shape or spoilt),
        scored=bool(knots),
        knots=[(knot.ahead - lag,) + knot[1:] for knot in knots or line_knots],
        offset=ladder.offset,
        shape=list(shape.heights) if shape and knots else None,
        daily_swing=forecaster.daily_swing(present) if shape else None,
        battery=forecaster.table,
    )
