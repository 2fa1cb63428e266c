"""The saved format: nested lists of exact numbers and text, framed by a version and a CRC.

docs/internals.md defines it. A program that only opens a file needs `reading` alone.
"""

from binascii import crc32
from io import BytesIO

from .._exact.numbers import Exact, bit_length, split
from .._exact.sums import Sums, limit_bits, units
from .reading import (
    BYTES,
    LIST,
    MAGIC,
    MOST_DEPTH,
    NEGATIVE,
    NONE,
    PIECE_BYTES,
    POSITIVE,
    TEXT,
    VERSION,
    Reader,
    load,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from .reading import Built


class Values:
    """A list in a record, whose `count` values are made one by one as they are written."""

    def __init__(self, count: int, values: "Iterable[Any]") -> None:
        self._count, self._values = count, values

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> "Iterator[Any]":
        return iter(self._values)


def dump(record: "list[Any]", emit: "Callable[[Any], object]") -> int:
    """Give `emit` the record's bytes in small pieces, and return their checksum."""
    writer = _Writer(emit)
    writer.send(MAGIC + bytes([VERSION]))
    writer.value(record)
    writer.flush()
    emit(writer.crc.to_bytes(4, "little"))
    return writer.crc


def checksum(record: "list[Any]") -> int:
    return dump(record, len)


def encode(record: "list[Any]") -> bytes:
    pieces: list[bytes] = []
    dump(record, lambda piece: pieces.append(bytes(piece)))
    return b"".join(pieces)


def decode(data: bytes, build: "Callable[[Any], Built]") -> "Built":
    """Return build(record), or raise ValueError to say what is wrong with the bytes."""
    if not isinstance(data, (bytes, bytearray, memoryview)):
        raise TypeError("saved state is bytes, not " + type(data).__name__)
    return load(BytesIO(bytes(data)), build)


def packed(values: "Iterable[Any]") -> bytearray:
    """Return values as bytes, which unpacked() reads without holding them all at once."""
    content = bytearray()
    writer = _Writer(content.extend)
    for value in values:
        writer.value(value)
    writer.flush()
    return content


def unpacked(content: bytes) -> "Iterator[Any]":
    if type(content) is not bytes:
        raise ValueError("a value is damaged")
    reader = Reader(BytesIO(content), 0, len(content))
    while reader.at < len(content):
        yield reader.value(MOST_DEPTH)


def sums_record(sums: Sums) -> "list[Any]":
    return list(sums[:3]) + [list(map(Exact, sums.values, units(sums.exponents)))]


def sums_from(record: "Any", columns: int, even: bool = False) -> Sums:
    n, skipped, clamped, numbers = record
    if not all(type(count) is int and count >= 0 for count in (n, skipped, clamped)):
        raise ValueError("a count is damaged")
    pairs = [split(number, "a sum") for number in numbers]
    if len(pairs) != columns * (columns + 1) // 2:
        raise ValueError("it has the wrong number of sums")
    # Give each column the highest exponent in which all of its sums are whole.
    weight = min(pairs[0][1], 0)
    exponents = [0] * columns
    at = 0
    for i in range(columns):
        exponents[i] = min(exponents[i], (pairs[at][1] - weight) // 2)
        for j in range(i + 1, columns):
            exponents[j] = min(exponents[j], pairs[at + j - i][1] - weight - exponents[i])
        at += columns - i
    exponents[0] = weight
    scaled = list(zip(pairs, units(exponents)))
    limit = limit_bits(columns, even) * 5 // 4  # these exponents may be below the learner's
    if any(m and bit_length(m) + e - unit > limit for (m, e), unit in scaled):
        raise ValueError("its sums are too wide for this platform")
    return Sums(n, skipped, clamped, exponents, [m << e - unit for (m, e), unit in scaled])


class _Writer:
    def __init__(self, emit: "Callable[[Any], object]") -> None:
        self._emit, self._piece, self.crc = emit, bytearray(), 0

    def value(self, value: "Any") -> None:
        if value is None:
            self._piece.append(NONE)
        elif isinstance(value, str):
            self._run(TEXT, value.encode())
        elif isinstance(value, (bytes, bytearray, memoryview)):
            self._run(BYTES, value)
        elif isinstance(value, (list, tuple, Values)):
            left = len(value)
            self._piece.append(LIST)
            self._count(left)
            for each in value:
                self.value(each)
                left -= 1
            if left:  # the file would have a right checksum, and never open
                raise ValueError("a list changed its length while it was saved")
        else:
            mantissa, exponent = split(value, "a saved number")
            zeros = bit_length(mantissa & -mantissa) - 1
            size, exponent = (abs(mantissa) >> zeros, exponent + zeros) if mantissa else (0, 0)
            digits = size.to_bytes((bit_length(size) + 7) // 8, "little")
            self._run(NEGATIVE if mantissa < 0 else POSITIVE, digits)
            self._count(2 * exponent if exponent >= 0 else -2 * exponent - 1)
        if len(self._piece) >= PIECE_BYTES:
            self.flush()

    def send(self, data: "Any") -> None:
        self.crc = crc32(data, self.crc)
        self._emit(data)

    def flush(self) -> None:
        self.send(self._piece)
        self._piece = bytearray()

    def _run(self, tag: int, content: "bytes | bytearray | memoryview") -> None:
        self._piece.append(tag)
        self._count(len(content))
        if len(content) < PIECE_BYTES:
            self._piece.extend(content)
        else:
            self.flush()
            self.send(content)

    def _count(self, count: int) -> None:
        while count > 127:
            self._piece.append(count & 127 | 128)
            count >>= 7
        self._piece.append(count)
