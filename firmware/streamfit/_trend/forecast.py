"""A forecast that keeps score of itself.

A line's residuals say how well the past was fitted, and nothing of whether its rate will hold. So
at each rung of the ladder, nine guesses are made for one width ahead, and later scored against what
came. The forecast is their blend, in favour of those that missed least. Its band is a multiple of
the blend's own mean miss.
"""

from array import array
from collections import namedtuple
from math import sqrt

from .day import Day
from .ladder import LARGEST, SURE, Ladder, error_at, hypot, slope_of, width_ms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .day import Shape
    from .ladder import Stretch

    Guess = tuple[float, float]  # a level now, and a slope

# The value some seconds ahead, and how far its band reaches on each side.
Knot = namedtuple("Knot", ("ahead", "value", "below", "above"))
# The guesses of one rung were made at `time`, as `levels` and `slopes`, and blended by `weights`.
# `misses` has each one's mean miss and `miss` the blend's, over the last few of `count` scores.
Score = namedtuple("Score", ("time", "levels", "slopes", "weights", "misses", "miss", "count"))

_NARROWEST = 4  # 21 s. A score takes a Pico some milliseconds, so they must not come often.
_MEMORY = 8  # scores
_LEAST_SCORED = 4
_SHARPNESS = 5  # the power of its miss by which a guess loses weight
_BAND = 2.4  # mean misses
_OLD_SHARE = 0.6  # of a rate, which a longer line must lack for it to be new
_EVEN = [1 / 9] * 9


class Forecaster:
    """The readings have ranged from `low` to `high`. They last jumped at `jumped`, and the last
    of the jumps that were taken out as `steps` was at `stepped`. `scores` maps a rung's number to
    its Score.
    """

    table: "list[float] | None" = None  # of a battery's volts

    def __init__(self) -> None:
        self.ladder = self.readings = Ladder()
        self.day = Day()
        self.scores: dict[int, Score] = {}
        self.start: Any = None
        self.low, self.high = LARGEST, -LARGEST
        self.jumped: int | None = None
        self.steps = self.stepped = 0
        self._due = 0
        # Those gathered. A tuple would cost a board a search of its heap at each sample.
        self._count = self._times = 0
        self._total: float = 0

    def gather(self, time: int, y: float) -> None:
        """Keep a sample of weight 1, to be learned in one mean with the next that is added."""
        self._total += y
        self._times += time
        self._count += 1

    def add(self, time: int, y: float, w: float) -> None:
        count, times, total = self._count, self._times, self._total
        self._count = self._times = self._total = 0
        if count and time - times // count < 1000:
            time, y, w = (times + time) // (count + 1), (total + w * y) / (count + w), count + w
        if not abs(y) < LARGEST:
            y = LARGEST if y > 0 else -LARGEST
        self.learn(time, y, w)

    def learn(self, time: int, y: float, w: float) -> None:
        if self.start is None:
            self.start = time
        closed = self.ladder.add(time, y, w)
        if closed:
            self.low, self.high = min(self.low, y), max(self.high, y)
            self.day.add(closed)
            if time >= self._due:
                self._score(time)

    def jump(self, time: int, before: float, after: float) -> None:
        """Take a jump out as a step if it is large or rare. Otherwise it is the way of the signal,
        as when a tank is drawn on in bursts.
        """
        self._count = self._times = self._total = 0
        size = after - before
        rare = self.jumped is None or 4 * (time - self.jumped) > time - self.start
        self.jumped = time
        if abs(size) < LARGEST and (rare or abs(size) > (self.high - self.low) / 4):
            self.ladder.step(size)
            self.steps, self.stepped = self.steps + 1, time

    def daily_swing(self, level: float) -> "float | None":
        """Return how far the readings swing in a day, when they are about this level."""
        shape = self.day.shape
        return shape.high - shape.low if shape else None

    def knots(self) -> "list[Knot]":
        """Return the forecast, without the offset and the daily shape. Or [] if none is scored."""
        scores, finest = self.scores, self.ladder.finest
        knots: list[Knot] = []
        lines, tried, weights, least = self._lines(99), None, _EVEN, 0.0
        for number in range(self._lowest(), finest + len(lines)):
            ahead, score = width_ms(number) / 1000, scores.get(number)
            weights = score.weights if score else weights
            if score and score.count >= _LEAST_SCORED:
                # A cycle that fits this width hides from its scores, but not from shorter ones.
                half = max(_BAND * score.miss * sqrt(1 + 3 / score.count), least)
                tried, least = (ahead, half), max(least, 0.8 * half)
            if tried:
                guesses = _guesses(lines, number - finest)
                level, slope = _blend(weights, guesses)
                half = tried[1] * ahead / tried[0]
                if not knots:
                    knots.append(Knot(0, level, 0.7 * half, 0.7 * half))
                # No score shows a knee coming. So the band leans the way that the signal is going,
                # and the way that it is bending.
                below = above = half
                for lean in 0.7 * slope * ahead, 2 * (guesses[6][1] - guesses[7][1]) * ahead:
                    below, above = hypot(below, min(lean, 0)), hypot(above, max(lean, 0))
                knots.append(Knot(ahead, level + slope * ahead, below, above))
        if knots:
            last = knots[-1]
            knots.append(Knot(2 * ahead, 2 * last.value - level, 2 * last.below, 2 * last.above))
        return knots

    def straight_knots(self, line: "Stretch") -> "tuple[list[Knot], bool]":
        """Return the same for a line of the ladder, and whether it spans nearly all the run."""
        knots, ladder = [], self.ladder
        for ahead in 0, 2 * line.age, 8 * line.age:
            half = 2 * error_at(line, ahead)
            knots.append(Knot(ahead, line.level - ladder.offset + line.slope * ahead, half, half))
        return knots, 5 * (ladder.end - line.start) > 4 * (ladder.end - self.start)

    def is_white(self) -> bool:
        """Whether the noise is no greater over long times than over short ones."""
        noises = [rung.noise for rung in self.ladder.rungs if rung.count > 1]
        return len(noises) > 3 and max(noises[-3:]) < 2.5 * min(noises[1:3])

    def _lowest(self) -> int:
        return max(self.ladder.finest + 1, _NARROWEST)

    def _lines(self, count: int) -> "list[tuple[float, float, float]]":
        """Return the mean, the present height and the slope of the first rungs' lines."""
        lines, shape, end = [], self.day.shape, self.ladder.end
        for _, block, _ in self.ladder.spans():
            mean, slope = block.mean, slope_of(block)
            if shape:
                lift, tilt = shape.line_in(block)
                mean, slope = mean - lift, slope - tilt
            lines.append((mean, mean + slope * (end - block.time) / 1000, slope))
            if len(lines) == count:
                break
        return lines

    def _score(self, time: int) -> None:
        """Score and renew the guesses that are due, but only two rungs' worth at a time."""
        scores, finest = self.scores, self.ladder.finest
        dues = {}
        for number in range(self._lowest(), finest + len(self.ladder.rungs) + 1):
            # A guess from under three widths of history would spoil its rung's score for long.
            score, width = scores.get(number), width_ms(number)
            dues[number] = score.time + width if score else self.start + 3 * width
        numbers = sorted([number for number in dues if dues[number] <= time])[-2:]
        if numbers:
            lines = self._lines(numbers[-1] - finest + 4)
        for number in numbers:
            scores[number] = self._renewed(number, time, _guesses(lines, number - finest))
            dues[number] = time + width_ms(number)
        self._due = min(dues.values()) if dues else time

    def _renewed(self, number: int, time: int, guesses: "list[Guess]") -> Score:
        old, shape = self.scores.get(number), self.day.shape
        misses, miss, count = (old.misses, old.miss, old.count) if old else (None, 0.0, 0)
        if old and time - old.time < 2 * width_ms(number):
            # The levels were saved with the daily shape in, as that may have changed since.
            came, seconds = guesses[0][0] + _lift(shape, old.time), (time - old.time) / 1000
            errors = [a + b * seconds - came for a, b in zip(old.levels, old.slopes)]
            count += 1
            share = 1 / min(count, _MEMORY)
            more = abs(sum([w * e for w, e in zip(old.weights, errors)])) - miss
            miss += more * (max(share, 0.3) if more > 0 else share)  # quick to doubt, slow to trust
            misses = _floats([m + share * (abs(e) - m) for m, e in zip(misses or errors, errors)])
        lift = _lift(shape, time)
        levels, slopes = _floats([g[0] + lift for g in guesses]), _floats([g[1] for g in guesses])
        return Score(
            time, levels, slopes, self._weights(number, misses, count), misses, miss, count
        )

    def _weights(self, number: int, misses: "Any", count: int) -> "array[float]":
        """A rung with few scores leans on the three below it."""
        below = [self.scores.get(number - i) for i in (3, 2, 1)]
        shares = [1.0] * 9
        for own, seen in [(s.misses, s.count) for s in below if s] + [(misses, count)]:
            if seen and max(own):
                lean = 2 / (min(seen, _MEMORY) + 2)
                scale = 9 * (1 - lean) / sum(own)
                shares = [lean * old + scale * new for old, new in zip(shares, own)]
        least = min(shares)
        weights = [(least / share) ** _SHARPNESS for share in shares]
        total = sum(weights)
        return _floats([weight / total for weight in weights])


def with_new_rate(knots: "list[Knot]", lines: "list[Stretch]") -> "list[Knot]":
    """Follow a sure rate that the blend lacks, as when a leak starts after a quiet spell.

    Scores are of the past, so they would keep the forecast flat until too late. Far beyond its own
    length the rate is damped, and the band still allows for its stopping.
    """
    sureness, line = max([(abs(each.slope) / (each.slope_error or 1e-20), each) for each in lines])
    if sureness < 2 * SURE or lines[-1].slope / line.slope > _OLD_SHARE:
        return knots
    followed = knots[:1]
    for ahead, value, below, above in knots[1:]:
        shift = knots[0].value + line.slope * sqrt(ahead * min(ahead, 16 * line.age)) - value
        shift *= shift * line.slope > 0
        followed.append(Knot(ahead, value + shift, hypot(below, shift), hypot(above, shift)))
    return followed


def _guesses(lines: "list[tuple[float, float, float]]", i: int) -> "list[Guess]":
    """Return three that stay flat, three lines, and three slopes from the present level."""
    top = len(lines) - 1
    eighth, quarter, half, same, double, long = [
        lines[min(max(i + j, 0), top)] for j in (-3, -2, -1, 0, 1, 3)
    ]
    now = lines[min(1, top)][1]
    flat = [(now, 0.0), (eighth[0], 0.0), (same[0], 0.0)]
    return flat + [eighth[1:], quarter[1:], same[1:]] + [(now, s[2]) for s in (half, double, long)]


def _blend(weights: "Sequence[float]", guesses: "list[Guess]") -> "Guess":
    now = guesses[0][0]  # taken off, since the weights add up to 1 only roughly
    rise = slope = 0.0
    for weight, guess in zip(weights, guesses):
        rise += weight * (guess[0] - now)
        slope += weight * guess[1]
    return now + rise, slope


def _lift(shape: "Shape | None", time: int) -> float:
    return shape.at(time) if shape else 0


def _floats(values: "list[float]") -> "array[float]":
    return array("f", values)
