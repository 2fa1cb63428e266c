"""CSV and its kin: any text whose lines one mark, or runs of blanks, cuts into cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, repeat

from ...errors import CommandError
from ..dropped import counted
from ..pattern import Survey
from ..table import Drop, Grid, Row, in_runs
from ..text import TextFile, TextTable

BLANKS = " "  # as a delimiter: any run of spaces and tabs
_UNCUT = "\x1f"  # as a delimiter: none, for a file of one column
_MARKS = "\t;|,"

# What the Arduino serial monitor puts before each line, when it shows timestamps.
_MONITOR_STAMP = re.compile(r"^(\d\d:\d\d:\d\d\.\d{3}) -> ")
# What ESPHome puts before a message of the user's own.
_LOGGED_MESSAGE = re.compile(r"\[(\d\d:\d\d:\d\d(?:\.\d+)?)\]\[[A-Z]+\]\[[\w.:]+\]: ")
# print((x, y)), as the plotters of Thonny and Mu ask for, or a JSON array.
_PRINTED_TUPLE = re.compile(r"[(\[]([-\"]?\d[^,()\[\]]*,[^()\[\]]*)[)\]]\n?")
_GAP_IN_A_CLOCK = re.compile(r"(?<=:\d\d) (?=[AaPp][Mm]\b|[-+]\d\d:\d\d|[-+]0\d[03]0\b)")
_CLOCK_AND_READING = re.compile(r":\d\d,\d+$")  # at the end of a row, seldom a second's fraction
_STARTS_A_NUMBER = re.compile(r"\s*[-+]?\.?\d")


class Delimited(TextTable):
    def __init__(self, file: TextFile, delimiter: str) -> None:
        super().__init__(file)
        self.delimiter = delimiter

    def rows(self, drop: Drop) -> Iterator[Row]:
        return _cut(self.file.lines(), self.delimiter)

    def runs(self, drop: Drop) -> Iterator[list[Row] | Grid]:
        chunks, start = self.file.chunks(), 1
        for lines in chunks:
            if '"' in "".join(lines):  # a quoted cell may run on into the next chunk
                rest = chain(lines, chain.from_iterable(chunks))
                yield from in_runs(_cut(rest, self.delimiter, start))
            elif grid := _grid(lines, self.delimiter, start):
                yield grid
            else:
                yield from in_runs(_cut(lines, self.delimiter, start))
            start += len(lines)

    def top(self) -> list[Row]:
        return list(_cut(self.file.head, self.delimiter))

    def may_be_cut(self, line: int) -> bool:
        return line == self.file.open_line


class Export(Delimited):
    """The CSV of a known program, whose header is known by its first names."""

    def __init__(self, file: TextFile, header: re.Match[str], header_line: int) -> None:
        super().__init__(file, header["delimiter"])
        self.header = next(_cut([header.string], self.delimiter))[1]
        self._header_line = header_line

    @classmethod
    def beginning(cls, file: TextFile, *names: str) -> "Export | None":
        first, second, *others = (rf' *"?{name}"? *' for name in names)
        pattern = "(?P=delimiter)".join([rf"{first}(?P<delimiter>[{_MARKS}]){second}", *others])
        for number, line in enumerate(file.head[:20], 1):
            if header := re.match(pattern + "(?:(?P=delimiter)|$)", line, re.IGNORECASE):
                return cls(file, header, number)
        return None

    def rows(self, drop: Drop) -> Iterator[Row]:
        return (row for row in super().rows(drop) if row[0] > self._header_line)


def recognise(file: TextFile, decimal: str | None, time_format: str | None) -> Delimited:
    """Cut the top of the file in every way, and keep the way that puts most digits in values."""
    lines = [re.sub(r'"[^"]*"', "0", line) for line in file.head if re.search(r"\d", line)]
    shares = {mark: sum(mark in line for line in lines) / (len(lines) or 1) for mark in _MARKS}
    marks = [mark for mark in _MARKS if mark != decimal and shares[mark]]
    common = [mark for mark in marks if shares[mark] > 0.5]
    surveys: dict[str, Survey] = {}
    for delimiter in dict.fromkeys([*common, *marks, BLANKS, _UNCUT, ","]):  # the first wins a tie
        if delimiter == BLANKS and any(_is_settled(surveys.get(mark), mark) for mark in common):
            continue
        try:
            surveys[delimiter] = Survey(list(_cut(file.head, delimiter)), time_format)
        except CommandError:  # quotes may pair up only under the right delimiter
            if not surveys:
                raise
    best = max(surveys, key=lambda mark: _score(surveys[mark], set(common) - {mark}))
    if not surveys[best].pattern:
        hint = ": if it is UTF-16, give --encoding utf-16-le" * ("\ufffd" in file.head[0])
        count = counted(len(file.head), "line")
        raise CommandError(f"no rows of numbers in the first {count}{hint}")
    if best == BLANKS and len(surveys[best].pattern) == 1:
        best = _UNCUT  # one column, whose name may have spaces
    return Delimited(file, best)


def _is_settled(survey: Survey | None, mark: str) -> bool:
    """Tell whether a mark makes so plain a table that the blanks in it must belong to cells."""
    if not survey or len(survey.pattern) < 2:
        return False
    widths = {len(forms) for forms in survey.votes if sum(map(bool, forms)) > 1}
    if len(widths or set(map(len, survey.votes))) > 1:
        return False
    if mark == "\t":
        return True  # two tabs in a row are then an empty cell, and not alignment
    first = survey.forms.index(survey.pattern)
    names = survey.rows[first - 1][1] if first else []
    is_header = len(names) == len(survey.pattern) and all(map(str.isidentifier, names))
    return is_header and bool(survey.pattern[-1])


def _score(survey: Survey, rivals: set[str]) -> float:
    total = 0.0
    for (_, cells), forms in zip(survey.rows, survey.forms, strict=True):
        span = survey.time_span if forms == survey.pattern else ()
        values = "|".join(cell for at, cell in enumerate(cells) if forms[at] or at in span)
        rest = " ".join(cell for at, cell in enumerate(cells) if not (forms[at] or at in span))
        # In "756,56 221,43" the space is likelier to part columns than thousands.
        digits: float = sum(map(str.isdigit, values)) - len(re.findall(r"\d \d{3}\b", values))
        if (rest or len(cells) == 1) and _CLOCK_AND_READING.search(cells[-1]):
            rest += cells[-1]
        if any(re.search(rf"\d[{mark}]|[{mark}]\d", rest) for mark in rivals):
            digits /= 100  # another mark would have cut numbers out of what is left over
        # A title or a boot message has numbers too, but no other row is like it.
        total += digits * min(survey.votes[forms], 3)
    return total


def _grid(lines: list[str], delimiter: str, first_line: int) -> Grid | None:
    """Cut plain lines of one width all at once. It is much quicker to make no list a row."""
    text = "".join(lines)
    if any(sign in text for sign in "([`#>") or not text.endswith("\n"):
        return None  # `_prepared` may have work to do
    if delimiter != BLANKS:
        widths = {count + 1 for count in set(map(str.count, lines, repeat(delimiter)))}
        cells = list(map(str.strip, text[:-1].replace("\n", delimiter).split(delimiter)))
    elif text.isascii() and ":" not in text:
        widths, cells = set(map(len, map(str.split, lines))), text.split()
    else:
        return None
    width = widths.pop()
    if widths or not width or not all(cells[::width]):
        return None
    columns = [cells[at::width] for at in range(width)]
    return Grid(range(first_line, first_line + len(lines)), columns)


def _cut(lines: Iterable[str], delimiter: str, first_line: int = 1) -> Iterator[Row]:
    reader = csv.reader(_prepared(lines, delimiter), delimiter=delimiter, skipinitialspace=True)
    start, strip = first_line, str.strip
    try:
        for cells in reader:
            end = first_line - 1 + reader.line_num
            if end > start and any(_holds_rows(cell, delimiter) for cell in cells):
                raise _unclosed(start)
            cells = [*map(strip, cells)]
            if any(cells):
                yield start, cells
            start = end + 1
    except csv.Error as error:
        raise _unclosed(start) from error


def _prepared(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    for line in lines:
        if " -> " in line:
            line = _MONITOR_STAMP.sub(rf"\1{delimiter}", line)
        if line[:1] in "([`#":
            if message := _LOGGED_MESSAGE.match(line):
                line = message[1] + delimiter + line[message.end() :]
            elif printed_tuple := _PRINTED_TUPLE.fullmatch(line):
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
        (delimiter in line or delimiter == _UNCUT)
        and any(map(_STARTS_A_NUMBER.match, line.split(delimiter)))
        for line in cell.split("\n")[1:]
    )


def _unclosed(line: int) -> CommandError:
    return CommandError(f'line {line} opens a quote (") that takes in the rows below: remove it')
