"""From floats to exact integers. Every int and float is a pair: mantissa * 2**exponent."""

from math import frexp, isfinite, ldexp

from . import MICROPYTHON

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Pair = tuple[int, int]

PRECISION = 24 if ldexp(1, 24) + 1 == ldexp(1, 24) else 53
MAX_INT_BITS = 2048 if MICROPYTHON else 16384
# The Pico flushes subnormals to zero, so single precision does the same everywhere.
SMALLEST = ldexp(1, -126) if PRECISION == 24 else 0.0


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
        return value if abs(value) >= SMALLEST else 0.0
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


def whole(value: "Any", name: str, low: int, high: int) -> int:
    number = real(value, name)
    if not low <= number <= high or number != int(number):
        raise ValueError(
            "%s must be a whole number from %d to %d, not %s" % (name, low, high, shown(value))
        )
    return int(number)


def lossless(value: "Any", name: str) -> "Any":
    """Like real(), but keep a loaded number that is finer than this platform's floats."""
    return value if hasattr(value, "exact_pair") else real(value, name)


def split(value: "Any", name: str) -> "Pair":
    kind = type(value)
    if kind is int:
        return real(value, name), 0  # type: ignore[return-value]
    if kind is not float:
        return value.exact_pair if hasattr(value, "exact_pair") else split(real(value, name), name)
    fraction, exponent = frexp(real(value, name))
    if not fraction:
        return 0, 0
    mantissa = int(ldexp(fraction, PRECISION))
    zeros = frexp(mantissa & -mantissa)[1] - 1  # without them, 0.5 widens a sum by 1 bit, not 24
    return mantissa >> zeros, exponent - PRECISION + zeros
