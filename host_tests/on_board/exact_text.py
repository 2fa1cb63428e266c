"""Carry values between the host and a board as source text. Decimals would lose a float's bits."""

import struct


def single(bits: int) -> float:
    return struct.unpack("<f", struct.pack("<I", bits))[0]


def text(value: object) -> str:
    """Return an expression for the value, with each float rounded to single precision."""
    if isinstance(value, float):
        return "single(%d)" % struct.unpack("<I", struct.pack("<f", value))[0]
    if isinstance(value, (list, tuple)):
        items = "".join([text(item) + "," for item in value])
        return ("[%s]" if isinstance(value, list) else "(%s)") % items
    return repr(value)
