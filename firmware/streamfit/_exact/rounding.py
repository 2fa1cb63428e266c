"""From exact integers back to a float, rounded once."""

from math import ldexp

from . import FitError
from .dyadic import PRECISION, SMALLEST, bit_length

_TOP_EXPONENT, _BOTTOM_EXPONENT = (128, -149) if PRECISION == 24 else (1024, -1074)


def ratio(top: int, bottom: int, exponent: int = 0) -> float:
    """Return the float nearest to top / bottom * 2**exponent."""
    if not top:
        return 0.0
    shift = PRECISION + 2 + bit_length(bottom) - bit_length(top)
    negative = (top < 0) != (bottom < 0)
    if negative:
        top = -top
    quotient, rest = divmod(top << shift, bottom) if shift > 0 else divmod(top, bottom << -shift)
    size = nearest(quotient, rest, exponent - shift)
    return -size if negative else size


def nearest(mantissa: int, rest: int, exponent: int) -> float:
    """Round a mantissa with a few spare bits, ties to even. A nonzero `rest` lies below them."""
    spare = 1
    while mantissa >> PRECISION + spare:
        spare += 1
    bits = PRECISION + spare
    if exponent + spare < _BOTTOM_EXPONENT:
        spare = _BOTTOM_EXPONENT - exponent
    kept = mantissa >> spare - 1
    if kept & 1 and (rest or kept & 2 or kept << spare - 1 != mantissa):
        kept += 1
    kept >>= 1
    if bits + exponent + (kept >> PRECISION) > _TOP_EXPONENT:
        raise FitError("the result is too large for a float: shift or rescale x or y")
    size = ldexp(kept, exponent + spare)
    return size if size >= SMALLEST else 0.0
