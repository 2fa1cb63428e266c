"""What -x, -y, --weight, --sigma and --where ask of each row: a column or an expression."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from ..errors import CommandError
from .columns import NoSuchColumn, column_named, header_fault, listed
from .dropped import Values, quoted
from .expressions import Expression, NotAnExpression
from .layout import Column
from .log import Log
from .numbers import Dress
from .sieve import Block
from .times import TimeReader

_LONGEST = 500


@dataclass(frozen=True)
class Quantity:
    name: str
    origin: str  # where it comes from, in words
    values: Callable[[Block], Sequence[Any]]  # numbers or Unusable. It has to be shown every block
    columns: tuple[Column, ...] = ()
    is_expression: bool = False
    clock: TimeReader | None = None  # set if the values are seconds since a first date or time


_ROW = Quantity("row", "the row number", lambda block: block.numbers)


class Quantities:
    def __init__(self, log: Log) -> None:
        self._log = log
        self.of_column = cache(self._of_column)  # so that each column is read once

    def parse(self, flag: str, text: str) -> Quantity:
        text = text.strip()
        try:
            if len(text) > _LONGEST:
                raise CommandError(f"the limit is {_LONGEST} characters")
            return self._named(text) or self._expression(text)
        except NotAnExpression as error:
            fault = header_fault(self._log, text)
            problem = f"{fault}, so give a number" if fault else error
            message = f"{problem}. The file has {listed(self._log.columns)}"
            raise NoSuchColumn(f"{flag} {quoted(text)}: {message}") from None
        except CommandError as error:
            raise type(error)(f"{flag} {quoted(text)}: {error}") from None

    def _of_column(self, column: Column | None) -> Quantity:
        """Return a column, or for None the row number."""
        if column is None:
            return _ROW
        reader = self._log.reader(column)
        values = lru_cache(1)(lambda block: reader.read(block.cells(column)))
        numbers = " and ".join(str(index + 1) for index in column.span)
        origin = f"column{'s' * (len(column.span) > 1)} {numbers}"
        origin += f" {quoted(column.header)}" if column.header else ""
        if isinstance(column.form, Dress) and column.form.unit:
            origin += f", in {column.form.unit}"
        name = column.header or f"c{column.index + 1}"
        clock = reader if isinstance(reader, TimeReader) else None
        return Quantity(name, origin, values, (column,), clock=clock)

    def _named(self, name: str, is_text: bool = False) -> Quantity | None:
        columns = self._log.columns
        column = None if name.isdecimal() else column_named(self._log, name)
        if not column and (digits := re.fullmatch(r"[cC]?(\d+)", name)):
            if not 1 <= (number := int(digits[1])) <= len(columns):
                raise NoSuchColumn(f"there is no column {number}: the file has {listed(columns)}")
            column = columns[number - 1]
        if column and is_text:
            return Quantity(name, "", lambda block: block.columns[column.index], (column,))
        return self.of_column(column) if column or name.lower() == "row" else None

    def _expression(self, text: str) -> Quantity:
        expression, parts = Expression(text, [column.header for column in self._log.columns]), []
        for name, is_text in expression.operands:
            if not (part := self._named(name, is_text)):
                raise NotAnExpression(f"no column is called {quoted(name)}")
            parts.append(part)

        def values(block: Block) -> Values:
            return expression.values([part.values(block) for part in parts], len(block.lines))

        columns = tuple(column for part in parts for column in part.columns)
        return Quantity(text, text, values, columns, is_expression=True)
