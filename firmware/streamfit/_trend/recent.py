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

# y = mean + slope * (seconds since `middle`), through n samples from `start` on; those two are in
# ms. With `variance` in a point, the mean's is variance / count, and the slope's variance / spread.
Line = namedtuple("Line", ("start", "middle", "n", "mean", "slope", "variance", "count", "spread"))

_RUNGS = 8
_SAMPLES, _POINTS, _GROUP = 15, 16, 4
_LEAST = 5  # points that make a line
_SPIKE = 6  # median misses, which is four standard deviations


class _Rung:
    def __init__(self, size: int, group: int) -> None:
        self.group = group  # samples in a point
        # Rings of each point's y, and of the seconds since the one before.
        self.ys, self.gaps = (array("f" if MICROPYTHON else "d", [0] * size) for _ in "yt")
        self.end = self.added = 0  # the latest point's time, and how many have come
        self.usual: float | None = None  # follows the line's variance, but only slowly upwards
        self.line: Line | None = None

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

    def draw(self, points: "list[Point]") -> None:
        count, line = len(points), None
        if count >= _LEAST:
            middle, mean = _mean(points)
            spread = shared = variance = 0.0
            for t, y in points:
                spread += (t - middle) * (t - middle)
                shared += (t - middle) * (y - mean)
            if spread:
                slope = shared / spread
                for t, y in points:
                    miss = y - mean - slope * (t - middle)
                    variance += miss * miss
                start, middle = (self.end + round(1000 * t) for t in (points[-1][0], middle))
                n = count * self.group
                line = Line(start, middle, n, mean, slope, variance / (count - 2), count, spread)
        self.line = line


class Recent:
    def __init__(self, record: "Any" = (0,)) -> None:
        self.step = float(record[0])  # the least that the signal has moved by: a sensor's count
        self._rungs = [_Rung(_POINTS if i else _SAMPLES, _GROUP**i) for i in range(_RUNGS)]
        for rung, (end, added, usual, gaps, ys) in zip(self._rungs, record[1:]):
            rung.end, rung.added, rung.usual = int(end), int(added), usual and float(usual)
            for at in range(len(rung.ys)):
                rung.gaps[at], rung.ys[at] = float(gaps[at]), float(ys[at])
            rung.draw(rung.points())
        self.latest = self._rungs[0].end  # the time of the last sample that was no spike

    def add(self, time: int, y: float, promptly: bool) -> bool:
        """Take a sample. Return whether the lines are new: every fourth time, or if `promptly`."""
        below = self._rungs[0]
        below.add(time, y)
        added = below.added
        moved = abs(below.ys[(added - 1) % _SAMPLES] - below.ys[(added - 2) % _SAMPLES])
        if moved and added > 1:
            self.step = min(self.step or moved, moved)
        if added % _GROUP and added > _SAMPLES and not promptly:
            return False
        points = below.points()
        median = _median([y for _, y in points])
        limit = _SPIKE * _median([abs(y - median) for _, y in points])
        kept = [point for point in points if abs(point[1] - median) <= limit]
        below.draw(kept)
        self.latest = time + round(1000 * kept[0][0])
        noise = below.line.variance if below.line else 0.0
        # Only in the middle of the samples can a spike be told from a step.
        middle = points[6 : 6 + _GROUP]
        points = [point for point in middle if point in kept] or [(t, median) for t, _ in middle]
        for rung in self._rungs[1:]:
            if below.added % _GROUP or added < _SAMPLES:
                break
            seconds, mean = _mean(points[:_GROUP])
            rung.add(below.end + round(1000 * seconds), mean)
            points = rung.points()
            rung.draw(points)
            if rung.line:
                # A step or a turn swells the variance for a while, and must not pass for noise.
                variance, usual = rung.line.variance, rung.usual
                if usual is None:
                    usual = min(variance, 2 * noise)
                usual += (min(variance, max(2 * usual, noise / 2)) - usual) / 16
                noise = rung.usual = min(usual, 4 * variance)
            below = rung
        return True

    def lines(self) -> "Iterator[tuple[Line, float]]":
        """Yield each line from the shortest on, with the standard deviation to allow its points.

        Noise that lingers looks small over a short stretch, so the rung above has a say.
        """
        for i, rung in enumerate(self._rungs):
            line = rung.line
            if line:
                variance = line.variance * (1 + 200 / (line.count - 2) ** 3)  # Student's t, roughly
                above = self._rungs[min(i + 1, _RUNGS - 1)].usual
                if above is None:  # early in a run, assume that noise does linger
                    above = variance if i < 2 else 0
                floor = (line.mean * (2e-7 if MICROPYTHON else 4e-16)) ** 2  # a float's last digit
                yield line, sqrt(max(variance, rung.usual or 0, _GROUP * above, floor))

    def record(self) -> "list[Any]":
        return [self.step] + [
            [rung.end, rung.added, rung.usual, list(rung.gaps), list(rung.ys)]
            for rung in self._rungs
            if rung.added
        ]


def _mean(points: "list[Point]") -> "Point":
    first = points[0][1]  # taken off, so that a single-precision sum keeps its digits
    seconds = rise = 0.0
    for t, y in points:
        seconds += t
        rise += y - first
    return seconds / len(points), first + rise / len(points)


def _median(values: "list[float]") -> float:
    return sorted(values)[len(values) // 2]
