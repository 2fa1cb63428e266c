"""A log on disk: its columns, and its rows one at a time."""

import io
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..errors import CommandError
from .dropped import Dropped, Unusable, counted, quoted
from .layout import Column, Layout, find_layout
from .numbers import BARE, Dress, NumberReader, ambiguous_mark, dress_of, is_missing, mark_shown_by
from .summaries import SummaryFinder
from .text import lines_of, records
from .times import TimeReader, check_format

HEAD_LINES = 500
_HEAD_CHARACTERS = 300_000
_SERIAL_DATE = re.compile(r"4\d{4}([.,]\d+)?")  # 2009 to 2036
_DATED = re.compile(r"dat[eu]|^time(stamp)?$", re.IGNORECASE)

Row = tuple[int, int, list[str]]  # its line in the file, its number in the table, its cells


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
            raw = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            text = io.TextIOWrapper(raw, encoding=encoding)
        except OSError as error:
            raise CommandError(f"cannot read {path}: {error.strerror}") from error
        except LookupError as error:
            raise CommandError(f"--encoding {encoding} is not a known text encoding") from error
        stack.callback(text.detach)
        if path == "-" or not os.path.isfile(path):
            # A pipe gives its lines once, and an ambiguous cell is settled by reading ahead.
            path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "log"
            with open(path, "w", encoding="utf-8") as copy:
                copy.writelines(lines_of(text))
            encoding = "utf-8"
        yield Log(Path(path), encoding, decimal, time_format)


class Log:
    def __init__(
        self, path: Path, encoding: str, decimal: str | None, time_format: str | None
    ) -> None:
        self._path, self._encoding = path, encoding
        self.decimal, self._time_format = decimal, time_format
        self.layout = self._find_layout()
        self.columns = self.layout.columns
        self.dropped = Dropped()
        self.notes: dict[str, None] = {}  # a set that keeps its order
        self.time_readers: dict[Column, TimeReader] = {}
        if self.layout.above:
            line, cells = self.layout.above[0]
            example = quoted(" ".join(cells).strip())
            count = counted(len(self.layout.above), "line")
            self.note(f"passed over {count} above the data (line {line} {example})")
        if time_format and not any(column.is_time for column in self.columns):
            raise CommandError(f"no column holds times that match --time-format {time_format}")

    def note(self, text: str) -> None:
        self.notes[text] = None

    def numeric_columns(self) -> list[Column]:
        return [c for c in self.columns if c.form and c.index == min(c.span)]

    def rows(self, progress: Callable[[float], None] = lambda share: None) -> Iterator[Row]:
        """Yield the rows of samples, and count the others in `dropped`."""
        return self._rows(self.dropped, progress)

    def reader(self, column: Column) -> Callable[[list[str]], float]:
        """Return a function from a row's cells to this column's value. It may raise Unusable."""
        read: Callable[[str], float]
        if column.is_time:
            read = self.time_readers[column] = TimeReader(
                column.name, self._time_format, lambda: self._cells(column), self.note
            )
        else:
            if _SERIAL_DATE.fullmatch(column.example) and _DATED.search(column.header):
                self.note(f"{column.name} was read as a number: a spreadsheet's dates are in days")
            dress = column.form if isinstance(column.form, Dress) else BARE
            read = NumberReader(column.name, dress, lambda cell: self._decimal_mark(column, cell))
        if len(column.span) > 1:
            return lambda cells: read(_joined(cells, column))
        return lambda cells: read(cells[column.index])

    def _find_layout(self) -> Layout:
        head: list[str] = []
        filled = characters = quotes = 0
        with open(self._path, encoding=self._encoding) as file:
            for line in lines_of(file):
                head.append(line)
                filled += bool(line.strip())
                characters += len(line)
                quotes += line.count('"')
                if characters > _HEAD_CHARACTERS or (filled >= HEAD_LINES and quotes % 2 == 0):
                    break
        layout = find_layout(head, self.decimal, self._time_format)
        if layout:
            return layout
        if not filled:
            raise CommandError("the file is empty")
        hint = ": if it is UTF-16, give --encoding utf-16-le" * ("\ufffd" in head[0])
        raise CommandError(f"no rows of numbers in the first {counted(len(head), 'line')}{hint}")

    def _rows(self, dropped: Dropped, progress: Callable[[float], None]) -> Iterator[Row]:
        layout, width = self.layout, len(self.columns)
        needed = max(column.index for column in self.columns if column.form) + 1
        is_text = [not column.form and bool(column.example) for column in self.columns]
        summaries = SummaryFinder(is_text, layout.sample[0][1])
        size, number, previous = self._path.stat().st_size, 0, layout.first_line
        with open(self._path, encoding=self._encoding) as file:
            for line, cells in records(lines_of(file), layout.delimiter):
                if line < layout.first_line:
                    continue
                after_gap, previous = line > previous + 1, line
                if after_gap and width == 1:
                    self.note("empty lines between readings were not counted as rows")
                if cells == layout.header:
                    dropped.add(line, Unusable("the header again"))
                elif cells[0].startswith(("#", "//")) and _is_comment(cells[0]):
                    dropped.add(line, Unusable("a comment", " ".join(cells)))
                elif label := summaries.label(cells, after_gap):
                    # In a file of one column, a word stands in for a reading and takes its turn.
                    number += width == 1
                    dropped.add(line, Unusable("words or a summary, not a sample", label))
                else:
                    number += 1
                    if number % 4096 == 0:
                        progress(os.lseek(file.fileno(), 0, os.SEEK_CUR) / size)
                    if len(cells) == width:
                        yield line, number, cells
                    elif len(cells) < needed or any(map(dress_of, cells[width:])):
                        # A line cut short, or two run together: its cells may have shifted.
                        reason = f"too {'few' if len(cells) < needed else 'many'} cells"
                        dropped.add(line, Unusable(reason, layout.delimiter.join(cells)))
                    else:
                        yield line, number, cells + [""] * (width - len(cells))

    def _cells(self, column: Column) -> Iterator[str]:
        return (_joined(cells, column) for _, _, cells in self._rows(Dropped(), lambda share: None))

    def _decimal_mark(self, column: Column, cell: str) -> str:
        """Decide whether the mark in a cell such as 1,234 is a decimal mark."""
        shown = self.decimal or mark_shown_by(self._cells(column))
        if shown:
            return shown
        written = "," if "," in cell else "."
        numbers = [other.index for other in self.columns if isinstance(other.form, Dress)]
        sample = [cells for _, cells in self.layout.sample if len(cells) > max(numbers, default=0)]
        elsewhere = mark_shown_by(cells[index] for cells in sample for index in numbers)
        semicolons = self.layout.delimiter == ";"
        if written == "." and (elsewhere == "." or not (elsewhere or semicolons)):
            return "."
        # 987 beside 1,023 suggests thousands; in a column of decimals it would be a wild value.
        has_hundreds = any(re.fullmatch(r"-?\d{3}", other) for other in self._cells(column))
        mark = elsewhere or (written if semicolons else None)
        if mark is None or has_hundreds != (mark != written):
            raise ambiguous_mark(column.name, cell)
        role = "a decimal mark" if mark == written else "grouping thousands"
        self.note(f"read the mark in {quoted(cell)} as {role}; --decimal overrides this")
        return mark


def _joined(cells: list[str], column: Column) -> str:
    parts = [cells[index] for index in column.span]
    return " ".join(parts) if all(parts) else ""


def _is_comment(first_cell: str) -> bool:
    return not (is_missing(first_cell) and first_cell.isupper())  # a spreadsheet's #N/A
