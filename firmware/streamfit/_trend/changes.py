"""Where the trend starts: one line or two, and whether the changes so far were only a cycle.

The marks give each span's residual sum of squares about its own line. A change is sought in each
bucket in turn, with a line before that bucket and a line after it. `gain` is what these save over
one line. `left` is what a line for every bucket would save beyond them, so it measures the noise
on a bucket's time scale, however correlated that noise is.
"""

from math import sqrt

from .._exact.numbers import shifted, split
from .gate import FIRST_SEED
from .line import Line
from .marks import aligned

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .gate import Sample
    from .marks import Buckets, Marks

_LIKELY, _SURE = 35, 55  # how many times the noise a gain must be, to warn and to start again
_EXTRA_BITS = 32  # extra bits in each sum of squares
_GAP_PACES = 4  # a bucket that took this many times the usual time a sample holds a gap
_ENOUGH = 12  # samples after the bucket that holds a change, for the trend to do without it
_TURNS = 9  # changes in a row that can show a cycle
_RETURNS = 4  # moves within a trend's usual scatter that show one too
_LONGEST_TURN_MS = 21_600_000  # slower changes are events in their own right, such as refills


class Changes:
    """Restarts buckets at each change, and keeps the marks with which to take that back.

    `earlier` has where the latest rises and falls before this trend began. `heading` is the sign
    of the last one's slope, or 0 if it ended in a jump. A steady cycle goes up and down by `swing`
    in about `cycle_ms`. In each method, `slack` is a move that is no change.
    """

    def __init__(self) -> None:
        self.count = self.heading = self.returns = 0
        self.earlier: Marks = ()
        self.swing: float = 0
        self.cycle_ms = 0

    def at_bucket(self, buckets: "Buckets", slack: float) -> None:
        """Look for a change, now that a bucket has closed."""
        marks, since = buckets.marks(), buckets.since or 0
        if since > marks[0].time:  # the bucket that holds the last change is still there
            _cut(buckets, marks, 0, sum([mark.time < since for mark in marks]))
        elif buckets.by_time:  # any settling curve is better as two lines than as one
            peak = _peak(marks)
            self._restart(buckets, marks, peak, peak)
        else:
            self._restart(buckets, marks, *locate_change(marks, slack))

    def at_move(self, buckets: "Buckets", slack: float, first: "Sample", noise: float) -> None:
        """The same, when all the samples from `first` on were far more than `noise` off."""
        marks = buckets.marks()
        index = sum([mark.time < first.time for mark in marks])
        old, new = Line(marks[: index + 1]), Line(marks[index:])
        if old.sums.n >= FIRST_SEED and old.exists and new.exists and not buckets.by_time:
            back, scatter = (new.end - new.start) // 2, old.scatter()
            if abs(new.level(-back) - old.level(new.end - old.end - back)) < 2.5 * scatter:
                self.returns += scatter > 4 * noise  # the readings have often been as far off
                if self.returns == _RETURNS:
                    self.swing, self.cycle_ms = 3 * scatter, (new.end - old.start) // _RETURNS
                return
        before = after = index
        # A jump is a change outright if too little came before it to test against.
        if not first.glaring or (index > 5 and old.sums.n >= FIRST_SEED):
            before, after = locate_change(marks, slack, first.glaring)
        jumped = first.glaring and before == index
        self._restart(buckets, marks, before, index if jumped else after, jumped)

    def start_at(self, buckets: "Buckets", time: int) -> None:
        """Start again at the mark of this time, because what came before is known to be wrong."""
        later = [mark for mark in buckets.openings if mark.time >= time]
        buckets.restart(later, time)
        self.count, self.earlier = self.count + 1, ()

    def take_back(self, buckets: "Buckets", since: int) -> None:
        """Undo the changes after this time, which have turned out to be a rhythm."""
        kept = tuple([mark for mark in self.earlier if mark.time < since])
        back = self.earlier[len(kept) :]
        if buckets.window:
            back = tuple([mark for mark in back if buckets.end - mark.time < buckets.window])
        if back:
            self.earlier = kept
            buckets.restart(back + buckets.openings, back[0].time if back[0].sums.n else None)

    def _restart(
        self, buckets: "Buckets", marks: "Marks", before: int, after: int, jumped: bool = False
    ) -> None:
        if not _cut(buckets, marks, before, after):
            return
        ended = Line(marks[: max(before, 1) + 1])
        heading = 1 if ended.exists and ended.slope() > 0 else -1
        began, self.heading = self.heading, 0 if jumped else heading
        self.count, self.swing, self.returns = self.count + 1, 0, 0
        if heading == began:  # a curve that goes on the same way has not turned
            return
        earlier = self.earlier + marks[:1]
        self.earlier = earlier[:1] + earlier[1:][-_TURNS:]
        turns = self.earlier[-_TURNS:] + buckets.openings[:1]
        if len(turns) > _TURNS and not buckets.by_time and _is_cycle(turns):
            self.swing = 3 * Line(turns).scatter()
            self.cycle_ms = 2 * (turns[-1].time - turns[0].time) // _TURNS
            self.take_back(buckets, turns[0].time)


def _cut(buckets: "Buckets", marks: "Marks", before: int, after: int) -> bool:
    """Drop the buckets up to a change that lies between two marks. Return whether any went."""
    gap = after and _past_last_gap(marks)
    if gap > after:  # a few samples from before it would set the slope, whatever happened meanwhile
        before, after = gap - 1, gap
    if not 0 < after < len(marks) - 1:
        return False
    enough = marks[-1].sums.n - marks[after].sums.n >= _ENOUGH
    buckets.restart(marks[after if enough else before : -1], marks[after].time)
    return True


def _past_last_gap(marks: "Marks") -> int:
    """Return the index of the mark after the last bucket that is slow for its count, or 0."""
    paces = [(b.time - a.time) // (b.sums.n - a.sums.n or 1) for a, b in zip(marks, marks[1:])]
    slow, index = _GAP_PACES * (sorted(paces)[len(paces) // 2] + 1), len(paces)
    while index and paces[index - 1] <= slow:
        index -= 1
    return index


def _is_cycle(turns: "Marks") -> bool:
    """Whether one line through all these trends does about as well as one for each third of them.

    Readings that wander stray ever further from a longer line. Those that keep coming back do not.
    """
    whole = Line(turns)
    thirds = [Line(turns[i : i + 4]) for i in (0, 3, 6)]
    if whole.end - whole.start > _TURNS * _LONGEST_TURN_MS or not all([t.exists for t in thirds]):
        return False
    scatters = [third.scatter() for third in thirds]
    own = sqrt(sum([t.sums.n / whole.sums.n * s * s for t, s in zip(thirds, scatters)]))
    if whole.scatter() > 1.25 * own or max(scatters) > 1.6 * min(scatters):
        return False
    # Refills and wraps come back too. But all their trends run one way, and get nowhere.
    rises = sum([line.exists and line.slope() > 0 for line in map(Line, zip(turns, turns[1:]))])
    first, _, last = [third.level((third.start - third.end) // 2) for third in thirds]
    return 1 < rises < _TURNS - 1 or abs(last - first) > own / 4


def _peak(marks: "Marks") -> int:
    """Return the index of the mark after the bucket where a rise became a fall, or the reverse."""
    lines = [Line(pair) for pair in zip(marks, marks[1:])]
    if len(lines) < 6 or not all([line.exists and line.sums.n > 2 for line in lines[:-1]]):
        return 0
    means = [line.level((line.start - line.end) // 2) for line in lines[:-1]]
    noise = sorted([line.scatter() for line in lines[:-1]])[len(means) // 2]
    for top in max(means), min(means):
        back = min(abs(top - means[0]), abs(top - means[-1]))
        if back > max(8 * noise, (max(means) - min(means)) / 10):
            return means.index(top) + 1
    return 0


def locate_change(marks: "Marks", slack: float, jumped: bool = False) -> "tuple[int, int]":
    """Return the indexes of the marks either side of a change, which are equal if it is at one,
    and 0 if there is none. Less will do if the readings are known to have `jumped`.
    """
    spans = _spans(marks, slack, 32 if jumped else 48)
    if not (spans and (spans.gains(_LIKELY) if jumped else spans.stands_out(_SURE))):
        return 0, 0
    k = spans.bucket
    return k, k + 1 if k == 0 or spans.strays() else k


def has_changed(marks: "Marks", slack: float) -> bool:
    """Whether the run is likely to be straight on both sides of a step or a turn."""
    spans = _spans(marks, slack, 24)
    # A smooth curve is better as two lines too, but they leave far more than the noise.
    return bool(spans and spans.lingering < 100 and spans.stands_out(_LIKELY))


def _spans(marks: "Marks", slack: float, fewest: int) -> "_Spans | None":
    counts = [after.sums.n - before.sums.n for before, after in zip(marks, marks[1:])]
    # A bucket's own line takes two degrees of freedom, if it has as many samples.
    n, freedom = sum(counts), 2 * len(counts) - 2 * counts.count(0) - counts.count(1)
    if n < max(fewest, freedom + 1) or freedom < 10:
        return None
    exponents, rows = aligned(marks)
    own = [_squares(a, b) for a, b in zip(rows, rows[1:])]
    whole, inside = _squares(rows[0], rows[-1]), sum(own)
    # A quick look first: the buckets may stray from the line little more than white noise would.
    if (whole - inside) * (n - freedom) <= 2 * inside * (freedom - 2):
        return None
    step, exponent = split(slack, "the step")
    # What a coarse sensor's steps, or the rounding of these squares, can give.
    floor = shifted(
        (rows[-1][0] - rows[0][0]) * step * step, 2 * (exponent - exponents[2]) + _EXTRA_BITS - 3
    )
    return _Spans(rows, counts, freedom, own, whole, floor + 64)


class _Spans:
    """`lingering` is how many times more the lines leave than white noise would."""

    def __init__(
        self,
        rows: "list[list[int]]",
        counts: "list[int]",
        freedom: int,
        own: "list[int]",
        whole: int,
        floor: int,
    ) -> None:
        first, last = rows[0], rows[-1]
        self._after = [whole] + [_squares(row, last) for row in rows[1:]]
        two, self.bucket = min(
            [(_squares(first, rows[k]) + own[k] + self._after[k + 1], k) for k in range(len(own))]
        )
        self._counts, self._n = counts, sum(counts)
        self._freedom = max(freedom - 6, 1)
        self._gain, self._left = whole - two, max(two - sum(own), 0)
        variances = sorted([rss // (n - 2) for rss, n in zip(own, counts) if n > 2])
        self._white = variances[len(variances) // 2] + floor // self._n + 1
        self.lingering = min(self._left // (self._white * self._freedom), 1000)
        w, _, y, _, _, yy = [b - a for a, b in zip(first, last)]
        rise = (w * yy - y * y << _EXTRA_BITS) // w - whole
        self._least_gain = max(rise // 40_000, floor)  # a slight bend is no change

    def stands_out(self, times: int) -> bool:
        # In a short run, noise that lingers from bucket to bucket often looks like two lines.
        return self.gains(times + 3500 * max(min(self.lingering, 12) - 1, 0) // self._n)

    def gains(self, times: int) -> bool:
        return self._gain > self._least_gain and self._gain * self._freedom > times * self._left

    def strays(self) -> bool:
        """Whether the bucket of the change holds samples that are off the line after it."""
        k = self.bucket
        n, noise = self._counts[k], max(self._left // self._freedom, self._white)
        excess = self._after[k] - self._after[k + 1] - n * self._white
        return excess > (4 + 2 * int(n**0.5)) * noise


def _squares(a: "list[int]", b: "list[int]") -> int:
    w, t, y = b[0] - a[0], b[1] - a[1], b[2] - a[2]
    if not w:
        return 0
    tt, ty, yy = w * (b[3] - a[3]) - t * t, w * (b[4] - a[4]) - t * y, w * (b[5] - a[5]) - y * y
    return (yy * tt - ty * ty << _EXTRA_BITS) // (w * tt) if tt else (yy << _EXTRA_BITS) // w
