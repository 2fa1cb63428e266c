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
# print((x, y)), as the plotters of Thonny and Mu ask for.
_PRINTED_TUPLE = re.compile(r"[(\[](-?\d[^,()\[\]]*,[^()\[\]]*)[)\]]\n?")
_GAP_IN_A_CLOCK = re.compile(r"(?<=:\d\d) (?=[AaPp][Mm]\b|[-+]\d\d:\d\d|[-+]0\d[03]0\b)")
_STARTS_A_NUMBER = re.compile(r"\s*[-+]?\.?\d")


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
        if printed_tuple := _PRINTED_TUPLE.fullmatch(line):
            line = printed_tuple[1] + "\n"
        elif line.startswith("```"):
            line = "\n"  # the fence round a table copied from Markdown
        elif line.startswith("#"):
            line = line.replace('"', "")  # a comment's quotes need not pair up
        if delimiter == BLANKS:
            line = line.replace("\t", " ").strip() + "\n"
            line = _GAP_IN_A_CLOCK.sub("", line) if ":" in line else line
        yield line


def _holds_rows(cell: str, delimiter: str) -> bool:
    """Tell rows that a stray quote swallowed from a note that has a line break in it."""
    return any(
        (delimiter in line or delimiter == UNCUT)
        and any(map(_STARTS_A_NUMBER.match, line.split(delimiter)))
        for line in cell.split("\n")[1:]
    )


def _unclosed(line: int) -> CommandError:
    return CommandError(f'line {line} opens a quote (") that takes in the rows below: remove it')
