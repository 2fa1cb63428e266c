"""Wide integers that viper can add to: a lane of 32-bit slots holds sum(slot[i] * 4096**i).

Between carries a slot may hold more than a 12-bit limb. Carried limbs run from -2048 to 2047, so a
negative lane leaves its top slots zero, and lanes can sit end to end.
"""

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from .viper_types import ptr8, ptr32

_BITS = const(12)
_HALF = const(2048)


@micropython.viper
def carry(slots: ptr32, at: int, end: int):
    above = 0
    while at < end:
        above += slots[at]
        if above:
            limb = above
            above = (above + _HALF) >> _BITS
            slots[at] = limb - (above << _BITS)
        else:
            slots[at] = 0
        at += 1


@micropython.viper
def _pack(slots: ptr32, at: int, out: ptr8, size: int) -> bool:
    """Fill `out` with carried limbs, in two's complement. Return whether they are negative."""
    pending = 0
    bits = 0
    for i in range(size):
        if bits < 8:
            pending += slots[at] << bits
            bits += _BITS
            at += 1
        out[i] = pending
        pending >>= 8
        bits -= 8
    return pending < 0


def to_int(slots: "array[int]", start: int, end: int) -> int:
    """Return the value of a carried lane."""
    size = (end - start) * _BITS >> 3
    packed = bytearray(size)
    negative = _pack(slots, start, packed, size)
    value = int.from_bytes(packed, "little")
    return value - (1 << 8 * size) if negative else value
