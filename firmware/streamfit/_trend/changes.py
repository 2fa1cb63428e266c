"""One line or two? The marks give each span's residual sum of squares about its own line.

`gain` is what a second line saves. `left` is what a line for every bucket would save beyond that,
so it measures the noise on a bucket's time scale, however correlated that noise is.
"""

from .._exact.dyadic import shifted, split
from .buckets import aligned

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .buckets import Marks

_FINE = 32  # extra bits in each sum of squares


def find_change(marks: "Marks", quantum: float, fewest: int = 48) -> int:
    """Return the index of the mark at which the trend should start again, or 0."""
    if marks[-1].sums.n - marks[0].sums.n < fewest or len(marks) < 7:
        return 0
    spans = _Spans(marks, quantum)
    if fewest and spans.is_straight():
        return 0
    two, index = min([(spans.outside(k, k), k) for k in range(1, len(marks) - 1)])
    return index if spans.stands_out(two, 4, 60) else 0


def has_changed(marks: "Marks", quantum: float) -> bool:
    """Whether the run is straight on both sides of a step or a turn in some bucket."""
    if marks[-1].sums.n - marks[0].sums.n < 24 or len(marks) < 7:
        return False
    spans = _Spans(marks, quantum)
    if spans.is_straight():
        return False
    two = min([spans.outside(k, k + 1) + own for k, own in enumerate(spans.own)])
    # A smooth curve is better as two lines too, but they leave far more than the noise.
    typical = sorted(spans.own)[len(spans.own) // 2] * len(spans.own)
    smooth = (two - spans.inside) * spans.n > 100 * spans.freedom * (typical + spans.floor)
    return not smooth and spans.stands_out(two, 6, 60)


class _Spans:
    def __init__(self, marks: "Marks", quantum: float) -> None:
        exponents, self._rows = aligned(marks)
        rows = self._rows
        self.n = marks[-1].sums.n - marks[0].sums.n
        self.own = [_squares(a, b) for a, b in zip(rows, rows[1:])]
        self.inside = sum(self.own)
        self.whole = _squares(rows[0], rows[-1])
        self.freedom = sum([min(b.sums.n - a.sums.n, 2) for a, b in zip(marks, marks[1:])])
        # No gain counts that is slight beside the rise, or that a coarse sensor's steps can give.
        w, _, y, _, _, yy = [b - a for a, b in zip(rows[0], rows[-1])]
        rise = (w * yy - y * y << _FINE) // w - self.whole
        step, exponent = split(quantum, "the step")
        steps = shifted(w * step * step, 2 * (exponent - exponents[2]) + _FINE - 3)
        self.floor = steps + 64
        self._least_gain = max(rise // 40_000, self.floor)

    def is_straight(self) -> bool:
        """A quick look: the buckets stray from the line little more than white noise would."""
        stray = self.whole - self.inside
        return stray * (self.n - self.freedom) <= 2 * self.inside * (self.freedom - 2)

    def outside(self, first: int, last: int) -> int:
        """Return the squares about one line up to a mark, and another from a later mark on."""
        rows = self._rows
        return _squares(rows[0], rows[first]) + _squares(rows[last], rows[-1])

    def stands_out(self, two: int, coefficients: int, times: int) -> bool:
        gain, left = self.whole - two, two - self.inside
        return gain > self._least_gain and gain * (self.freedom - coefficients) > times * left


def _squares(a: "list[int]", b: "list[int]") -> int:
    w, t, y = b[0] - a[0], b[1] - a[1], b[2] - a[2]
    if not w:
        return 0
    tt, ty, yy = w * (b[3] - a[3]) - t * t, w * (b[4] - a[4]) - t * y, w * (b[5] - a[5]) - y * y
    return (yy * tt - ty * ty << _FINE) // (w * tt) if tt else (yy << _FINE) // w
