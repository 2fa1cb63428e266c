"""Reads the saved format from a file, a few bytes at a time. docs/internals.md defines it."""

import gc
from binascii import crc32

from .._exact import MICROPYTHON
from .._exact.numbers import MAX_INT_BITS, PRECISION, Exact, bit_length, ratio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, TypeVar

    Built = TypeVar("Built")

MAGIC = b"SFIT"
VERSION = 1
NONE, POSITIVE, NEGATIVE, TEXT, LIST, BYTES = range(6)
MOST_DEPTH = 8
PIECE_BYTES = 128  # a heap that is never compacted may have no room for much more
_LONG_LIST = 32  # values
_COLLECT_BYTES = 512
# Above any sum's: 21 of the smallest floats multiplied on a board, and 41 on the host.
_MOST_EXPONENT = 4 * MAX_INT_BITS
_FLOAT_EXPONENTS = -126 if PRECISION == 24 else -1074


def load(file: "Any", build: "Callable[[Any], Built]", lazy: bool = False) -> "Built":
    """Return build(record), or raise ValueError to say what is wrong with the file.

    With `lazy`, a list of over 32 values stays in the file. `build` can only iterate over it, and
    take its len().
    """
    start = file.read(5)
    if start[:4] != MAGIC[: len(start)]:
        raise ValueError("not streamfit's saved state: it does not start with SFIT")
    size = file.seek(0, 2)
    if size < 10 or checksum_of(file) != int.from_bytes(file.read(4), "little"):
        raise ValueError("the saved state is cut short or damaged: its checksum is wrong")
    if start[4] > VERSION:
        raise ValueError("the saved state has the newer format %d: upgrade streamfit" % start[4])
    try:
        reader = Reader(file, 5, size - 4, lazy)
        record = reader.value(0)
        if start[4] != VERSION or reader.at < size - 4:
            raise ValueError("its frame is damaged")
        return build(record)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise ValueError("the saved state cannot be used: %s" % error)


def checksum_of(file: "Any") -> int:
    """Read all but a file's last four bytes, and return their CRC."""
    crc, size = 0, file.seek(0, 2) - 4
    file.seek(0)
    for at in range(0, size, PIECE_BYTES):
        crc = crc32(file.read(min(size - at, PIECE_BYTES)), crc)
    return crc


class Reader:
    """The values from `at` to `end` in a file."""

    def __init__(self, file: "Any", at: int, end: int, lazy: bool = False) -> None:
        self._file, self.at, self._end, self._lazy = file, at, end, lazy
        file.seek(at)

    def value(self, depth: int, wanted: bool = True) -> "Any":
        tag = self._take(1)[0]
        if tag == NONE:
            return None
        if tag > BYTES or depth > MOST_DEPTH:
            raise ValueError("a value is damaged")
        count = self._count()
        if tag == LIST:
            if wanted and not (self._lazy and count > _LONG_LIST):
                return [self.value(depth + 1) for _ in range(count)]
            start = self.at
            for _ in range(count):
                self.value(depth + 1, False)
            return _LongList(self._file, start, self.at, count)
        content = self._take(count)
        if tag == BYTES:
            return content
        if tag == TEXT:
            return content.decode()
        folded = self._count()
        return wanted and _number(tag, content, folded)

    def _take(self, count: int) -> bytes:
        # What is read among its own garbage ends up spread over every gap in the heap.
        if MICROPYTHON and self._lazy and (self.at % _COLLECT_BYTES) + count >= _COLLECT_BYTES:
            gc.collect()
        self.at += count
        if self.at > self._end:
            raise ValueError("a value is cut short")
        return self._file.read(count)

    def _count(self) -> int:
        count = 0
        for shift in (0, 7, 14, 21):
            byte = self._take(1)[0]
            count |= (byte & 127) << shift
            if byte < 128:
                return count
        raise ValueError("a length is damaged")


class _LongList:
    def __init__(self, file: "Any", start: int, end: int, count: int) -> None:
        self._file, self._start, self._end, self._count = file, start, end, count

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> "Iterator[Any]":
        reader = Reader(self._file, self._start, self._end, True)
        while reader.at < self._end:
            self._file.seek(reader.at)  # another list may have been read meanwhile
            yield reader.value(0)


def _number(tag: int, digits: bytes, folded: int) -> "Any":
    size = int.from_bytes(digits, "little")
    mantissa = -size if tag == NEGATIVE else size
    exponent = -(folded + 1) // 2 if folded & 1 else folded // 2
    if abs(exponent) > _MOST_EXPONENT:
        raise ValueError("a number is too wide for this platform")
    bits = bit_length(mantissa)
    if exponent >= 0 and bits + exponent <= MAX_INT_BITS:
        return mantissa << exponent
    if _FLOAT_EXPONENTS <= exponent < 0 and bits <= PRECISION:
        return ratio(mantissa, 1, exponent)
    return Exact(mantissa, exponent)
