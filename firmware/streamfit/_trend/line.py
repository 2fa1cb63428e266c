"""The exact line through a run of buckets, and how far to trust its slope.

Real noise is correlated, which makes the textbook interval far too narrow. The means of long
buckets are nearly independent (the method of batch means), and they also show whether the run is
straight. Time is in milliseconds, and rates are per second.
"""

from collections import namedtuple
from math import ldexp, sqrt

from .._exact import FitError
from .._exact.numbers import PRECISION, bit_length, ratio, root_of_ratio, split
from .marks import aligned, total

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .marks import Marks

    Bucket = tuple[float, float, float]  # its share of the weight, its time, its residual

# `half` is that of the slope's 95% interval if the noise comes back to the line, and `drift` what
# to add in case it does not. `between` is the share of the residual variance in the buckets' means.
Doubt = namedtuple("Doubt", ("half", "drift", "between", "curved"))

_LEAST_BUCKETS = 6
_FINE = PRECISION + 4  # bits
# Student's t for 6 to 13 buckets: at 95% for a line, and at 99.7% for a square term. Working one
# out would take a Pico longer than all the rest.
_T_OF_SLOPE = (
    2.776445105, 2.570581836, 2.446911851, 2.364624252,
    2.306004135, 2.262157163, 2.228138852, 2.200985160,
)  # fmt: skip
_T_OF_BEND = 8.8915, 6.4348, 5.3760, 4.8002, 4.4421, 4.1991, 4.0240, 3.8920
_SLIGHT = 0.005  # a miss this small beside the rise changes the slope by under 4%, end to end


class Line:
    def __init__(self, marks: "Marks") -> None:
        self._marks, self.start, self.end = marks, marks[0].time, marks[-1].time
        self.sums = sums = total(marks)
        w, t, y, tt, ty, yy = sums.values
        # Each is w times a sum of products about the means.
        self._tt, self._ty, self._yy = w * tt - t * t, w * ty - t * y, w * yy - y * y
        self.exists = sums.n > 1 and self._tt != 0
        self.unmoved = sums.n > 0 and not self._yy

    def slope(self) -> float:
        self.need_line()
        exponents = self.sums.exponents
        return ratio(1000 * self._ty, self._tt, exponents[2] - exponents[1])

    def level(self, after_ms: int = 0) -> float:
        """Return the line's height this long after the last sample."""
        self.need_line()
        (w, t, y), exponents = self.sums.values[:3], self.sums.exponents
        late = (w * (self.end + after_ms) << -exponents[1]) - t
        return ratio(y * self._tt + late * self._ty, w * self._tt, exponents[2])

    def scatter(self) -> float:
        """Return the root mean square of the residuals."""
        self.need_line()
        w, misses = self.sums.values[0], self._yy * self._tt - self._ty * self._ty
        return root_of_ratio(misses, w * w * self._tt, 2 * self.sums.exponents[2])

    def age(self) -> float:
        """Return the seconds from the samples' mean time to the last."""
        (w, t), unit = self.sums.values[:2], self.sums.exponents[1]
        return ratio((w * self.end << -unit) - t, 1000 * w, unit)

    def seconds_to(self, y: float, after_ms: int) -> "float | None":
        """Return when the line is at y, counted from this long after the last sample."""
        mantissa, exponent = split(y, "y")
        self.need_line()
        # In integers to the end: a float would lose the seconds of a long run.
        (w, t, level), exponents = self.sums.values[:3], self.sums.exponents
        unit = min(exponent, exponents[2])
        up = exponents[2] - unit
        shared = self._ty << up
        gap = (w * mantissa << exponent - unit) - (level << up)
        ahead = gap * self._tt + (t - (w * (self.end + after_ms) << -exponents[1])) * shared
        return ratio(ahead, 1000 * w * shared, exponents[1]) if shared else None

    def need_line(self) -> None:
        if self.sums.n < 2:
            have = "only one sample" if self.sums.n else "no samples"
            raise FitError(have + ": this fit needs at least 2")
        if not self._tt:
            raise FitError("x has no spread: it is constant")

    def doubt(self) -> "Doubt | None":
        """Judge the slope by the buckets' means. Return None if they are too few."""
        exponents, rows = aligned(self._marks)
        w, t, y, tt, ty, yy = [b - a for a, b in zip(rows[0], rows[-1])]
        spread, shared = w * tt - t * t, w * ty - t * y
        misses = (w * yy - y * y) * spread - shared * shared
        parts = [
            (b[0] - a[0], b[1] - a[1], b[2] - a[2]) for a, b in zip(rows, rows[1:]) if a[0] != b[0]
        ]
        if len(parts) < _LEAST_BUCKETS or not spread:
            return None
        if not misses:
            return Doubt(0.0, 0.0, 0.0, False)

        # Times are in standard deviations from their mean, and residuals in their own RMS.
        buckets = []
        (time_unit, time_bits), (miss_unit, miss_bits) = _root(spread), _root(misses * spread)
        for bucket_w, bucket_t, bucket_y in parts:
            late = bucket_t * w - t * bucket_w
            miss = (bucket_y * w - y * bucket_w) * spread - shared * late
            time = _roughly(late, bucket_w, time_bits) / time_unit
            residual = _roughly(miss, bucket_w, miss_bits) / miss_unit
            buckets.append((ratio(bucket_w, w), time, residual))
        rise = ratio(min(shared * shared, misses << 40), misses)  # capped, to fit a float
        unit = 1000 * root_of_ratio(misses, spread * spread, 2 * (exponents[2] - exponents[1]))
        return _doubt_of(buckets, self.sums.n, rise, unit)


def _doubt_of(buckets: "list[Bucket]", n: int, rise: float, unit: float) -> Doubt:
    """`rise` is the line's variance over the residuals', and `unit` that of the buckets' slopes."""
    between = sum([share * residual * residual for share, _, residual in buckets])
    freedom = len(buckets) - 2
    lingering = _lingering(between, freedom, n - 2)
    wanders = lingering > 0.75 and n >= 200 and between > rise / 50  # a step or a sharp knee
    curved = between > rise * _SLIGHT * _SLIGHT and (wanders or _bends(buckets, between, n))
    t95 = _T_OF_SLOPE[len(buckets) - _LEAST_BUCKETS]
    # Noise that lingers through a bucket also links it to the next.
    half = t95 * sqrt(between / freedom) / max(1 - lingering, 0.25)
    # A random walk's slope errs by its usual step from bucket to bucket, over the root of their
    # number. That counts as far as the noise lingers.
    steps = [after[2] - before[2] for before, after in zip(buckets, buckets[1:])]
    walk = sqrt(sum([step * step for step in steps])) / (buckets[-1][1] - buckets[0][1] or 1)
    drift = t95 * walk * min(3 * max(lingering - 0.13, 0), 1.7)
    return Doubt(unit * half, unit * max(drift - half, 0), between, curved)


def _roughly(top: int, bottom: int, bits: int) -> float:
    """Return top / bottom / 2**bits, for a result near 1. A board takes far longer over ratio()."""
    return ldexp(((top << _FINE) >> bits) // bottom, -_FINE)


def _root(square: int) -> "tuple[float, int]":
    """Return r and e such that the root is r * 2**e, as it may be past a float's range."""
    bits = bit_length(square) // 2
    return root_of_ratio(square, 1, -2 * bits), bits


def _lingering(between: float, bucket_freedom: int, sample_freedom: int) -> float:
    """Return the share of the variance in the buckets' means, beyond what white noise leaves."""
    return max(between - bucket_freedom / sample_freedom, 0)


def _bends(buckets: "list[Bucket]", between: float, n: int) -> bool:
    """Student's test of a square term, made orthogonal to the line."""
    m2 = m3 = m4 = 0.0
    for share, time, _ in buckets:
        square = share * time * time
        m2, m3, m4 = m2 + square, m3 + square * time, m4 + square * time * time
    size = m4 - m2 * m2 - m3 * m3 / m2
    if size < 1e-4:  # the samples sit at only two times
        return False
    along = sum([share * (time * time - m3 / m2 * time) * miss for share, time, miss in buckets])
    bend = along * along / size
    freedom = len(buckets) - 3
    left = max(between - bend, 0)
    lingering = _lingering(left / max(1 - bend, 1e-6), freedom, n - 3)
    return bend * freedom * (1 - lingering) > left * _T_OF_BEND[len(buckets) - _LEAST_BUCKETS] ** 2
