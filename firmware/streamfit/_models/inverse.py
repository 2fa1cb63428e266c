"""From y back to x, for a model with one input u (x, or ln x).

A line is solved directly. Another curve is cut at its turning points, and each piece is bisected
in exact integers, on a grid of u far finer than a float.
"""

from collections import namedtuple
from math import sqrt

from .._exact import FitError
from .._exact.numbers import PRECISION, bit_length, ratio, real, root_of_ratio, shifted, shown
from .._exact.solve import entry, height, ratio_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .._exact.numbers import Pair
    from .._exact.solve import Solution
    from .basis import Basis

_GRID_BITS = PRECISION + 16  # steps in one standard deviation of u
_REACH_BITS = 24  # the search covers this many doublings of that deviation, each way

# u is exactly top / bottom. `near` is that as a pair, far finer than a float.
Root = namedtuple("Root", ("top", "bottom", "near", "gradient"))


def inverter(basis: "Basis", solution: "Solution") -> "_Line":
    if basis.tuples and len(solution.numerators) > 2:
        raise FitError("a model with several inputs has no inverse")
    return (_Line if len(solution.numerators) == 2 else _Curve)(basis, solution)


class _Line:
    def __init__(self, basis: "Basis", solution: "Solution") -> None:
        self._basis = basis
        self._solution = solution

    def x_for(self, y: float, origin: float) -> float:
        return self.x_at(self.solve(y), origin)

    def x_at(self, root: Root, origin: float, offset: float = 0.0) -> float:
        """Return x - origin, where u is `offset` past the root."""
        if not self._basis.log_x:
            return ratio_from(origin, root.top, root.bottom) + offset
        return self._basis.x_at(ratio(root.top, root.bottom) + offset) - real(origin, "origin")

    def solve(self, y: float) -> Root:
        solution = self._solution
        if not any(solution.numerators[1:]):
            raise FitError("no x gives y = %s and only there: the fit is flat" % shown(y))
        mantissa, exponent = self._basis.target(y)
        unit = min(exponent, 0)
        return self._reach(y, mantissa * solution.denominator << exponent - unit, unit)

    def turning_points(self, low: "float | None", high: "float | None") -> "tuple[float, ...]":
        return ()

    def _reach(self, y: float, goal: int, unit: int) -> Root:
        constant, slope = self._solution.numerators
        rise = goal - (constant << -unit)
        fine = max(0, 3 * PRECISION + bit_length(slope) - bit_length(rise))
        near = (rise << fine) // slope, unit - fine
        return Root(rise, slope << -unit, near, ratio(slope, self._solution.denominator))


class _Curve(_Line):
    def __init__(self, basis: "Basis", solution: "Solution") -> None:
        super().__init__(basis, solution)
        weight, first, second = (self._moment(power) for power in range(3))
        spread = second * weight - first * first
        if spread <= 0:  # a fit through the origin never looked at these sums
            raise FitError("x has no spread: a sample was forgotten that was never learned")
        sd_exponent = bit_length(spread) // 2 - bit_length(weight)
        self._step = min(sd_exponent - _GRID_BITS, 0)  # u = t * 2**step, for whole t
        centre = (first << -self._step) // weight
        reach = 1 << sd_exponent + _REACH_BITS - self._step
        self._ends = centre - reach, centre + reach
        if basis.breaks:
            # Each break has data on both sides, and the sums do not tell how far they go.
            self._turns = self._turning_breaks()
            self._span = self._ends
        else:
            self._turns = _sign_changes(_derivative(self._polynomial()), *self._ends)
            self._span = self._data_span(centre, sd_exponent)

    def turning_points(self, low: "float | None", high: "float | None") -> "tuple[float, ...]":
        start, end = (
            default if x is None else self._on_grid(self._basis.input(x))
            for x, default in zip((low, high), self._span)
        )
        return tuple(self._x(t) for t in self._turns if start < t < end)

    def _reach(self, y: float, goal: int, unit: int) -> Root:
        def miss(t: int) -> int:
            value, exponent = self._height(t)
            return (value << max(exponent - unit, 0)) - (goal << max(unit - exponent, 0))

        # Follow the pieces that hold data, out to where they end.
        low, high = self._span
        edges = [max([self._ends[0]] + [t for t in self._turns if t <= low])]
        edges += [t for t in self._turns if low < t < high]
        edges.append(min([self._ends[1]] + [t for t in self._turns if t >= high]))
        roots = _crossings(miss, edges) + [t for t in edges if not miss(t)]
        if not roots:
            raise FitError("no solution: the curve does not reach y = %s near the data" % shown(y))

        def outside(t: int) -> int:
            return max(low - t, t - high, 0)

        # The span is an estimate, so the nearest root must win by a margin.
        roots.sort(key=lambda t: (outside(t), t))
        t = roots[0]
        margin = (high - low) // min(self._solution.sums.n, 16)
        if len(roots) > 1 and outside(roots[1]) <= 2 * outside(t) + margin:
            raise FitError(
                "the curve turns round inside the data: y = %s at both x = %g and x = %g"
                % (shown(y), self._x(min(roots[:2])), self._x(max(roots[:2])))
            )
        (before, a), (after, b) = self._height(t - 1), self._height(t + 1)
        lowest = min(a, b)
        rise = (after << b - lowest) - (before << a - lowest)
        gradient = ratio(rise, self._solution.denominator, lowest - self._step - 1)
        return Root(t, 1 << -self._step, (t, self._step), gradient)

    def _height(self, t: int) -> "Pair":
        return height(self._solution.numerators, self._basis.columns_at((t, self._step)))

    def _on_grid(self, u: "Pair") -> int:
        return shifted(u[0], u[1] - self._step)

    def _x(self, t: int) -> float:
        return self._basis.x_at(ratio(t, 1, self._step))

    def _turning_breaks(self) -> "list[int]":
        turns = []
        slope = self._solution.numerators[1]
        for point, change in zip(self._basis.breaks, self._solution.numerators[2:]):
            if change and slope * (slope + change) <= 0:
                turns.append(self._on_grid(point))
            slope += change
        return turns

    def _polynomial(self) -> "list[int]":
        """Return a positive multiple of the curve, in ascending powers of t."""
        powers = (0,) + self._basis.powers
        terms = [0] * (powers[-1] + 1)
        for power, numerator in zip(powers, self._solution.numerators):
            terms[power] = numerator << self._step * (power - powers[-1])
        return terms

    def _moment(self, power: int) -> int:
        """Return sum(w * u**power), times a factor that is the same for every power."""
        sums = self._solution.sums
        powers = (0,) + self._basis.powers
        exponents = [0] + sums.exponents[1:-1]
        i = min(i for i, low in enumerate(powers) if power - low in powers)
        j = powers.index(power - powers[i])
        return entry(sums, i, j) << exponents[i] + exponents[j] - 2 * min(exponents)

    def _data_span(self, centre: int, sd_exponent: int) -> "tuple[int, int]":
        """Estimate the range of the data: a minimum and a maximum could not be forgotten.

        This is the range of the beta distribution that has the data's first four moments
        (Pearson's type I), less the half step by which it overshoots evenly spaced samples.
        """
        w, m1, m2, m3, m4 = (self._moment(power) for power in range(5))
        second = m2 * w - m1 * m1
        third = (m3 * w - 3 * m2 * m1) * w + 2 * m1**3
        fourth = ((m4 * w - 4 * m3 * m1) * w + 6 * m2 * m1 * m1) * w - 3 * m1**4
        skew = root_of_ratio(third * third, second**3) * (1 if third > 0 else -1)
        kurtosis = ratio(fourth, second * second)
        excess, room = kurtosis - skew * skew - 1, 6 + 3 * skew * skew - 2 * kurtosis
        shape = 6 * max(excess, 0) / room if excess < room else 6  # capped for heavy tails
        lean = skew * (shape + 2) / 4
        half = sqrt(lean * lean + shape + 1)
        unit = sd_exponent - 16  # keeps the floats in range, whatever the size of u
        n = self._solution.sums.n
        sd = root_of_ratio(second * n * n, (w * (n + 1)) ** 2, -2 * unit)
        low, high = (int((lean + side) * sd) << unit - self._step for side in (-half, half))
        return centre + low, centre + high


def _derivative(terms: "list[int]") -> "list[int]":
    return [power * term for power, term in enumerate(terms)][1:]


def _sign_changes(terms: "list[int]", low: int, high: int) -> "list[int]":
    if len(terms) < 2:
        return []

    def value(t: int) -> int:
        total = 0
        for term in reversed(terms):
            total = total * t + term
        return total

    return _crossings(value, [low] + _sign_changes(_derivative(terms), low, high) + [high])


def _crossings(function: "Callable[[int], int]", edges: "list[int]") -> "list[int]":
    """Find where a function that is monotonic between its edges passes through zero."""
    found = []
    for low, high in zip(edges, edges[1:]):
        first, last = function(low), function(high)
        if first < 0 < last or last < 0 < first:
            while high - low > 1:
                middle = (low + high) >> 1
                value = function(middle)
                if value and (value < 0) == (first < 0):
                    low = middle
                else:
                    high = middle
            found.append(high)
    return found
