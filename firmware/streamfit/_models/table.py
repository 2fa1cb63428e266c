"""Straight lines through the points, as a battery's charge table needs.

Samples with the same x make one point, at the weighted mean of their y. Beyond the first and the
last point, the line that ends there goes on.
"""

import gc
from collections import namedtuple

from .._exact import MICROPYTHON, FitError
from .._exact.numbers import lossless, ratio, real, root_of_ratio, shown, split
from .._exact.solve import minus, ratio_from
from .._exact.sums import Sums, Weights, empty, merged
from .model import Learner
from .updates import samples

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from .._exact.numbers import Pair
    from .model import Numbers

    Fraction = tuple[int, int]  # the bottom is above 0

MOST_BOARD_POINTS = 64
_MOST_POINTS = MOST_BOARD_POINTS if MICROPYTHON else 4096
_POINTS_A_COLLECTION = 8

# Sums here have the columns 1 and y. `total` is of every sample, and `points` rise in x.
_Point = namedtuple("_Point", ("x", "sums"))
_State = namedtuple("_State", ("total", "points"))


class TableRegression(Learner):
    """Straight lines from each point to the next. The points may come in any order."""

    _state: _State

    def __init__(
        self, *, near_zero: float = 0, near_one: float = 1, max_weight: "float | None" = 1
    ) -> None:
        self._weights = Weights(near_zero, near_one, max_weight)
        self.reset()

    def learn(self, x: float, y: float, w: float = 1) -> None:
        """Add a sample of weight w. Bad input raises an error and changes nothing."""
        self._state = self._learned(self._state, (x, y, w))

    def learn_many(self, xs: "Iterable[Any]", ys: "Numbers", ws: "Numbers | None" = None) -> None:
        """Add all of these samples, or, if one is bad, none."""
        state = self._state
        for sample in samples(xs, ys, ws):
            state = self._learned(state, sample)
        self._state = state

    def reset(self) -> None:
        """Forget every sample, and keep the options."""
        self._state = _State(empty(2), ())

    def fit(self) -> "TableFit":
        """Return a snapshot of the fit, or raise FitError to say why there is none."""
        return TableFit(*self._state)

    def _learned(self, state: _State, sample: "Any") -> _State:
        x, row = lossless(sample[0], "x"), [split(sample[1], "y")]
        total = self._weights.added(state.total, row, sample)
        if total.n == state.total.n:  # it was skipped
            return _State(total, state.points)
        return _State(total, _with(state.points, x, self._weights.added(empty(2), row, sample)))

    def _current(self) -> Sums:
        return self._state.total

    def _fields(self) -> "list[Any]":
        from .._saved.codec import sums_record

        total, points = self._state
        return [self._weights.given, total.skipped, [[x, sums_record(sums)] for x, sums in points]]

    @classmethod
    def _from_fields(cls, fields: "Any") -> "TableRegression":
        (zero, one, most), skipped, points = fields
        return cls(near_zero=zero, near_one=one, max_weight=most)._restored(skipped, points)

    def _restored(self, skipped: int, records: "Any") -> "TableRegression":
        from .._saved.codec import sums_from

        if type(skipped) is not int or skipped < 0:
            raise ValueError("a count is damaged")
        total = Sums(0, skipped, 0, [0, 0], [0, 0, 0])
        points: tuple[_Point, ...] = ()
        for x, record in records:
            sums = sums_from(record, 2)
            if not sums.n or sums.skipped or sums.values[0] <= 0 or _spread(sums) < 0:
                raise ValueError("a point is damaged")
            total, points = merged(total, sums), _with(points, lossless(x, "x"), sums)
        self._state = _State(total, points)
        return self


class TableFit:
    """A snapshot. A table has no coefficients, and gives no intervals."""

    coefficients = stderrs = ()

    def __init__(self, total: Sums, points: "tuple[_Point, ...]") -> None:
        if len(points) < 2:
            have = "too few distinct x" if total.n else "no samples"
            raise FitError(have + ": this fit needs at least 2")
        self._total, self._points = total, points
        self._line = _Polyline([split(x, "x") for x, _ in points], [_mean(s) for _, s in points])

    @property
    def n(self) -> int:
        return self._total.n

    @property
    def points(self) -> "tuple[tuple[float, float], ...]":
        """Each (x, y), with x rising."""
        return tuple((real(x, "x"), ratio(*_mean(sums))) for x, sums in self._points)

    @property
    def r2(self) -> "float | None":
        top, bottom = self._squares()
        whole = _spread(self._total) * bottom
        return ratio(whole - top * self._total.values[0], whole) if whole else None

    @property
    def residual_sd(self) -> "float | None":
        """The scatter of samples that share an x, or None if none do."""
        freedom = self.n - len(self._points)
        if not freedom:
            return None
        (top, bottom), (weight_unit, y_unit) = self._squares(), self._total.exponents
        return root_of_ratio(top, bottom * freedom, weight_unit + 2 * y_unit)

    def predict(self, x: float) -> float:
        return self._line.predict(x)

    def inverse(self, y: float, *, origin: float = 0) -> float:
        """Return x - origin where the table gives y, or raise FitError: none does, or several."""
        return self._line.inverse(y, origin)

    def turning_points(
        self, low: "float | None" = None, high: "float | None" = None
    ) -> "tuple[float, ...]":
        """Return each x from low to high where the table turns round."""
        return self._line.turning_points(low, high)

    def confidence_interval(self, x: float, level: float = 0.95) -> None:
        return None

    def prediction_interval(self, x: float, level: float = 0.95, w: float = 1) -> None:
        return None

    def inverse_interval(
        self, y: float, level: float = 0.95, w: float = 1, *, origin: float = 0
    ) -> None:
        return None

    def __repr__(self) -> str:
        from .equation import of_fit

        return of_fit(self)

    def _equation(self, x: str, y: str) -> str:
        points = self.points
        ends = "(%s, %.6g) to (%s, %.6g)" % (points[0] + points[-1])
        return "%s = straight lines in %s through %d points, from %s" % (y, x, len(points), ends)

    def _predictor(self) -> "Callable[[float], float]":
        return self._line.predict

    def _squares(self) -> "tuple[int, int]":
        """Return the residual sum of squares as a fraction, in the units of the total's."""
        top, bottom = 0, 1
        blank = Sums(0, 0, 0, self._total.exponents, [0, 0, 0])
        for _, sums in self._points:
            sums = merged(blank, sums)
            spread, weight = _spread(sums), sums.values[0]
            if spread:
                top, bottom = top * weight + spread * bottom, bottom * weight
        return top, bottom


def _with(points: "tuple[_Point, ...]", x: "Any", sums: Sums) -> "tuple[_Point, ...]":
    """Return the points with these sums added at x."""
    pair = split(x, "x")
    low, high = 0, len(points)
    while low < high:
        middle = (low + high) // 2
        gap = minus(pair, split(points[middle].x, "x"))[0]
        if not gap:
            point = _Point(x, merged(points[middle].sums, sums))
            return points[:middle] + (point,) + points[middle + 1 :]
        low, high = (middle + 1, high) if gap > 0 else (low, middle)
    if len(points) == _MOST_POINTS:
        raise ValueError("a table holds %d points: x=%s is one more" % (_MOST_POINTS, shown(x)))
    if MICROPYTHON and len(points) % _POINTS_A_COLLECTION == _POINTS_A_COLLECTION - 1:
        gc.collect()  # points made among garbage stay spread over the heap, and leave no large gap
    return points[:low] + (_Point(x, sums),) + points[low:]


def _mean(sums: Sums) -> "tuple[int, int]":
    return sums.values[1], sums.values[0] << -sums.exponents[1]


def _spread(sums: Sums) -> int:
    weight, y, yy = sums.values
    return weight * yy - y * y


class _Polyline:
    """Straight lines joined at exact points. The first and the last go on for ever."""

    def __init__(self, xs: "list[Pair]", ys: "list[Fraction]") -> None:
        self._unit = min(0, min(exponent for _, exponent in xs))
        self._xs = [mantissa << exponent - self._unit for mantissa, exponent in xs]
        self._ys = ys

    def predict(self, x: float) -> float:
        mantissa, exponent = split(x, "x")
        finer = max(self._unit - exponent, 0)
        at = mantissa << exponent - self._unit + finer
        xs, low, high = self._xs, 0, len(self._xs) - 1
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if at >> finer >= xs[middle] else (low, middle)
        after, before = at - (xs[low] << finer), (xs[high] << finer) - at
        (a, under_a), (b, under_b) = self._ys[low], self._ys[high]
        top = a * under_b * before + b * under_a * after
        return ratio(top, under_a * under_b * (before + after))

    def inverse(self, y: float, origin: float) -> float:
        """A solution between the points wins over one beyond them."""
        mantissa, exponent = split(y, "y")
        goal = mantissa << max(exponent, 0), 1 << max(-exponent, 0)
        sides = [_rise(goal, height) for height in self._ys]
        last = len(sides) - 2
        inside = [(x, 1) for x, side in zip(self._xs, sides) if not side]
        inside += [self._crossing(i, goal) for i in range(last + 1) if sides[i] * sides[i + 1] < 0]
        beyond = [
            self._crossing(min(end, inner), goal)
            for end, inner in ((0, 1), (last + 1, last))
            if sides[end] * _rise(self._ys[end], self._ys[inner]) > 0
        ]
        found = [(top, bottom << -self._unit) for top, bottom in inside or beyond]
        if not found:
            raise FitError("no solution: the table does not reach y = " + shown(y))
        if len(found) > 1:
            xs = sorted(ratio(*fraction) for fraction in found)
            raise FitError(
                "the table is level or turns round: y = %s at both x = %g and x = %g"
                % (shown(y), xs[0], xs[1])
            )
        return ratio_from(origin, *found[0])

    def turning_points(self, low: "float | None", high: "float | None") -> "tuple[float, ...]":
        """Where the top or the bottom is level, the turn is at its far end."""
        turns, heading = [], 0
        for x, height, following in zip(self._xs, self._ys, self._ys[1:]):
            rise, pair = _rise(height, following), (x, self._unit)
            above = low is None or minus(pair, split(low, "x"))[0] > 0
            below = high is None or minus(pair, split(high, "x"))[0] < 0
            if rise * heading < 0 and above and below:
                turns.append(ratio(x, 1, self._unit))
            heading = rise or heading
        return tuple(turns)

    def _crossing(self, i: int, goal: "Fraction") -> "tuple[int, int]":
        """Return where the line from point i to the next meets the goal, as a top and a bottom."""
        a, b = self._ys[i], self._ys[i + 1]
        before, after = _rise(a, goal) * b[1], _rise(goal, b) * a[1]
        top, bottom = self._xs[i] * after + self._xs[i + 1] * before, before + after
        return (top, bottom) if bottom > 0 else (-top, -bottom)


def _rise(start: "Fraction", end: "Fraction") -> int:
    """Return end - start, times both of their bottoms."""
    return end[0] * start[1] - start[0] * end[1]
