"""Where the table is, judged from the top of a file: its delimiter, header and columns."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from ..errors import CommandError
from .numbers import BARE, Dress, dress_of, is_missing
from .summaries import names_a_statistic
from .text import BLANKS, MONITOR_STAMP, UNCUT, Record, records
from .times import time_kind

Form = Dress | str | None  # a number's dress, a kind of time, or None for anything else

# A cell of a row of units, or of a rule, under the header.
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-=: ]*|[munµμkMch]?(s|V|A|W|g|m|Pa|Hz|Ω|[Oo]hms?|bar)|°?[CFK]|%|deg ?[CF]?"
    r"|(?i:sec(ond)?s?|min|volts?|amps?|counts?|ppm|lux|lsb|in|units?)"
)
_NAME = re.compile(r"(?!\w+ -?\d+[.,]\d+$).*?([^\W\d]|%).*", re.DOTALL)  # not "about 4.09"


@dataclass(frozen=True)
class Column:
    index: int
    header: str
    form: Form
    example: str
    span: tuple[int, ...]  # the cells it is read from: a date and a clock may stand side by side

    @property
    def name(self) -> str:
        return self.header or f"column {self.index + 1}"

    @property
    def is_time(self) -> bool:
        return isinstance(self.form, str)


@dataclass(frozen=True)
class Layout:
    delimiter: str
    columns: list[Column]
    header: list[str]
    first_line: int
    above: list[Record]  # titles and the like, without the header
    sample: list[Record]  # the first rows of the table


class _Survey:
    """The top of a file as one delimiter cuts it, and the pattern that most of its values share."""

    def __init__(self, head: list[str], delimiter: str, time_format: str | None) -> None:
        self.delimiter = delimiter
        self.rows = list(records(head, delimiter))
        self.forms = [
            tuple(time_kind(cell, time_format) or dress_of(cell) for cell in cells)
            for _, cells in self.rows
        ]
        votes: Counter[tuple[Form, ...]] = Counter()
        self._digits: Counter[tuple[Form, ...]] = Counter()
        for (_, cells), forms in zip(self.rows, self.forms, strict=True):
            if any(forms) and not cells[0].startswith("#") and not names_a_statistic(cells[0]):
                values = [cell for cell, form in zip(cells, forms, strict=True) if form]
                votes[forms] += 1
                self._digits[forms] += len(re.findall(r"\d", "".join(values)))
        self.pattern = max(
            votes,
            key=lambda forms: (votes[forms] > 1, votes[forms] * sum(map(bool, forms))),
            default=(),
        )

    @property
    def digits_explained(self) -> int:
        return self._digits[self.pattern]


def find_layout(head: list[str], decimal: str | None, time_format: str | None) -> Layout | None:
    """Return None if there are no numbers in these lines."""
    survey = _best_survey(head, decimal, time_format)
    if not survey.pattern:
        return None
    header_at, start = _find_start(survey)
    header = [] if header_at is None else _header_cells(survey, header_at)
    rows = list(zip(survey.rows[start:], survey.forms[start:], strict=True))
    columns = []
    for index in range(max(len(survey.pattern), len(header))):
        filled = [
            (cells[index], forms[index])
            for (_, cells), forms in rows
            if len(cells) == len(survey.pattern) > index and any(forms)
            if not is_missing(cells[index]) and not cells[0].startswith("#")
        ]
        form = _usual_form([form for _, form in filled])
        example = next((cell for cell, its_form in filled if its_form == form), "")
        name = header[index] if index < len(header) else ""
        name = name or (form.label if isinstance(form, Dress) else "")
        columns.append(Column(index, " ".join(name.split()), form, example, (index,)))
    return Layout(
        survey.delimiter,
        _with_clocks_joined(columns),
        [] if header_at is None else survey.rows[header_at][1],
        survey.rows[start][0],
        [row for at, row in enumerate(survey.rows[:start]) if at != header_at],
        survey.rows[start:],
    )


def _best_survey(head: list[str], decimal: str | None, time_format: str | None) -> _Survey:
    from clevercsv import Detector

    lines = [MONITOR_STAMP.sub("", line).strip(" \n") for line in head if re.search(r"\d", line)]
    sample = "\n".join(line[:200] for line in lines[-30:])
    dialect = Detector().detect(sample, delimiters=list(",;\t|")) if sample else None
    # A dialect detector takes the comma in "1,5 2,5" for a delimiter, and knows no runs of
    # blanks. So its answer stands only while no other accounts for more of the digits.
    delimiters = [dialect.delimiter] if dialect and dialect.delimiter else []
    delimiters += [mark for mark in "\t;|," if mark not in delimiters and mark in "".join(lines)]
    if decimal == "," and "," in delimiters:
        delimiters.remove(",")
        delimiters += [BLANKS, UNCUT, ","]
    else:
        delimiters += [BLANKS, UNCUT]
    surveys = [_Survey(head, delimiters[0], time_format)]
    for delimiter in delimiters[1:]:
        with suppress(CommandError):  # quotes that pair up only under the right delimiter
            surveys.append(_Survey(head, delimiter, time_format))
    best = max(surveys, key=lambda survey: survey.digits_explained)
    if best.delimiter == BLANKS and len(best.pattern) == 1:
        return _Survey(head, UNCUT, time_format)  # one column, whose name may have spaces
    return best


def _usual_form(forms: list[Form]) -> Form:
    values = [form for form in forms if form]
    return Counter(values).most_common(1)[0][0] if 4 * len(values) > len(forms) else None


def _find_start(survey: _Survey) -> tuple[int | None, int]:
    """Return the positions of the header, if there is one, and of the table's first row."""
    first = survey.forms.index(survey.pattern)
    headers = [at for at in range(first) if _is_header(survey, at)]
    if not headers and sum(map(bool, survey.pattern)) == 1 < len(survey.pattern):
        # "Rate,100" above the header has the same pattern as "north,21.5" below it.
        later = range(first, min(20, len(survey.rows) // 2))
        headers = [at for at in later if _is_header(survey, at)][:1]
    if not headers:
        while first and _could_be_data(survey, first - 1):
            first -= 1
        return None, first
    names = [at for at in headers if not _is_units(survey.rows[at][1])]
    header_at = (names or headers)[-1]
    start = header_at + 1
    while start < first and (start in headers or _is_units(survey.rows[start][1])):
        start += 1
    return header_at, start


def _is_units(cells: list[str]) -> bool:
    return all(map(_UNIT.fullmatch, cells))


def _could_be_data(survey: _Survey, at: int) -> bool:
    cells, forms = survey.rows[at][1], survey.forms[at]
    if all(is_missing(cell) for cell in cells):
        return len(cells) == len(survey.pattern) and not cells[0].startswith("--")
    return any(form and form == usual for form, usual in zip(forms, survey.pattern, strict=False))


def _is_header(survey: _Survey, at: int) -> bool:
    cells = _header_cells(survey, at)
    places = [index for index, form in enumerate(survey.pattern) if isinstance(form, Dress)]
    if not places or len(cells) <= places[-1]:
        return False
    if survey.delimiter == BLANKS and len(cells) != len(survey.pattern):
        return False
    if any(dress_of(cells[index]) in (BARE, survey.pattern[index]) for index in places):
        return False
    named = [cells[index] for index in places if _NAME.fullmatch(cells[index])]
    return 2 * len(named) >= len(places) and not all(map(is_missing, named))


def _header_cells(survey: _Survey, at: int) -> list[str]:
    cells = [
        "" if isinstance(form, str) else cell
        for cell, form in zip(survey.rows[at][1], survey.forms[at], strict=True)
    ]
    if not is_missing(cells[0]):
        cells[0] = cells[0].lstrip("# ")
    if survey.delimiter == BLANKS:
        cells = re.findall(r"\S+(?: [(\[]\S*[)\]])?", " ".join(cells))
        if survey.pattern[:2] == ("date", "clock") and len(cells) == len(survey.pattern) - 1:
            cells.insert(1, "")
    return cells


def _with_clocks_joined(columns: list[Column]) -> list[Column]:
    for left, right in zip(columns, columns[1:], strict=False):
        if {left.form, right.form} == {"date", "clock"}:
            date, clock = (left, right) if left.form == "date" else (right, left)
            for column in (left, right):
                example, span = f"{date.example} {clock.example}", (date.index, clock.index)
                columns[column.index] = Column(column.index, column.header, "stamp", example, span)
    return columns
