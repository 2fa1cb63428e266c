"""How far to trust a trend's slope, judged from its buckets' means (the method of batch means).

Real noise is correlated, which makes the textbook interval far too narrow. The means of long
buckets are nearly independent, and they also show whether the trend is straight.
"""

from math import sqrt

from .._exact.dyadic import ratio, root_of_ratio
from .._exact.sums import Sums, merged
from .._student import quantile
from ._trend import total

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._trend import Trend

    Bucket = tuple[float, float, float]  # its share of the weight, its time, its residual

_LEAST_BUCKETS = 6
_BEND_LEVEL = 0.997
_SLIGHT = 0.005  # a miss this small beside the rise changes the slope by under 4%, end to end


def judge(trend: "Trend") -> "tuple[float | None, bool]":
    """Return the half-width of the slope's 95% interval per second, and whether it is curved."""
    exponents = [min(mark[2].exponents[i] for mark in trend) for i in range(3)]
    zero = Sums(0, 0, 0, exponents, [0] * 6)  # adding it brings any sums to the same units
    sums = merged(total(trend), zero)
    w, t, y, tt, ty, yy = sums.values
    spread, shared = w * tt - t * t, w * ty - t * y
    misses = (w * yy - y * y) * spread - shared * shared
    parts = [merged(merged(b[2], a[2], -1), zero).values for a, b in zip(trend, trend[1:])]
    parts = [part for part in parts if part[0]]
    if len(parts) < _LEAST_BUCKETS or not spread:
        return None, False
    if not misses:
        return 0.0, False

    # Times are in standard deviations from their mean, and residuals in their own RMS.
    buckets = []
    for bucket_w, bucket_t, bucket_y, _, _, _ in parts:
        late = bucket_t * w - t * bucket_w
        miss = (bucket_y * w - y * bucket_w) * spread - shared * late
        time = _signed_root(late, spread * bucket_w * bucket_w)
        residual = _signed_root(miss, misses * spread * bucket_w * bucket_w)
        buckets.append((ratio(bucket_w, w), time, residual))
    between = sum(share * residual * residual for share, _, residual in buckets)
    freedom = len(buckets) - 2
    lingering = _lingering(between, freedom, sums.n - 2)

    rise = min(shared * shared, misses << 40)  # capped, to fit a float
    if between > ratio(rise, misses) * _SLIGHT * _SLIGHT:
        wanders = lingering > 0.75 and sums.n >= 200  # a step or a sharp knee
        if wanders or _bends(buckets, between, sums.n):
            return None, True
    per_ms = root_of_ratio(misses, spread * spread, 2 * (exponents[2] - exponents[1]))
    error = 1000 * per_ms * sqrt(between / freedom)
    # Noise that lingers through a bucket also links it to the next.
    return quantile(0.95, freedom) * error / max(1 - lingering, 0.25), False


def _signed_root(top: int, bottom: int) -> float:
    """Return top / sqrt(bottom)."""
    return root_of_ratio(top * top, bottom) * (-1 if top < 0 else 1)


def _lingering(between: float, bucket_freedom: int, sample_freedom: int) -> float:
    """Return the share of the variance in the buckets' means, beyond what white noise leaves."""
    return max(between - bucket_freedom / sample_freedom, 0)


def _bends(buckets: "list[Bucket]", between: float, n: int) -> bool:
    """Student's test of a square term, made orthogonal to the line."""
    m2, m3, m4 = (sum(share * time**k for share, time, _ in buckets) for k in (2, 3, 4))
    size = m4 - m2 * m2 - m3 * m3 / m2
    if size < 1e-4:  # the samples sit at only two times
        return False
    along = sum(share * (time * time - m3 / m2 * time) * miss for share, time, miss in buckets)
    bend = along * along / size
    freedom = len(buckets) - 3
    left = max(between - bend, 0)
    lingering = _lingering(left / max(1 - bend, 1e-6), freedom, n - 3)
    return bend * freedom * (1 - lingering) > left * quantile(_BEND_LEVEL, freedom) ** 2
