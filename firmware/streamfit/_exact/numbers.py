"""From floats to exact integers, and back with one rounding.

Every int and float is exactly a pair: mantissa * 2**exponent.
"""

from math import frexp, isfinite, ldexp, sqrt

from . import MICROPYTHON, FitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Pair = tuple[int, int]

PRECISION = 24 if ldexp(1, 24) + 1 == ldexp(1, 24) else 53
MAX_INT_BITS = 2048 if MICROPYTHON else 16384
# The Pico flushes subnormals to zero, so single precision does the same everywhere.
SMALLEST = ldexp(1, -126) if PRECISION == 24 else 0.0
_TOP_EXPONENT, _BOTTOM_EXPONENT = (128, -149) if PRECISION == 24 else (1024, -1074)
# Between these, an int converts to a float with no overflow.
_LEAST_INT, _MOST_INT = -1 << 120, 1 << 120


def _search_bit_length(n: int) -> int:
    if n < 0:  # a board takes longer to look up abs() than to do this
        n = -n
    bits = 0
    if n > _MOST_INT:
        for step in (1024, 120):
            while n >> step:
                n >>= step
                bits += step
    top = frexp(n)[1]
    return bits + top - (top > 0 and not n >> top - 1)  # the float may have rounded up


bit_length = getattr(int, "bit_length", _search_bit_length)


class Exact:
    """A number that this platform's floats cannot hold, such as a laptop's 0.1 on a board."""

    def __init__(self, mantissa: int, exponent: int) -> None:
        self.exact_pair = mantissa, exponent

    def __float__(self) -> float:
        return ratio(self.exact_pair[0], 1, self.exact_pair[1])

    def __repr__(self) -> str:
        return repr(float(self))


def shown(value: object) -> str:
    """Return a value as an error message should quote it."""
    if isinstance(value, int) and abs(value) >> 128:
        return "an integer of %d bits" % bit_length(value)
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def real(value: "Any", name: str) -> float:
    """Return the value as a finite int or float, or raise an error that names it."""
    kind = type(value)
    if kind is float:
        if not isfinite(value):
            raise ValueError("%s must be finite, not %r" % (name, value))
        return value if abs(value) >= SMALLEST else 0.0
    if kind is int:
        if abs(value) >> MAX_INT_BITS:
            raise ValueError("%s is %s: the limit is %d" % (name, shown(value), MAX_INT_BITS))
        return value
    if kind is bool:
        return int(value)
    if kind is Exact:
        return real(float(value), name)
    if hasattr(value, "__index__") or hasattr(value, "__float__"):
        from .foreign import int_or_float

        return real(int_or_float(value, name, MAX_INT_BITS), name)
    raise TypeError("%s must be a number, not %s" % (name, shown(value)))


def whole(value: "Any", name: str, low: int, high: int) -> int:
    number = real(value, name)
    if not low <= number <= high or number != int(number):
        raise ValueError(
            "%s must be a whole number from %d to %d, not %s" % (name, low, high, shown(value))
        )
    return int(number)


def lossless(value: "Any", name: str) -> "Any":
    """Like real(), but keep a loaded number that is finer than this platform's floats."""
    return value if type(value) is Exact else real(value, name)


def split(value: "Any", name: str) -> "Pair":
    kind = type(value)
    if kind is int:
        return real(value, name), 0  # type: ignore[return-value]
    if kind is not float:
        return value.exact_pair if kind is Exact else split(real(value, name), name)
    fraction, exponent = frexp(real(value, name))
    if not fraction:
        return 0, 0
    mantissa = int(ldexp(fraction, PRECISION))
    zeros = frexp(mantissa & -mantissa)[1] - 1  # without them, 0.5 widens a sum by 1 bit, not 24
    return mantissa >> zeros, exponent - PRECISION + zeros


def shifted(n: int, bits: int) -> int:
    return n << bits if bits >= 0 else n >> -bits


def ratio(top: int, bottom: int, exponent: int = 0) -> float:
    """Return the float nearest to top / bottom * 2**exponent."""
    if not top:
        return 0.0
    if _LEAST_INT < top < _MOST_INT and _LEAST_INT < bottom < _MOST_INT:
        shift = PRECISION + 3 + frexp(bottom)[1] - frexp(top)[1]  # either may be one too many
    else:
        shift = PRECISION + 2 + bit_length(bottom) - bit_length(top)
    negative = (top < 0) != (bottom < 0)
    if negative:
        top = -top
    quotient, rest = divmod(top << shift, bottom) if shift > 0 else divmod(top, bottom << -shift)
    size = nearest(quotient, rest, exponent - shift)
    return -size if negative else size


def root_of_ratio(top: int, bottom: int, exponent: int = 0) -> float:
    """Return the float nearest to sqrt(top / bottom * 2**exponent)."""
    if not top:
        return 0.0
    shift = 2 * PRECISION + 4 + bit_length(bottom) - bit_length(top)
    shift += (shift - exponent) & 1
    square, rest = divmod(top << max(shift, 0), bottom << max(-shift, 0))
    root = int(sqrt(square))
    root = (root + square // root) >> 1  # Newton's step never lands below the root
    while root * root > square:
        root -= 1
    return nearest(root, rest or square - root * root, (exponent - shift) >> 1)


def nearest(mantissa: int, rest: int, exponent: int) -> float:
    """Round a mantissa with 2 to 5 spare bits, ties to even. A nonzero `rest` lies below them."""
    if -120 < exponent < 90:
        # Far from a float's limits, converting is the one rounding. Even a board, which converts
        # 16 bits at a time, is exact until the last 16. An odd last bit stands for the rest.
        return ldexp(mantissa | 1 if rest else mantissa, exponent)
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
