"""Whether a reading is wild, judged against a small line of floats that follows the latest ones.

The line is least squares, with weights that fade by a tenth a sample. Its scale tracks the median
miss, which spikes hardly move. Floats only choose the samples: their fit is still exact.
"""

from collections import namedtuple
from math import sqrt

from .._exact.numbers import PRECISION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# `opened` is the count at which a learned sample's bucket opened, and None if it is not learned.
# A sample is `glaring` if it is so far off that no noise could have put it there.
Sample = namedtuple("Sample", ("time", "y", "w", "opened", "glaring"))

FIRST_SEED = 32  # samples; with 16, one run in 25 was misled by a fifth of its readings sagging
_RESTS, _REST_MS = 3, 380
_WILD = 5  # scales: 3.4 standard deviations of normal noise
ROUNDING = 3e-7 if PRECISION == 24 else 1e-12  # of a reading
_ROUND_STEPS = 1, 2, 4, 8, 10, 16, 32, 64, 100, 128, 1000  # in one unit


class Quantum:
    """A coarse sensor's step: the smallest move that follows two equal readings. 0 if unknown.

    Other moves do not count, since on a ramp the smallest is the slope. `stair` is the latest move
    that ended a long rest.
    """

    def __init__(self, size: float = 0, smallest: float = 0, stair: float = 0) -> None:
        self.size, self.smallest, self.stair = size, smallest, stair

    def see(self, move: float, level: float, rested: bool) -> None:
        size, stair, self.stair = abs(move), self.stair, move if rested else 0
        if self.size and size > 0.99 * self.size:
            return
        # The move may be a spike, such as a 1-Wire probe's 85. A step is round, tiny, small and
        # seen again, the second of two like stairs, or a count that comes again from 0.
        again = 0.99 * size < self.smallest < 1.01 * size
        if (
            size * (16 if again else 256) <= abs(level)
            or 0.99 < stair / move < 1.01
            or move == level == self.smallest
            or any([0.99 < size * count < 1.01 for count in _ROUND_STEPS])
        ):
            self.size = size
        self.smallest = min(size, self.smallest or size)


class Gate:
    """`height` and `slope` are the line's at `time`. Its samples' times have a mean that is `age`
    before that, and a sum of squares of `spread`. `seen` of them have shaped `scale`. `pull` is
    the usual miss of the latest readings, while they are all wild.
    """

    floor: float = 0  # of the scale, from a coarse sensor's step or a cycle's swing
    _rest = 0  # the samples to come that it need only check, as a fast monitor's are many

    def __init__(self, time: int, *line: float) -> None:
        self.origin, self.time = 0, time
        self.height, self.slope, self.age, self.spread, self.scale, self.seen, self.pull = line
        self._low = self._high = 0.0  # of the good readings, about `height`

    def move_origin(self, origin: int) -> None:
        self.origin, self.time = origin, self.time + self.origin - origin

    def at(self, time: int) -> float:
        """Return the line's height at a time that is counted from 0, and not from the origin."""
        return self.height + (time - self.origin - self.time) * self.slope

    def least_scale(self) -> float:
        scale, rounding = self.scale, ROUNDING * abs(self.height)  # a board's max() is slow
        scale = scale if scale > self.floor else self.floor
        return scale if scale > rounding else rounding

    def is_glaring(self, miss: float) -> bool:
        return miss > 2 * _WILD * self.least_scale()

    def is_wild(self, miss: float, far: bool) -> bool:
        """A reading nearer the wild ones before it than the line is wild too.

        Otherwise a modest step would let readings through now and then, and be learned as a ramp.
        """
        pull = self.pull
        far = far or (pull != 0 and miss / pull > 0.5)
        self.pull = (0.7 * pull + 0.3 * miss if pull else miss) if far else 0
        return far

    def passes(self, time: int, y: float) -> bool:
        """Whether a reading is good, and need not be followed. That takes a fifth of the time."""
        time -= self.time
        if self._rest and time < _REST_MS and self._low < y - time * self.slope < self._high:
            self._rest -= 1
            return True
        return False

    def miss(self, time: int, y: float, w: float) -> float:
        """Return how far off a wild reading is. Follow any other, and return 0."""
        wait = time - self.time
        miss, lever = y - wait * self.slope - self.height, wait + self.age
        spread = self.spread + lever * lever
        size = abs(miss) / sqrt(0.1 + spread / self.spread)  # a far reach is less sure
        weighted = size if w == 1 else size * sqrt(w)
        scale = self.least_scale()
        limit = _WILD * scale
        if self._rest and wait < _REST_MS:  # wild or not, it is not this one's turn
            self._rest -= 1
        else:
            if self.seen < 40:
                self.seen += 1
            growth = 1 + 1 / self.seen
            self.scale, self._rest = scale * growth if weighted > scale else scale / growth, _RESTS
        wild = (weighted > limit or self.pull) and self.is_wild(miss, weighted > limit)
        if size <= limit and not wild:
            turn = lever * miss / spread
            self.age = age = 0.9 * lever
            self.height, self.time = y - 0.9 * miss + age * turn, time
            self.slope += turn
            self.spread = 0.9 * spread + 0.01  # above 0, even if time stands still
        self._low, self._high = self.height - limit, self.height + limit
        return weighted if wild else 0


def seeded(samples: "Sequence[Sample]", floor: float) -> "tuple[Gate, list[float]]":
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
    gate = Gate(end, height, slope, span / 2, span * span * n / 24 + 0.01, width / 2, n // 4, 0)
    gate.floor = floor
    # Few samples often lie close to a line by chance.
    limit = _WILD * max(gate.least_scale(), gate.scale * (1 + (FIRST_SEED - n) / (n - 3) / 2))
    misses = []
    for (t, y), sample in zip(points, samples):
        miss = y - height - slope * t
        size = abs(miss) if sample.w == 1 else abs(miss) * sqrt(sample.w)
        misses.append(
            size if (size > limit or gate.pull) and gate.is_wild(miss, size > limit) else 0
        )
    return gate, misses
