"""Between floats and exact integers. Every int and float is a pair: mantissa * 2**exponent."""

from math import frexp, isfinite, ldexp

from . import MICROPYTHON, FitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Pair = tuple[int, int]

PRECISION = 24 if ldexp(1, 24) + 1 == ldexp(1, 24) else 53
MAX_INT_BITS = 2048 if MICROPYTHON else 16384
_TOP_EXPONENT, _BOTTOM_EXPONENT = (128, -149) if PRECISION == 24 else (1024, -1074)
# The Pico flushes subnormals to zero, so single precision does the same everywhere.
_SMALLEST = ldexp(1, -126) if PRECISION == 24 else 0.0


def _search_bit_length(n: int) -> int:
    if n < 0:  # a board takes longer to look up abs() than to do this
        n = -n
    bits = 0
    if n >> 120:
        for step in (1024, 120):
            while n >> step:
                n >>= step
                bits += step
    top = frexp(n)[1]
    return bits + top - (top > 0 and not n >> top - 1)  # the float may have rounded up


bit_length = getattr(int, "bit_length", _search_bit_length)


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
        return value if abs(value) >= _SMALLEST else 0.0
    if kind is int:
        if abs(value) >> MAX_INT_BITS:
            raise ValueError("%s is %s: the limit is %d" % (name, shown(value), MAX_INT_BITS))
        return value
    if kind is bool:
        return int(value)
    if hasattr(value, "__index__") or hasattr(value, "__float__"):
        from .foreign import int_or_float

        return real(int_or_float(value, name, MAX_INT_BITS), name)
    raise TypeError("%s must be a number, not %s" % (name, shown(value)))


def lossless(value: "Any", name: str) -> "Any":
    """Like real(), but keep a loaded number that is finer than this platform's floats."""
    return value if hasattr(value, "exact_pair") else real(value, name)


def split(value: "Any", name: str) -> "Pair":
    value = lossless(value, name)
    if type(value) is int:
        return value, 0
    if type(value) is not float:
        return value.exact_pair
    if not value:
        return 0, 0
    fraction, exponent = frexp(value)
    mantissa = int(ldexp(fraction, PRECISION))
    zeros = frexp(mantissa & -mantissa)[1] - 1  # without them, 0.5 widens a sum by 1 bit, not 24
    return mantissa >> zeros, exponent - PRECISION + zeros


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
    return size if size >= _SMALLEST else 0.0
