"""A line's sums over whole arrays of 16-bit readings.

Two loops do the work, in place and with no allocation. Each takes a buffer or an address, and a
count above 0:

    add_moments(moments, ys, count)      sum(y * y), the sum of y's running totals, sum(y)
    add_products(products, xs, ys, count)    sum(x * y)

sum(y) has 32 bits and must fit them, as any 2**16 readings do, or 2**20 readings of 12 bits. The
others have 64, and are at most 2**20 times as large.
"""

from array import array
from struct import unpack

from .sums import Sums, merged

try:
    from .blocks_thumb import add_moments, add_products
except SyntaxError:  # not an ARM chip
    from .blocks_viper import add_moments, add_products

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_RUN = 1 << 16


def sums_of_readings(xs: "Any", ys: "Any") -> "Sums | None":
    """Return the sums for an array('H') against another or a range. Other input gives None."""
    ramp = type(xs) is range
    if not (_is_readings(ys) and (ramp or _is_readings(xs)) and len(xs) == len(ys)):
        return None
    total = None
    for at in range(0, len(ys), _RUN):
        run = memoryview(ys)[at : at + _RUN]
        if ramp:
            sums = ramp_sums(_moments(run), len(run), xs.start + xs.step * at, xs.step)
        else:
            sums = _pair_sums(memoryview(xs)[at : at + _RUN], run)
        total = merged(total, sums) if total else sums
    return total


def new_moments() -> bytearray:
    return bytearray(20)


def ramp_sums(moments: bytearray, n: int, start: int, step: int) -> Sums:
    """Return the sums of the n readings given to add_moments, against x = start + step * i."""
    yy, totals, y = unpack("<QQI", moments)
    i = n * (n - 1) // 2
    ii = i * (2 * n - 1) // 3
    iy = n * y - totals  # reading i is in n - i of the running totals
    xx = start * (start * n + 2 * step * i) + step * step * ii
    return Sums(n, 0, 0, [0, 0, 0], [n, start * n + step * i, y, xx, start * y + step * iy, yy])


def _pair_sums(xs: memoryview, ys: memoryview) -> Sums:
    n = len(ys)
    xx, _, x = unpack("<QQI", _moments(xs))
    yy, _, y = unpack("<QQI", _moments(ys))
    products = bytearray(8)
    add_products(products, xs, ys, n)
    return Sums(n, 0, 0, [0, 0, 0], [n, x, y, xx, unpack("<Q", products)[0], yy])


def _moments(readings: memoryview) -> bytearray:
    moments = new_moments()
    add_moments(moments, readings, len(readings))
    return moments


def _is_readings(values: object) -> bool:
    return type(values) is array and repr(values[:0]) == "array('H')"  # there is no .typecode
