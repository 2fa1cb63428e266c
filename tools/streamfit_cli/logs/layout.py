"""Where the table is, judged from the top of a file: its header and its columns."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

from ..errors import CommandError
from .formats.delimited import BLANKS
from .numbers import BARE, Dress, dress_of, is_missing
from .pattern import Form, Survey, form_of, has_month, time_span
from .summaries import names_a_statistic
from .table import TOP_ROWS, Row, Table, ignore

# A cell of a row of units, or of a rule, under the header.
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-=: ]*|[munµμkMch]?(s|V|A|W|g|m|Pa|Hz|Ω|[Oo]hms?|bar)|°?[CFK]|%|deg ?[CF]?"
    r"|(?i:sec(ond)?s?|min|volts?|amps?|counts?|ppm|lux|lsb|in|units?)"
)
_NAME = re.compile(r"(?!\w+ -?\d+[.,]\d+$).*?([^\W\d]|%).*", re.DOTALL)  # not "about 4.09"
_MOST_SCANNED = 20_000  # rows, for a column's first values, where the format gives the header


@dataclass(frozen=True)
class Column:
    index: int
    header: str
    form: Form
    example: str
    has_words: bool
    span: tuple[int, ...]  # the cells it is read from: a date and a clock may stand side by side
    other_names: tuple[str, ...]  # from other rows that could be the header

    @property
    def name(self) -> str:
        return self.header or f"column {self.index + 1}"

    @property
    def is_time(self) -> bool:
        return isinstance(self.form, str)


@dataclass(frozen=True)
class Layout:
    columns: list[Column]
    header: list[str]
    above: list[Row]  # titles and the like, without the header
    sample: list[Row]  # the first rows of the table

    @property
    def first_line(self) -> int:
        return self.sample[0][0]


def find_layout(table: Table, time_format: str | None) -> Layout:
    if table.header is None:
        return _Search(table, time_format).layout()
    sample: list[Row] = []
    seen: list[dict[str, None]] = [{} for _ in table.header]  # each column's distinct cells
    for line, cells in islice(table.rows(ignore), _MOST_SCANNED):
        if len(sample) < TOP_ROWS:
            sample.append((line, cells))
        for distinct, cell in zip(seen, cells, strict=False):
            if len(distinct) < 100 and cell:
                distinct[cell] = None
    if not sample:
        raise CommandError("no rows of numbers under the header")
    columns = []
    for index, (name, distinct) in enumerate(zip(table.header, seen, strict=True)):
        cells = [cell for cell in distinct if not is_missing(cell) and name != table.sensor]
        filled = [(cell, form_of(cell, time_format)) for cell in cells]
        columns.append(_column(index, name, [pair for pair in filled if pair[1]] or filled, ()))
    return Layout(_with_times_joined(columns, time_format), table.header, [], sample)


def _column(
    index: int, name: str, filled: list[tuple[str, Form]], other_names: tuple[str, ...]
) -> Column:
    values = [form for _, form in filled if form]
    form = Counter(values).most_common(1)[0][0] if 4 * len(values) > len(filled) else None
    example = next((cell for cell, its_form in filled if its_form == form), "")
    name = name or (form.label if isinstance(form, Dress) else "")
    has_words = bool(example) and not form
    return Column(index, " ".join(name.split()), form, example, has_words, (index,), other_names)


def _label(neighbours: set[str]) -> str:
    """Return the name that a sketch prints before each value, as in "Humidity: 50.0"."""
    label = len(neighbours) == 1 and re.fullmatch(r"([^\W\d][\w()]*)[:=]", min(neighbours))
    return label[1] if label else ""


def _is_a_reading(cell: str, usual: Form) -> bool:
    """A dashboard's export has "990 W" above "1.01 kW", and that is no column's name."""
    dress = dress_of(cell)
    if dress and isinstance(usual, Dress) and dress.unit and usual.unit:
        return dress.label == usual.label
    return dress in (BARE, usual)


class _Search:
    """Looks for the header and the footer among the top rows of a table."""

    def __init__(self, table: Table, time_format: str | None) -> None:
        self._survey = Survey(table.top(), time_format)
        self._rows, self._pattern = self._survey.rows, self._survey.pattern
        self._first = self._survey.forms.index(self._pattern)
        self._time_format = time_format
        self._is_aligned = table.delimiter == BLANKS

    def layout(self) -> Layout:
        header_at, start = self._start()
        header = [] if header_at is None else self._names(header_at)
        rivals = [self._names(at) for at in range(start) if self._is_header(at)]
        body = [
            (self._rows[at][1], self._survey.forms[at])
            for at in range(start, self._end())
            if len(self._rows[at][1]) == len(self._pattern) and any(self._survey.forms[at])
        ]
        columns = []
        for index in range(max(len(self._pattern), len(header))):
            filled = [
                (cells[index], forms[index])
                for cells, forms in body
                if index < len(cells) and not (is_missing(cells[index]) or cells[0].startswith("#"))
            ]
            others = tuple(cells[index] for cells in rivals if index < len(cells))
            name = header[index] if index < len(header) else ""
            if not header and index:
                name = _label({cells[index - 1] for cells, forms in body if forms == self._pattern})
            columns.append(_column(index, name, filled, others))
        return Layout(
            _with_times_joined(columns, self._time_format),
            [] if header_at is None else self._rows[header_at][1],
            [row for at, row in enumerate(self._rows[:start]) if at != header_at],
            self._rows[start:],
        )

    def _start(self) -> tuple[int | None, int]:
        """Return the positions of the header, if there is one, and of the table's first row."""
        first = self._first
        headers = [at for at in range(first) if self._is_header(at)]
        if not headers and sum(map(bool, self._pattern)) == 1 < len(self._pattern):
            # "Rate,100" above the header has the same pattern as "north,21.5" below it.
            later = range(first, min(20, len(self._rows) // 2))
            headers = [at for at in later if self._is_header(at)][:1]
        if not headers:
            while first and self._could_be_data(first - 1):
                first -= 1
            return None, first
        names = [at for at in headers if not self._is_units(at)]
        header_at = (names or headers)[-1]
        start = header_at + 1
        while start < first and (start in headers or self._is_units(start)):
            start += 1
        return header_at, start

    def _end(self) -> int:
        """Return the position of the footer, whose cells say nothing about the columns."""
        forms = self._survey.forms
        for at in range(len(forms) - forms[::-1].index(self._pattern), len(forms)):
            line, cells = self._rows[at]
            lead = next(index for index, cell in enumerate(cells) if cell)
            is_apart = line > self._rows[at - 1][0] + 1 or not self._survey.shares_a_value(at)
            if not forms[at][lead] and (is_apart or names_a_statistic(cells[lead])):
                return at
        return len(forms)

    def _is_units(self, at: int) -> bool:
        return all(map(_UNIT.fullmatch, self._rows[at][1]))

    def _could_be_data(self, at: int) -> bool:
        cells = self._rows[at][1]
        if all(is_missing(cell) for cell in cells):
            return len(cells) == len(self._pattern) and not cells[0].startswith("--")
        return self._survey.shares_a_value(at)

    def _is_header(self, at: int) -> bool:
        cells, pattern = self._names(at), self._pattern
        places = [index for index, form in enumerate(pattern) if isinstance(form, Dress)]
        places = [index for index in places if index not in self._survey.time_span]
        if not places or len(cells) <= places[-1]:
            return False
        if self._is_aligned and len(cells) != len(pattern):
            return False
        if any(_is_a_reading(cells[index], pattern[index]) for index in places):
            return False
        named = [cells[index] for index in places if _NAME.fullmatch(cells[index])]
        return 2 * len(named) >= len(places) and not all(map(is_missing, named))

    def _names(self, at: int) -> list[str]:
        pairs = zip(self._rows[at][1], self._survey.forms[at], strict=True)
        cells = ["" if isinstance(form, str) else cell for cell, form in pairs]
        if not is_missing(cells[0]):
            cells[0] = cells[0].lstrip("# ")
        if self._is_aligned:
            cells = re.findall(r"\S+(?: [(\[]\S*[)\]])?", " ".join(cells))
        span = sorted(self._survey.time_span)
        is_split = self._is_aligned or has_month(self._rows[self._first][1], span)
        if span and is_split and len(cells) + len(span) - 1 == len(self._pattern):
            # One name stands over a time that the delimiter has cut into pieces.
            lead = next(index for index in span if self._pattern[index] != BARE)
            cells[span[0] : span[0] + 1] = [cells[span[0]] * (index == lead) for index in span]
        return cells


def _with_times_joined(columns: list[Column], time_format: str | None) -> list[Column]:
    examples = [column.example for column in columns]
    while span := time_span(examples, time_format):
        example = " ".join(examples[at] for at in span)
        for at in span:
            if columns[at].form != BARE:  # a day's number can still be asked for as a number
                columns[at] = replace(columns[at], form="stamp", example=example, span=span)
            examples[at] = ""
    return columns
