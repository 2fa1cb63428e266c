"""Print results so that a board's can be compared with CPython's. A float goes as its 32 bits."""

import json
import struct
from binascii import hexlify

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _plain(value: "Any") -> "Any":
    if isinstance(value, float):
        value = struct.pack("<f", value)
    return hexlify(value).decode() if isinstance(value, bytes) else value


def exact(label: str, *values: "Any") -> None:
    """Report what must be the same everywhere, bit for bit."""
    print(json.dumps(["exact", label, [_plain(value) for value in values]]))


def close(label: str, *values: "Any") -> None:
    """Report floats that are worked out in the board's own precision."""
    print(json.dumps(["close", label, values]))


def own(label: str, *values: "Any") -> None:
    """Report what depends on the runtime."""
    print(json.dumps(["own", label, values]))
