"""From a file to numbered lines, and from lines to cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from ..errors import CommandError

LONGEST_LINE = 65_536
BLANKS = " "  # as a delimiter: any run of spaces and tabs
UNCUT = "\x1f"  # as a delimiter: none, for a file of one column

Record = tuple[int, list[str]]  # the line that it starts on, and its cells

# What the Arduino serial monitor puts before each line, when it shows timestamps.
MONITOR_STAMP = re.compile(r"^(\d\d:\d\d:\d\d\.\d{3}) -> ")
_SWALLOWED_ROW = re.compile(r"\n\s*[-+]?\.?\d")


def lines_of(file: TextIO) -> Iterator[str]:
    number = 0
    try:
        while line := file.readline(LONGEST_LINE + 1):
            number += 1
            if len(line) > LONGEST_LINE and not line.endswith("\n"):
                raise CommandError(
                    f"line {number} is longer than the limit of {LONGEST_LINE:,} characters"
                )
            # A power cut leaves NULs on an SD card, and Python 3.10's csv stops at one.
            yield line.lstrip("\ufeff").replace("\0", "\ufffd")
    except UnicodeError as error:
        raise CommandError(
            f"this is not {file.encoding} text: save it as UTF-8 CSV, or give its --encoding, "
            "such as cp1252 or utf-16"
        ) from error


def records(lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    """Yield the rows that hold anything, without padding."""
    reader = csv.reader(_prepared(lines, delimiter), delimiter=delimiter, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            if reader.line_num > start and any(_holds_rows(cell, delimiter) for cell in cells):
                raise _unclosed(start)
            cells = [cell.strip() for cell in cells]
            if any(cells):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise _unclosed(start) from error


def _prepared(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    for line in lines:
        if " -> " in line:
            line = MONITOR_STAMP.sub(rf"\1{delimiter}", line)
        if line.startswith("#"):
            line = line.replace('"', "")  # a comment's quotes need not pair up
        yield line.replace("\t", " ").strip() + "\n" if delimiter == BLANKS else line


def _holds_rows(cell: str, delimiter: str) -> bool:
    """Tell rows that a stray quote swallowed from a note that has a line break in it."""
    later_lines = cell.partition("\n")[2].splitlines()
    whole_rows = len(later_lines) > 1 and all(delimiter in line for line in later_lines[:20])
    return bool(_SWALLOWED_ROW.search(cell)) or (whole_rows and cell.endswith("\n"))


def _unclosed(line: int) -> CommandError:
    return CommandError(f'line {line} opens a quote (") that takes in the rows below: remove it')
