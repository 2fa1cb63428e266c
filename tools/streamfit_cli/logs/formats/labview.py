"""LabVIEW's measurement files (.lvm): a header, then segments that may each have their own.

The lvm_read package holds a whole file in memory and keeps no line numbers, so it is not used.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal

from ...errors import CommandError
from ..table import Drop, Row, Table
from ..text import TextFile, TextTable

_NAMES = re.compile(r"X_Value([\t,;])")
_SETTING = re.compile(r"(?!(?:NaN|Inf)\b)[A-Za-z*]")

Settings = dict[str, str]


def recognise(file: TextFile) -> Table | None:
    names = next(filter(None, map(_NAMES.match, file.head)), None)
    if names and any(line.startswith("***End_of_Header***") for line in file.head):
        return _Segments(file, names)
    return None


class _Segments(TextTable):
    def __init__(self, file: TextFile, names: re.Match[str]) -> None:
        super().__init__(file)
        self.delimiter = names[1]
        self.header = self._cells(names.string)
        self._names = list(filter(None, self.header))
        settings = {cells[0]: cells[1] for cells in map(self._cells, file.head) if len(cells) > 1}
        self.decimal = settings.get("Decimal_Separator")
        if self.decimal not in (".", ","):
            self.decimal = None
        if settings.get("X_Columns") == "No":
            self.notes = ("X_Value is empty, so it was counted from the header's X0 and Delta_X",)

    def rows(self, drop: Drop) -> Iterator[Row]:
        settings: Settings = {}
        first: Settings = {}  # those of the first segment
        count, is_special = 0, False
        for number, line in enumerate(self.file.lines(), 1):
            cells = self._cells(line)
            if line.startswith(("***Start_Special", "***End_Special")):
                is_special = "Start" in line
            elif is_special or not cells:
                continue
            elif cells[0] == "X_Value" and list(filter(None, cells)) != self._names:
                raise CommandError(f"line {number} names other channels: split the file there")
            elif _SETTING.match(cells[0]):
                settings[cells[0]] = cells[1] if len(cells) > 1 else ""
                count = 0 if cells[0] == "X0" else count
            elif "X_Value" in settings:
                first = first or dict(settings)
                cells[0] = cells[0] or _implied_x(settings, first, count)
                count += 1
                yield number, cells

    def may_be_cut(self, line: int) -> bool:
        return line == self.file.open_line

    def _cells(self, line: str) -> list[str]:
        cells = [cell.strip() for cell in line.split(self.delimiter)]
        return cells if any(cells) else []


def _implied_x(settings: Settings, first: Settings, count: int) -> str:
    try:
        start, step = (Decimal(settings[key].replace(",", ".")) for key in ("X0", "Delta_X"))
        if settings["X0"] == first["X0"] and settings.get("Time") != first.get("Time"):
            start += _seconds(settings) - _seconds(first)  # each segment counts from its own time
        return f"{start + count * step:.15e}"
    except (KeyError, ValueError, ArithmeticError):
        return ""


def _seconds(settings: Settings) -> Decimal:
    hours, minutes, seconds = map(Decimal, settings["Time"].replace(",", ".").split(":"))
    days = datetime.strptime(settings["Date"], "%Y/%m/%d").toordinal()
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds
