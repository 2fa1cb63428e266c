"""The loops of `blocks.py` in viper. A word that ends below what was added to it has wrapped."""

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .viper_types import ptr16, ptr32, uint

_SQUARES = const(0)
_TOTALS = const(2)
_TOTAL = const(4)


@micropython.viper
def add_moments(moments: ptr32, ys: ptr16, count: int):
    squares = uint(moments[_SQUARES])
    totals = uint(moments[_TOTALS])
    total = uint(moments[_TOTAL])
    for i in range(count):
        y = uint(ys[i])
        total += y
        totals += total
        if totals < total:
            moments[_TOTALS + 1] += 1
        y *= y
        squares += y
        if squares < y:
            moments[_SQUARES + 1] += 1
    moments[_SQUARES] = squares
    moments[_TOTALS] = totals
    moments[_TOTAL] = total


@micropython.viper
def add_products(products: ptr32, xs: ptr16, ys: ptr16, count: int):
    low = uint(products[0])
    for i in range(count):
        product = uint(xs[i] * ys[i])
        low += product
        if low < product:
            products[1] += 1
    products[0] = low
