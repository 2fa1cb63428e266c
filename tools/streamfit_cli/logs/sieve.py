"""Which of a table's rows are samples, and which are comments, summaries or broken lines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .cut_short import RECENT, is_cut_short
from .dropped import CUT_SHORT, Unusable
from .layout import Column, Layout
from .numbers import dress_of, is_missing
from .summaries import SummaryFinder
from .table import Drop, Grid, Row, Table


class Block(NamedTuple):
    """Some rows of samples, column by column."""

    lines: Sequence[int]
    numbers: Sequence[int]  # each row's number in the table, from 1
    columns: Sequence[Sequence[str]]

    def cells(self, column: Column) -> Sequence[str]:
        if len(column.span) == 1:
            return self.columns[column.index]
        pieces = zip(*(self.columns[index] for index in column.span), strict=True)
        return [" ".join(parts) if all(parts) else "" for parts in pieces]


class Sieve:
    """Makes one pass over a table. `saw_gaps` tells of empty lines between its rows."""

    def __init__(self, table: Table, layout: Layout, drop: Drop) -> None:
        self._table, self._layout, self._drop = table, layout, drop
        self._width = len(layout.columns)
        self._needed = max((c.index for c in layout.columns if c.form), default=0) + 1
        is_text = [column.has_words for column in layout.columns]
        # A program that names its own columns writes no footer, and may name a sensor "Total".
        self._summaries = None if table.header else SummaryFinder(is_text, layout.sample[0][1])
        self._count, self._last_line = 0, layout.first_line - 1
        self._recent: list[Row] = []
        self.saw_gaps = False

    def blocks(self) -> Iterator[Block]:
        for run in self._table.runs(self._drop):
            last_rows = run.rows(-RECENT - 1) if isinstance(run, Grid) else run[-RECENT - 1 :]
            self._recent = self._recent[-RECENT:] + last_rows
            grid = run if isinstance(run, Grid) else _as_grid(run)
            if block := grid and self._all_samples(grid):
                yield block
            elif kept := list(self._samples(run.rows() if isinstance(run, Grid) else run)):
                lines, numbers, cells = zip(*kept, strict=True)
                yield Block(lines, numbers, list(zip(*cells, strict=True)))

    def _all_samples(self, grid: Grid) -> Block | None:
        """Pass rows in bulk. Return None if any of them needs a closer look."""
        lines, columns = grid
        header = self._layout.header
        if len(columns) != self._width or lines[0] <= self._last_line:
            return None
        if (header and header[0] in columns[0]) or self._table.may_be_cut(lines[-1]):
            return None
        firsts = "\n" + "\n".join(columns[0])
        if "\n#" in firsts or "\n//" in firsts:
            return None
        if self._summaries and not self._summaries.passes(columns):
            return None
        self.saw_gaps |= lines[-1] - self._last_line != len(lines)
        self._count, self._last_line = self._count + len(lines), lines[-1]
        return Block(lines, range(self._count - len(lines) + 1, self._count + 1), columns)

    def _samples(self, rows: list[Row]) -> Iterator[tuple[int, int, list[str]]]:
        for line, cells in rows:
            if line < self._layout.first_line:
                continue
            after_gap, self._last_line = line > self._last_line + 1, line
            self.saw_gaps |= after_gap
            why = self._not_a_sample(cells, after_gap)
            if not why:
                self._count += 1
                why = self._damage(line, cells)
            if why:
                self._drop(line, why)
            else:
                yield line, self._count, cells[: self._width] + [""] * (self._width - len(cells))

    def _not_a_sample(self, cells: list[str], after_gap: bool) -> Unusable | None:
        if cells == self._layout.header:
            return Unusable("the header again")
        first = cells[0]
        if first.startswith(("#", "//")) and not (is_missing(first) and first.isupper()):  # #N/A
            return Unusable("a comment", " ".join(cells))
        if self._summaries and (label := self._summaries.label(cells, after_gap)):
            # In a file of one column, a word stands in for a reading and takes its turn.
            self._count += self._width == 1
            return Unusable("words or a summary, not a sample", label)
        return None

    def _damage(self, line: int, cells: list[str]) -> Unusable | None:
        if len(cells) < self._needed and not self._table.header:
            reason = "too few cells"
        elif any(map(dress_of, cells[self._width :])):
            reason = "too many cells"  # two lines run together, perhaps
        elif self._table.may_be_cut(line) and is_cut_short(cells[-1], self._above(line, cells)):
            reason = CUT_SHORT
        else:
            return None
        return Unusable(reason, self._table.delimiter.join(cells))

    def _above(self, line: int, cells: list[str]) -> list[str]:
        """Return the cells above a row's last, from rows with the same words, if there are any."""
        at = len(cells) - 1
        rows = [row for n, row in self._recent if self._layout.first_line <= n < line and row[at:]]
        words = [column.index for column in self._layout.columns[:at] if not column.form]
        alike = [row for row in rows if all(row[index] == cells[index] for index in words)]
        return [row[at] for row in (alike if len(alike) >= 3 else rows)]


def _as_grid(rows: list[Row]) -> Grid | None:
    lines, cells = zip(*rows, strict=True)
    return Grid(lines, list(zip(*cells, strict=True))) if len(set(map(len, cells))) == 1 else None
