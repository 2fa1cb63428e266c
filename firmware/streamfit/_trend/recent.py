"""Lines through the last 15 samples, the last 64, the last 256, and so on, in constant memory.

One line over a long run is precise, but slow to notice anything new. So keep a ladder of them.
The shortest is through the latest samples, less their spikes. Each rung above holds 16 means, each
of 4 points from below. A short line sees a step at once, and a long one sees a faint drift.
"""

from array import array
from collections import namedtuple
from math import sqrt

from .._exact import MICROPYTHON

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Point = tuple[float, float]  # seconds from some moment, and y

# A line through n samples from `start` on, in ms, whose mean time was `age` seconds ago. `level` is
# its height now. `error` is the standard error of their mean, and `slope_error` of the slope. One
# count of a coarse sensor can make a slope of `tilt`.
Line = namedtuple("Line", ("start", "n", "age", "level", "slope", "error", "slope_error", "tilt"))
# Times are seconds from the latest point, `spread` is their sum of squares, and `variance` is that
# of a point about the line.
_Fit = namedtuple("_Fit", ("count", "first", "middle", "spread", "mean", "slope", "variance"))

SURE = 5  # standard errors. They are many, since every line is asked again and again.
LEAST = 5  # points that make a line
_RUNGS, _SAMPLES, _POINTS, _GROUP = 8, 15, 16, 4
_SLOW_MS = 10_000  # samples this far apart are each judged, and not only every fourth
_SPIKE = 6  # median misses, which is four standard deviations
_FLOATS = "f" if MICROPYTHON else "d"
_ROUNDING = 2e-7 if MICROPYTHON else 4e-16  # of a float


def error_at(line: Line, ahead_s: float) -> float:
    return sqrt(line.error**2 + (line.slope_error * (line.age + ahead_s)) ** 2)


class _Rung:
    def __init__(self, size: int) -> None:
        # Rings of each point's y, and of the seconds since the point before.
        self.ys, self.gaps = array(_FLOATS, [0.0] * size), array(_FLOATS, [0.0] * size)
        self.end = self.added = 0  # the latest point's time in ms, and how many have come
        self.usual: float | None = None  # follows the fit's variance, but only slowly upwards
        self.refit([])

    def refit(self, points: "list[Point]") -> "_Fit | None":
        fit = _fitted(points)
        self.fit = array(_FLOATS, fit or [0.0] * 7)  # of one size, so that the heap stays flat
        return fit

    def add(self, time: int, y: float) -> None:
        at, gap, added = self.added % len(self.ys), (time - self.end) / 1000, self.added + 1
        self.ys[at], self.gaps[at], self.end, self.added = y, gap, time, added

    def points(self) -> "list[Point]":
        """Return the points, the latest first, with its time as 0."""
        points, seconds, size = [], 0.0, len(self.ys)
        for back in range(1, min(self.added, size) + 1):
            at = (self.added - back) % size
            points.append((seconds, self.ys[at]))
            seconds -= self.gaps[at]
        return points


class Recent:
    after_outage = False  # most of the shortest line's samples are from before a long gap

    def __init__(self, record: "Any" = (0,)) -> None:
        self.step = float(record[0])  # the least that the signal has moved by: a sensor's count
        self._rungs = [_Rung(_POINTS if i else _SAMPLES) for i in range(_RUNGS)]
        for rung, (end, added, usual, gaps, ys) in zip(self._rungs, record[1:]):
            rung.end, rung.added, rung.usual = int(end), int(added), usual and float(usual)
            for at in range(len(rung.ys)):
                rung.gaps[at], rung.ys[at] = float(gaps[at]), float(ys[at])
            rung.refit(rung.points())
        self.now = self._rungs[0].end  # the time of the last sample that was no spike

    def add(self, time: int, y: float) -> bool:
        """Take a sample. Return whether the lines are new: every fourth time, or after a wait."""
        below = self._rungs[0]
        promptly = time - below.end >= _SLOW_MS
        below.add(time, y)
        added = below.added
        moved = abs(below.ys[(added - 1) % _SAMPLES] - below.ys[(added - 2) % _SAMPLES])
        if moved and added > 1:
            self.step = min(self.step or moved, moved)
        if added % _GROUP and added > _SAMPLES and not promptly:
            return False
        points = below.points()
        self.after_outage = _is_after_outage(points)
        kept = _without_spikes(points)
        fit, self.now = below.refit(kept), time + round(1000 * kept[0][0])
        noise = fit.variance if fit else 0.0
        # Only in the middle of the samples can a spike be told from a step.
        points = [point for point in points[6 : 6 + _GROUP] if point in kept] or kept[2:]
        for rung in self._rungs[1:]:
            if below.added % _GROUP or added < _SAMPLES:
                break
            seconds, mean = _mean(points[:_GROUP])
            rung.add(below.end + round(1000 * seconds), mean)
            points = rung.points()
            fit = rung.refit(points)
            if fit:
                # A step or a turn swells the variance for a while, and must not pass for noise.
                variance, usual = fit.variance, rung.usual
                if usual is None:
                    usual = min(variance, 2 * noise)
                usual += (min(variance, max(2 * usual, noise / 2)) - usual) / 16
                noise = rung.usual = min(usual, 4 * variance)
            below = rung
        return True

    def lines(self) -> "Iterator[Line]":
        """Yield the lines from the shortest on, until one has missed what a shorter has seen."""
        low, high = -1e38, 1e38
        for i, rung in enumerate(self._rungs):
            count, first, middle, spread, mean, slope, variance = rung.fit
            if not count:
                continue
            variance *= 1 + 200 / (count - 2) ** 3  # roughly Student's allowance for few points
            # Noise that lingers looks small over a short stretch, so the rung above has a say.
            above = self._rungs[min(i + 1, _RUNGS - 1)].usual
            if above is None:  # early in a run, suppose that it does linger
                above = variance if i < 2 else 0
            sd = max(sqrt(max(variance, rung.usual or 0, _GROUP * above)), _ROUNDING * abs(mean))
            age = (self.now - rung.end) / 1000 - middle
            line = Line(
                rung.end + round(1000 * first),
                count * _GROUP**i,
                age,
                mean + slope * age,
                slope,
                sd / sqrt(count),
                sd / sqrt(spread),
                self.step * sqrt(count / spread / 12),
            )
            margin = SURE * error_at(line, 0) + self.step
            low, high = max(low, line.level - margin), min(high, line.level + margin)
            if low > high:
                break
            yield line

    def record(self) -> "list[Any]":
        return [self.step] + [
            [rung.end, rung.added, rung.usual, list(rung.gaps), list(rung.ys)]
            for rung in self._rungs
            if rung.added
        ]


def _is_after_outage(points: "list[Point]") -> bool:
    long = -0.6 * points[-1][0]
    for i in range(len(points) // 2 if len(points) >= LEAST else 0):
        if points[i][0] - points[i + 1][0] > long:
            return True
    return False


def _without_spikes(points: "list[Point]") -> "list[Point]":
    """Return the points near a level or a sloping line of medians, whichever is closer to them."""
    slopes = [(y - b) / (t - a) for (t, y), (a, b) in zip(points, points[3:]) if t != a]
    limit, misses = min(_screen(points, 0), _screen(points, _median(slopes or [0])))
    return [point for point, miss in zip(points, misses) if miss <= limit]


def _screen(points: "list[Point]", slope: float) -> "tuple[float, list[float]]":
    """Return the miss beyond which a point is a spike, and each point's miss, at this slope."""
    heights = [y - slope * t for t, y in points]
    middle = _median(heights)
    misses = [abs(height - middle) for height in heights]
    return _SPIKE * max(_median(misses), _ROUNDING * abs(middle)), misses


def _fitted(points: "list[Point]") -> "_Fit | None":
    count = len(points)
    if count < LEAST:
        return None
    middle, mean = _mean(points)
    spread = shared = squares = 0.0
    for t, y in points:
        t -= middle
        spread += t * t
        shared += t * (y - mean)
    if not spread:
        return None
    slope = shared / spread
    for t, y in points:
        miss = y - mean - slope * (t - middle)
        squares += miss * miss
    return _Fit(count, points[-1][0], middle, spread, mean, slope, squares / (count - 2))


def _mean(points: "list[Point]") -> "Point":
    first = points[0][1]  # taken off, so that a single-precision sum keeps its digits
    seconds = rise = 0.0
    for t, y in points:
        seconds += t
        rise += y - first
    return seconds / len(points), first + rise / len(points)


def _median(values: "list[float]") -> float:
    return sorted(values)[len(values) // 2]
