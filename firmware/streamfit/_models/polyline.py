"""Straight lines joined at exact points, with the first and the last going on for ever."""

from .._exact import FitError
from .._exact.dyadic import shown, split
from .._exact.fractions import minus, ratio_from
from .._exact.rounding import ratio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._exact.dyadic import Pair

    Fraction = tuple[int, int]  # the bottom is above 0


class Polyline:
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
