"""A log on disk: its columns, its rows a block at a time, and a reader for each column."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from ..errors import CommandError
from .dropped import Dropped, counted, quoted
from .formats import table_of
from .formats.xlsx import ZIP_SIGNATURE
from .layout import Column, find_layout
from .numbers import BARE, Dress, NumberReader, ambiguous_mark, mark_shown_by
from .sieve import Block, Sieve
from .table import Table, ignore
from .times import TimeReader, check_format

_SERIAL_DATE = re.compile(r"4\d{4}([.,]\d+)?")  # 2009 to 2036
_RUN_TOGETHER = re.compile(r"20\d\d(0[1-9]|1[0-2])[0-3]\d(?P<clock>\d{4}(\d\d)?)?")
_DATED = re.compile(r"dat[eu]|^time(stamp)?$", re.IGNORECASE)
_HUNDREDS = re.compile(r"-?\d{3}")
_PIECE = 1 << 20


@contextmanager
def open_log(
    path: str | Path,
    *,
    encoding: str = "utf-8",
    decimal: str | None = None,
    time_format: str | None = None,
    sheet: str | None = None,
) -> Iterator["Log"]:
    """Open a file, or standard input for "-". `decimal` is "." or ",", for where it is in doubt."""
    if time_format is not None:
        check_format(time_format)
    with ExitStack() as stack:
        try:
            "\n".encode(encoding)
            source = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise CommandError(f"cannot read {path}: {error.strerror}") from error
        except LookupError as error:
            raise CommandError(f"--encoding {encoding} is not a known text encoding") from error
        if path == "-" or not os.path.isfile(path):
            # A pipe gives its lines once, and an ambiguous cell is settled by reading ahead.
            path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "log"
            _copy(source, path)
        yield Log(table_of(Path(path), encoding, decimal, time_format, sheet), decimal, time_format)


def _copy(source: BinaryIO, path: Path) -> None:
    with open(path, "wb") as copy:
        piece = source.read(_PIECE)
        is_text = not piece.startswith(ZIP_SIGNATURE)
        while copy.write(piece):
            if is_text and b"\n" not in piece and b"\r" not in piece:
                return  # the end, or a line that will be refused for its length, and may be endless
            piece = source.read(_PIECE)


class Log:
    def __init__(self, table: Table, decimal: str | None, time_format: str | None) -> None:
        self.table, self.decimal, self._time_format = table, decimal, time_format
        self.layout = find_layout(table, time_format)
        self.columns = self.layout.columns
        self.dropped = Dropped()
        self.notes = dict.fromkeys(table.notes)  # a set that keeps its order
        if self.layout.above:
            line, cells = self.layout.above[0]
            example = quoted(" ".join(cells).strip())
            count = counted(len(self.layout.above), "line")
            self.note(f"passed over {count} above the data (line {line} {example})")
        names, width = len(self.layout.header), len(self.columns)
        if 0 < names < width and self.columns[-1].example and not self.columns[-1].header:
            count = counted(names, "name")
            self.note(f"the header has {count} for {width} columns, matched from the left")
        if time_format and not any(column.is_time for column in self.columns):
            raise CommandError(f"no column holds times that match --time-format {time_format}")

    def note(self, text: str) -> None:
        self.notes[text] = None

    def numeric_columns(self) -> list[Column]:
        """Return the columns of numbers and of times, with a time in several cells only once."""
        found: dict[int, Column] = {}
        for column in sorted(self.columns, key=lambda column: not column.is_time):
            if column.form and not any(column.index in other.span for other in found.values()):
                found[column.index] = column
        return [found[index] for index in sorted(found)]

    def blocks(self) -> Iterator[Block]:
        """Yield the rows of samples, and count the others in `dropped`."""
        sieve = Sieve(self.table, self.layout, self.dropped.add)
        yield from sieve.blocks()
        if sieve.saw_gaps and len(self.columns) == 1:
            self.note("empty lines between readings were not counted as rows")

    def reader(self, column: Column) -> NumberReader | TimeReader:
        if column.is_time:
            return TimeReader(
                column.name, self._time_format, lambda: self._cells(column), self.note
            )
        if _SERIAL_DATE.fullmatch(column.example) and _DATED.search(column.header):
            self.note(f"{column.name} was read as a number: a spreadsheet's dates are in days")
        if (digits := _RUN_TOGETHER.fullmatch(column.example)) and (
            digits["clock"] or _DATED.search(column.header) or column.index == 0
        ):
            order = "%Y%m%d%H%M%S"[: len(column.example) - 2]
            self.note(f'{column.name} was read as a number: for dates give --time-format "{order}"')
        dress = column.form if isinstance(column.form, Dress) else BARE
        return NumberReader(column.name, dress, lambda cell: self._decimal_mark(column, cell))

    def _cells(self, column: Column) -> Iterator[str]:
        blocks = Sieve(self.table, self.layout, ignore).blocks()
        return chain.from_iterable(block.cells(column) for block in blocks)

    def _decimal_mark(self, column: Column, cell: str) -> str:
        """Decide whether the mark in a cell such as 1,234 is a decimal mark."""
        written = "," if "," in cell else "."
        if written == self.table.decimal:
            return written
        if shown := self.decimal or mark_shown_by(self._cells(column)):
            return shown
        numbers = [other.index for other in self.columns if isinstance(other.form, Dress)]
        sample = [cells for _, cells in self.layout.sample if len(cells) > max(numbers, default=0)]
        elsewhere = mark_shown_by(cells[index] for cells in sample for index in numbers)
        semicolons = self.table.delimiter == ";"
        if written == "." and (elsewhere == "." or not (elsewhere or semicolons)):
            return "."
        # 987 beside 1,023 suggests thousands; in a column of decimals it would be a wild value.
        has_hundreds = any(map(_HUNDREDS.fullmatch, self._cells(column)))
        mark = elsewhere or (written if semicolons else None)
        if mark is None or has_hundreds != (mark != written):
            raise ambiguous_mark(column.name, cell)
        role = "a decimal mark" if mark == written else "grouping thousands"
        self.note(f"read the mark in {quoted(cell)} as {role}; --decimal overrides this")
        return mark
