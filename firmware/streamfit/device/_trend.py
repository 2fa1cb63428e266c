"""Readings against time, as a dozen buckets in constant memory.

A mark is (time_ms, clipped, sums): the running totals at some moment. A trend is a tuple of marks:
one where each bucket opens, then one for now. Sums subtract exactly, so a bucket is the difference
of two marks, and dropping a mark merges two buckets or, at the far end, forgets one.
"""

from .._exact.dyadic import bit_length, ratio, split
from .._exact.sums import Sums, empty, merged
from .._model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._fit import Fit

    Mark = tuple[int, int, Sums]
    Trend = tuple[Mark, ...]

BUCKETS = 12  # closed ones, beside the one that is filling
EMPTY: "Trend" = ((0, 0, empty(3)),)


def extended(trend: "Trend", now: "Mark", window_ms: "int | None") -> "Trend":
    """Return the trend with new totals, which hold at most one more sample."""
    time_ms = now[0]
    _, clipped, sums = trend[-1]
    marks = list(trend[:-1])
    if not marks or _is_full(marks, time_ms, sums.n, window_ms):
        marks.append((time_ms, clipped, _packed(sums)))
    while window_ms and time_ms - marks[0][0] >= window_ms:
        del marks[0]
    if len(marks) > BUCKETS + 1:
        sizes = [after[2].n - before[2].n for before, after in zip(marks, marks[2:])]
        del marks[sizes.index(min(sizes)) + 1]  # merge the two smallest neighbours
    marks.append(now)
    return tuple(marks)


def _is_full(marks: "list[Mark]", time_ms: int, n: int, window_ms: "int | None") -> bool:
    opened_ms, _, before = marks[-1]
    if window_ms and (time_ms - opened_ms) * BUCKETS >= window_ms:
        return True
    dropped = marks[0][2].n
    if window_ms and dropped:  # the window is moving, so time alone decides
        return False
    return (n - before.n) * BUCKETS > n - dropped


def total(trend: "Trend") -> Sums:
    return merged(trend[-1][2], _unpacked(trend[0][2]), -1)


def unpacked(trend: "Trend") -> "Trend":
    return tuple((time_ms, clipped, _unpacked(sums)) for time_ms, clipped, sums in trend)


def _packed(sums: Sums) -> Sums:
    """Put the values in bytes with room to spare, so that the heap does not creep as they grow."""
    size = (bit_length(max(sums.values)) // 256 + 1) * 32  # a sum of squares bounds the others
    bias = 1 << 8 * size - 1
    return Sums(*sums[:4], b"".join((value + bias).to_bytes(size, "big") for value in sums.values))


def _unpacked(sums: Sums) -> Sums:
    data = sums.values
    if not isinstance(data, bytes):
        return sums
    size = len(data) // 6
    bias = 1 << 8 * size - 1
    values = [int.from_bytes(data[i * size : (i + 1) * size], "big") - bias for i in range(6)]
    return Sums(*sums[:4], values)


def fit_per_second(trend: "Trend") -> "Fit":
    sums = total(trend)
    # To stay whole, each sum is multiplied by 1000 ** 2 and divided by 1000 for each time in it.
    scales = (1_000_000, 1000, 1_000_000, 1, 1000, 1_000_000)
    values = [value * scale for value, scale in zip(sums.values, scales)]
    return Model()._fit(Sums(sums.n, sums.skipped, 0, sums.exponents, values), scales[0])


def seconds_until(trend: "Trend", y: float, since_ms: int) -> "float | None":
    """Return how long after `since_ms` past its end the trend reaches y, if it ever will."""
    sums = total(trend)
    w, t, level, tt, ty, _ = sums.values
    mantissa, exponent = split(y, "y")
    Model()._fit(sums)  # says why, if there is no line
    # In integers to the end: a float would lose the seconds of a long run.
    unit = min(exponent, sums.exponents[2])
    up = sums.exponents[2] - unit
    shared = w * ty - t * level << up
    gap = (w * mantissa << exponent - unit) - (level << up)
    now = trend[-1][0] + since_ms << -sums.exponents[1]
    ahead = gap * (w * tt - t * t) + (t - w * now) * shared
    if not shared or ahead * shared < 0:
        return None
    return ratio(ahead, 1000 * w * shared, sums.exponents[1])
