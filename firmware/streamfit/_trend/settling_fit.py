"""A fitted y = final + amplitude * exp(-(x - start) / tau), and how far to trust it.

As for a trend's slope, the intervals come from how whole buckets miss the curve, because real noise
is correlated. The results are floats, and not exact.
"""

from collections import namedtuple
from math import exp, log, sqrt

from .._exact import FitError
from .._exact.numbers import ratio, real, shown, split
from .._exact.solve import minus
from .._exact.student import quantile

TYPE_CHECKING = False
if TYPE_CHECKING:
    Interval = tuple[float, float]

# The first five each hold a function's mean and rise in every bucket, times the root of its share
# of the weight: 1, exp(-k t), that by ln k, t, and y less the curve. `known` counts the means and
# rises that exist. `noise` is an RSS inside the buckets, which has `spare` degrees of freedom.
Projections = namedtuple(
    "Projections", ("ones", "decay", "by_rate", "times", "misses", "known", "noise", "spare")
)

TOO_STRAIGHT = "cannot tell yet: the readings are flat, or have not begun to level off"
TOO_FAST = "cannot tell: the readings are flat, or settled too fast to time"
_WIDEST = 0.4  # half of the interval of ln tau; past it, answers are mostly wrong
_SLIGHT = 0.002  # of the change in y: a miss this small is no other shape worth a warning
_GAP = 0.2  # of the run, between the middles of two buckets
_FINEST = 1e-5  # of the change in y: below it, misses are the method's own rounding


class SettlingFit:
    """A snapshot of a settling curve. If `other_shape` is true, its answers may be far off."""

    def __init__(
        self,
        seen: Projections,
        *,
        n: int,
        start: float,
        span: float,
        tau: float,
        final: float,
        amplitude: float,
        unit: float,
        rss: float,
        variance: float,
        weight: float,
    ) -> None:
        """`seen`, `rss` and y's `variance` are in `unit`s of y, for weights that add up to 1."""
        self.n, self.start, self.tau, self.final, self.amplitude = n, start, tau, final, amplitude
        self.r2 = 1 - rss / variance
        self.residual_sd = unit * sqrt(rss * weight / max(n - 3, 1))

        # Gram and Schmidt's method, as inverting the normal equations would need doubles.
        decay, decay_along_ones = without(seen.decay, seen.ones)
        by_rate, rate_along_ones = without(seen.by_rate, seen.ones)
        by_rate, rate_along_decay = without(by_rate, decay)
        self._along = decay_along_ones, rate_along_ones, rate_along_decay
        self._sizes = dot(decay, decay), dot(by_rate, by_rate)
        self._freedom = freedom = seen.known - 3

        change = abs(amplitude / unit) * (1 - exp(-span / tau))
        between = max(dot(seen.misses, seen.misses), (_FINEST * change) ** 2)
        if freedom < 2 or not (between and min(self._sizes)):
            raise FitError(TOO_STRAIGHT)
        self._error = unit * sqrt(between / freedom)
        self._t95 = quantile(0.95, freedom)
        doubt = self._half_width(0, 0, 1, 0.95) / abs(amplitude)
        # Noise that lingers through a bucket also links it to the next.
        widening = 1 / max(1 - _lingering(seen, between, freedom, n), 0.25)
        self._error *= widening
        self.other_shape = between > (_SLIGHT * change) ** 2 and _is_other_shape(
            seen, decay, by_rate, n
        )
        if doubt * (1 if self.other_shape else widening) > _WIDEST:
            raise FitError("cannot tell yet: the run is too short or noisy, or has another shape")

    def final_interval(self, level: float = 0.95) -> "Interval":
        return _around(self.final, self._half_width(1, 0, 0, level))

    def tau_interval(self, level: float = 0.95) -> "Interval":
        factor = exp(min(self._half_width(0, 0, 1, level) / abs(self.amplitude), 20))
        return self.tau / factor, self.tau * factor

    def predict(self, x: float) -> float:
        return self.final + self.amplitude * self._decay(x)[1]

    def confidence_interval(self, x: float, level: float = 0.95) -> "Interval":
        """Return (low, high) for the curve itself at x."""
        taus, left = self._decay(x)
        return _around(self.predict(x), self._half_width(1, left, -taus * left, level))

    def slope_at(self, x: float) -> float:
        return -self.amplitude * self._decay(x)[1] / self.tau

    def slope_interval(self, x: float, level: float = 0.95) -> "Interval":
        taus, left = self._decay(x)
        half = self._half_width(0, 1, 1 - taus, level) * left / self.tau
        return _around(self.slope_at(x), half)

    def inverse(self, y: float, origin: float = 0) -> float:
        """Return x - origin where the curve gives y, or raise FitError if it never does."""
        return difference(self.start, origin) - self.tau * log(self._share_left(y))

    def crossing_interval(
        self, y: float, level: float = 0.95, origin: float = 0
    ) -> "tuple[float, float | None]":
        """Return the soonest and latest x - origin for y. The latest is None if it may be never."""
        share, size, ends = self._share_left(y), abs(self.amplitude), []
        best = -log(share)
        for side in (1, -1):  # bisect for where each edge of the confidence band reaches y
            low, high = (min(best, 0) - 1, best) if side > 0 else (best, best + 16)
            for _ in range(18):
                taus = (low + high) / 2
                left = exp(-taus)
                edge = left - side * self._half_width(1, left, -taus * left, level) / size
                low, high = (taus, high) if edge > share else (low, taus)
            ends.append(difference(self.start, origin) + self.tau * taus)
        may_be_never = share * size <= self._half_width(1, 0, 0, level)
        return ends[0], None if may_be_never else ends[1]

    def __repr__(self) -> str:
        text = "%s\nsettles at %.6g (95%%: %.6g to %.6g), tau %.4g (%.4g to %.4g)" % (
            (self._equation("x", "y"), self.final)
            + self.final_interval()
            + (self.tau,)
            + self.tau_interval()
        )
        return text + "\nwarning: the shape is another, so this may be far off" * self.other_shape

    def _equation(self, x: str, y: str) -> str:
        if self.start:
            x = "(%s %s %r)" % (x, "-+"[self.start < 0], abs(self.start))
        sign, size = "+-"[self.amplitude < 0], abs(self.amplitude)
        digits = 6 + max(int(log(max(abs(self.final), size) / size) / 2.3), 0)
        return "%s = %.*g %s %.6g * exp(-%s / %.6g)" % (
            (y, digits, self.final, sign, size, x, self.tau)
        )

    def _decay(self, x: float) -> "tuple[float, float]":
        taus = difference(x, self.start) / self.tau
        if taus < -60:
            raise FitError("x = %s is too long before the first sample" % shown(x))
        return taus, exp(-taus)

    def _share_left(self, y: float) -> float:
        share = (real(y, "y") - self.final) / self.amplitude
        if share <= 0:
            raise FitError("the curve never reaches %s: it settles at %g" % (shown(y), self.final))
        return share

    def _half_width(self, by_final: float, by_size: float, by_rate: float, level: float) -> float:
        if not 0 < real(level, "level") < 1:
            raise ValueError("level must lie between 0 and 1, like 0.95, not " + shown(level))
        t = self._t95 if level == 0.95 else quantile(level, self._freedom)
        return t * self._stderr(by_final, by_size, by_rate)

    def _stderr(self, by_final: float, by_size: float, by_rate: float) -> float:
        """For a quantity with these derivatives by final, amplitude and amplitude * ln k."""
        by_size -= self._along[0] * by_final
        by_rate -= self._along[1] * by_final + self._along[2] * by_size
        variance = by_final**2 + by_size**2 / self._sizes[0] + by_rate**2 / self._sizes[1]
        return self._error * sqrt(variance)


def _lingering(seen: Projections, between: float, freedom: int, n: int) -> float:
    """Return the share of the variance in the buckets' misses, beyond what white noise leaves."""
    if not (seen.spare and between):
        return 0
    inside = n - seen.known
    share = between / (between + seen.noise * inside / seen.spare)
    return max(share - freedom / (freedom + inside), 0)


def _is_other_shape(
    seen: Projections, decay: "list[float]", by_rate: "list[float]", n: int
) -> bool:
    """`decay` and `by_rate` are at right angles to each other, and to `seen.ones`."""
    between, freedom = dot(seen.misses, seen.misses), seen.known - 3
    if _lingering(seen, between, freedom, n) > 0.8 * (1 - freedom / (n - 3)) and (
        between * seen.spare > seen.noise * freedom * quantile(0.99, seen.spare) ** 2
    ):
        return True  # the buckets miss by far more than the noise inside them explains

    def explains(gain: float, t: float) -> bool:
        """Student's test of one more term. Lingering noise can pass for one, so it counts less."""
        left = max(between - gain, 0)
        return gain * (freedom - 1) * (1 - _lingering(seen, left, freedom - 1, n)) > left * t * t

    # A drift, as from a second and slower time constant.
    drift = without(without(without(seen.times, seen.ones)[0], decay)[0], by_rate)[0]
    gain = without(seen.misses, drift)[1] ** 2 * dot(drift, drift)
    if explains(gain, quantile(0.999, freedom - 1)):
        return True
    # A jump between two buckets. Across a gap one is likely, and the curve hides most of it.
    sizes = dot(decay, decay), dot(by_rate, by_rate)
    surely = quantile(0.9999, freedom - 1)
    share = on_decay = on_rate = miss = before = 0.0
    for i, root in enumerate(seen.ones):
        if root:
            time = seen.times[i] / root
            size = share - share**2 - on_decay**2 / sizes[0] - on_rate**2 / sizes[1]
            t = quantile(0.98, freedom - 1) if time - before > _GAP else surely
            if size > 1e-5 and explains(miss * miss / size, t):
                return True
            share, before = share + root * root, time
            on_decay, on_rate = on_decay + root * decay[i], on_rate + root * by_rate[i]
            miss += root * seen.misses[i]
    return False


def dot(a: "list[float]", b: "list[float]") -> float:
    return sum([p * q for p, q in zip(a, b)])


def without(a: "list[float]", b: "list[float]") -> "tuple[list[float], float]":
    """Return a less its part along b, and how many times b that part is."""
    along = dot(a, b) / (dot(b, b) or 1)
    return [p - along * q for p, q in zip(a, b)], along


def difference(a: float, b: float) -> float:
    """Subtract exactly, and then round: a timestamp has more digits than a board's floats."""
    if type(a) is type(b):
        return real(a, "x") - b
    mantissa, exponent = minus(split(a, "x"), split(b, "x"))
    return ratio(mantissa, 1, exponent)


def _around(centre: float, half: float) -> "Interval":
    return centre - half, centre + half
