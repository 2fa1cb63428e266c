"""A line's sums over whole arrays of 16-bit readings, in viper.

No word overflows within a run of 128 readings: a plain sum stays below 2**23, and the sum of
running totals below 2**30. A product may fill all 32 bits, so products are summed twice: whole,
which wraps, and by their top halves, which tells how often it did.
"""

from array import array

import micropython
from micropython import const

from .limbs import carry, to_int
from .sums import Sums

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .viper_types import ptr16, ptr32, uint

_RUN = const(128)
_BITS = const(12)
_MASK = const(0xFFF)
_LANE = const(8)  # 96 bits: the largest sum over 2**30 readings has 76

_SUM_Y = const(0)
_SUM_YY = const(_LANE)
_SUM_XY = const(2 * _LANE)
_SUM_X = const(3 * _LANE)
_SUM_XX = const(4 * _LANE)
_PAIRS_END = const(5 * _LANE)
_SUM_TOTALS = const(_SUM_XY)  # a ramp keeps this instead, and needs no lane beyond it
_RAMP_END = const(3 * _LANE)


def sums_of_readings(xs: "Any", ys: "Any") -> "Sums | None":
    """Return the sums for an array('H') against another or a range. Other input gives None."""
    if not _is_readings(ys) or not (type(xs) is range or _is_readings(xs)) or len(xs) != len(ys):
        return None
    slots = new_slots()
    if type(xs) is range:
        add_ramp(slots, ys, 0, len(ys))
        return ramp_sums(slots, len(ys), xs.start, xs.step)
    _add_pairs(slots, xs, ys, len(ys))
    lanes = (_SUM_X, _SUM_Y, _SUM_XX, _SUM_XY, _SUM_YY)
    return _sums([len(ys)] + [to_int(slots, lane, lane + _LANE) for lane in lanes])


def new_slots() -> "array[int]":
    return array("i", bytes(4 * _PAIRS_END))


def ramp_sums(slots: "array[int]", n: int, start: int, step: int) -> Sums:
    """Return the sums of the n readings given to add_ramp, against x = start + step * i."""
    y, yy, totals = (to_int(slots, at, at + _LANE) for at in (_SUM_Y, _SUM_YY, _SUM_TOTALS))
    i = n * (n - 1) // 2
    ii = i * (2 * n - 1) // 3
    iy = n * y - totals  # reading i is in n - i of the running totals
    xx = start * (start * n + 2 * step * i) + step * step * ii
    return _sums([n, start * n + step * i, y, xx, start * y + step * iy, yy])


def _sums(values: "list[int]") -> Sums:
    return Sums(values[0], 0, 0, [0, 0, 0], values)


def _is_readings(values: object) -> bool:
    return type(values) is array and repr(values[:0]) == "array('H')"  # there is no .typecode


@micropython.viper
def add_ramp(slots: object, readings: object, at: int, end: int):
    lanes = ptr32(slots)
    while at < end:
        count = end - at if end - at < _RUN else _RUN
        for i in range(_LANE):  # the readings so far are in every running total of this run
            lanes[_SUM_TOTALS + i] += lanes[_SUM_Y + i] * count
        _ramp_run(readings, at, count, slots)
        carry(slots, 0, _RAMP_END)
        at += count


@micropython.viper
def _ramp_run(reading: ptr16, y: int, total: int, lanes: ptr32):
    """Add `total` readings from index `y`. Viper keeps only its first three names in registers."""
    reading = ptr16(int(reading) + 2 * y)
    end = int(reading) + 2 * total
    total = 0
    totals = 0
    squares = 0
    tops = 0
    while int(reading) != end:
        y = reading[0]
        total += y
        totals += total
        y *= y
        squares += y
        tops += int(uint(y) >> 16)
        reading = ptr16(int(reading) + 2)
    lanes[_SUM_Y] += total
    lanes[_SUM_TOTALS] += totals
    lanes[_SUM_YY] += squares - (tops << 16)
    lanes[_SUM_YY + 1] += tops << 16 - _BITS


@micropython.viper
def _add_pairs(slots: object, xs: object, ys: object, end: int):
    at = 0
    while at < end:
        count = end - at if end - at < _RUN else _RUN
        _pairs_run(at, count, 0, xs, ys, slots)
        carry(slots, 0, _PAIRS_END)
        at += count


@micropython.viper
def _pairs_run(x: int, y: int, product: int, xs: ptr16, ys: ptr16, lanes: ptr32):
    """Add `y` pairs from index `x`. Viper keeps only its first three names in registers."""
    xs = ptr16(int(xs) + 2 * x)
    ys = ptr16(int(ys) + 2 * x)
    end = int(xs) + 2 * y
    sum_x = sum_y = xx = xy = yy = xx_tops = xy_tops = yy_tops = 0
    while int(xs) != end:
        x = xs[0]
        y = ys[0]
        sum_x += x
        sum_y += y
        product = x * x
        xx += product
        xx_tops += int(uint(product) >> 16)
        product = x * y
        xy += product
        xy_tops += int(uint(product) >> 16)
        product = y * y
        yy += product
        yy_tops += int(uint(product) >> 16)
        xs = ptr16(int(xs) + 2)
        ys = ptr16(int(ys) + 2)
    lanes[_SUM_X] += sum_x
    lanes[_SUM_Y] += sum_y
    lanes[_SUM_XX] += xx - (xx_tops << 16)
    lanes[_SUM_XY] += xy - (xy_tops << 16)
    lanes[_SUM_YY] += yy - (yy_tops << 16)
    lanes[_SUM_XX + 1] += xx_tops << 16 - _BITS
    lanes[_SUM_XY + 1] += xy_tops << 16 - _BITS
    lanes[_SUM_YY + 1] += yy_tops << 16 - _BITS
