"""Where the table is, judged from the top of a file: its header and its columns."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from .numbers import BARE, Dress, dress_of, is_missing
from .survey import Form, Survey, best_survey
from .text import BLANKS, Record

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
    other_names: tuple[str, ...]  # from other rows that could be the header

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


def find_layout(head: list[str], decimal: str | None, time_format: str | None) -> Layout | None:
    """Return None if there are no numbers in these lines."""
    survey = best_survey(head, decimal, time_format)
    if not survey.pattern:
        return None
    header_at, start = _find_start(survey)
    header = [] if header_at is None else _header_cells(survey, header_at)
    rows = list(zip(survey.rows[start:], survey.forms[start:], strict=True))
    rivals = [_header_cells(survey, at) for at in range(start) if _is_header(survey, at)]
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
        others = tuple(cells[index] for cells in rivals if index < len(cells))
        columns.append(Column(index, " ".join(name.split()), form, example, (index,), others))
    return Layout(
        survey.delimiter,
        _with_clocks_joined(columns),
        [] if header_at is None else survey.rows[header_at][1],
        survey.rows[start][0],
        [row for at, row in enumerate(survey.rows[:start]) if at != header_at],
        survey.rows[start:],
    )


def _usual_form(forms: list[Form]) -> Form:
    values = [form for form in forms if form]
    return Counter(values).most_common(1)[0][0] if 4 * len(values) > len(forms) else None


def _find_start(survey: Survey) -> tuple[int | None, int]:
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


def _could_be_data(survey: Survey, at: int) -> bool:
    cells, forms = survey.rows[at][1], survey.forms[at]
    if all(is_missing(cell) for cell in cells):
        return len(cells) == len(survey.pattern) and not cells[0].startswith("--")
    return any(form and form == usual for form, usual in zip(forms, survey.pattern, strict=False))


def _is_header(survey: Survey, at: int) -> bool:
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


def _header_cells(survey: Survey, at: int) -> list[str]:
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
                columns[column.index] = replace(column, form="stamp", example=example, span=span)
    return columns
