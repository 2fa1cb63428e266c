"""Whether a reading is wild, judged against a small line of floats that follows the latest ones.

The line is least squares, with weights that fade by a tenth a sample. Its scale tracks the median
miss, which spikes hardly move. Floats only choose the samples: their fit is still exact.
"""

from math import sqrt

from .._exact.dyadic import PRECISION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .trend import Sample

FIRST_SEED = 32  # samples; with 16, one run in 25 was misled by a fifth of its readings sagging
_WILD = 5  # scales: 3.4 standard deviations of normal noise
_ROUNDING = 3e-7 if PRECISION == 24 else 1e-12  # of a reading
_ROUND_STEPS = 1, 2, 4, 8, 10, 16, 32, 64, 100, 128, 1000  # in one unit


class Quantum:
    """A coarse sensor's step: the smallest move that follows two equal readings. 0 if unknown.

    Other moves do not count, since on a ramp the smallest is the slope.
    """

    def __init__(
        self, size: float = 0, smallest: float = 0, last: "float | None" = None, steady: int = 0
    ) -> None:
        self.size, self.smallest, self.last, self.steady = size, smallest, last, steady

    def see(self, y: float) -> None:
        if y == self.last:
            self.steady = 1
            return
        if self.steady:
            self._moved(abs(y - self.last), abs(y))  # type: ignore[operator]
        self.last, self.steady = y, 0

    def _moved(self, move: float, level: float) -> None:
        if self.size and move > 0.99 * self.size:
            return
        # The move may be a spike, such as a 1-Wire probe's 85. A step is round, tiny, or small
        # and seen again.
        again = 0.99 * move < self.smallest < 1.01 * move
        if move * (16 if again else 256) <= level or any(
            0.99 < move * count < 1.01 for count in _ROUND_STEPS
        ):
            self.size = move
        self.smallest = min(move, self.smallest or move)


class Gate:
    """`height` and `slope` are the line's at `time`. Its samples' times have a mean that is `age`
    before that, and a sum of squares of `spread`. `seen` of them have shaped `scale`.
    """

    def __init__(self, time: int, *line: float) -> None:
        self.origin, self.time = time, 0
        self.height, self.slope, self.age, self.spread, self.scale, self.seen = line
        self._wait = 0
        self._low = self._high = 0.0

    def miss(self, time: int, y: float, w: float, origin: int, quantum: float, rest: int) -> float:
        """Return how far off a wild reading is, and 0 for any other.

        After following a reading, the line only checks the next `rest`, which is far quicker.
        """
        if origin != self.origin:
            self.origin, self.time = origin, self.time + self.origin - origin
        step = time - self.time
        expected = self.height + step * self.slope
        miss = y - expected
        if self._wait and self._low < miss < self._high:
            self._wait -= 1
            return 0
        return self._judge(time, step, expected, miss, w, quantum, rest)

    def _judge(
        self, time: int, step: int, expected: float, miss: float, w: float, q: float, rest: int
    ) -> float:
        lever = step + self.age
        spread = self.spread + lever * lever
        size = abs(miss) / sqrt(0.1 + spread / self.spread)  # a far reach is less sure
        weighted = size if w == 1 else size * sqrt(w)
        scale = max(self.scale, 0.3 * q, _ROUNDING * abs(expected))
        limit = _WILD * scale
        if not self._wait:
            self.seen = min(self.seen + 1, 40)
            growth = 1 + 1 / self.seen
            self.scale = scale * growth if weighted > scale else scale / growth
            self._wait, self._low, self._high = rest, rest and -limit, limit
        if size <= limit:
            turn = lever * miss / spread
            self.age = age = 0.9 * lever
            self.height, self.time = expected + 0.1 * miss + age * turn, time
            self.slope += turn
            self.spread = 0.9 * spread + 0.01  # above 0, even if time stands still
        return 0 if weighted <= limit else weighted

    def limit(self, quantum: float) -> float:
        return _WILD * max(self.scale, 0.3 * quantum, _ROUNDING * abs(self.height))


def seeded(samples: "Sequence[Sample]", quantum: float) -> "tuple[Gate, list[float]]":
    """Return a gate for the line that most of these samples lie on, and miss() for each."""
    n, end = len(samples), samples[-1].time
    points = [(sample.time - end, sample.y) for sample in samples]
    half = n // 2
    slopes = sorted([(y - b) / (t - a or 1) for (a, b), (t, y) in zip(points, points[half:])])
    # A burst spoils one end of these slopes, and scattered spikes spoil both.
    bands = []
    for slope in {slopes[half // 4], slopes[half // 2], slopes[-1 - half // 4]}:
        heights = sorted([y - slope * t for t, y in points])
        width, low = min([(high - low, low) for low, high in zip(heights, heights[half + 1 :])])
        bands.append((width, low, slope))
    width, low, slope = min(bands)  # the narrowest that holds most of the points
    span, height = -points[0][0], low + width / 2
    gate = Gate(end, height, slope, span / 2, span * span * n / 24 + 0.01, width / 2, n // 4)
    # Few samples often lie close to a line by chance.
    limit = max(gate.limit(quantum), gate.limit(0) * (1 + (FIRST_SEED - n) / (n - 3) / 2))
    misses = [abs(y - height - slope * t) for t, y in points]
    return gate, [
        miss if miss > limit and miss * sqrt(min(sample.w, 1)) > limit else 0
        for miss, sample in zip(misses, samples)
    ]
