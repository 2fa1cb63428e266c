"""A fixed number of places for numbers, packed into small buffers.

A list would hold each float as an object of its own. Those end up spread all over a board's heap,
and leave no gap large enough to import a module or to save a file.
"""

from struct import pack_into, unpack_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A place is a 16-bit exponent, or one of these marks, and then 8 bytes.
_FLOAT, _WIDE = 1, 2
_PLACE_BYTES = 10
_BUFFER_BYTES = 32 * _PLACE_BYTES


class Ring:
    """Indexes wrap round. `wide` holds the rare numbers of more than 63 bits."""

    def __init__(self, length: int, buffers: "list[bytearray]", wide: "dict[int, Any]") -> None:
        self._length, self._buffers, self._wide = length, buffers, wide

    def copy(self) -> "Ring":
        # No loop in bytecode, so no timer can run part of the way through.
        return Ring(self._length, list(map(bytearray, self._buffers)), dict(self._wide))

    def put(self, index: int, number: "Any") -> None:
        start = index * _PLACE_BYTES % self._length
        buffer, at = self._buffers[start // _BUFFER_BYTES], start % _BUFFER_BYTES
        self._wide.pop(start, None)
        if type(number) is float:
            pack_into("<hd", buffer, at, _FLOAT, number)
            return
        mantissa, exponent = (number, 0) if type(number) is int else number.exact_pair
        if abs(mantissa) >> 63 or not -32768 <= exponent <= 0:
            self._wide[start] = number
            mantissa, exponent = 0, _WIDE
        pack_into("<hq", buffer, at, exponent, mantissa)

    def get(self, index: int) -> "Any":
        start = index * _PLACE_BYTES % self._length
        buffer, at = self._buffers[start // _BUFFER_BYTES], start % _BUFFER_BYTES
        mark = unpack_from("<h", buffer, at)[0]
        if mark == _WIDE:
            return self._wide[start]
        number = unpack_from("<d" if mark == _FLOAT else "<q", buffer, at + 2)[0]
        if mark >= 0:
            return number
        from .._saved.codec import Exact

        return Exact(number, mark)


def new_ring(places: int) -> Ring:
    length = places * _PLACE_BYTES
    return Ring(length, [bytearray(_BUFFER_BYTES) for _ in range(0, length, _BUFFER_BYTES)], {})
