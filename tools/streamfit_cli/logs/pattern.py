"""What kind of value each cell at the top of a table holds, and the pattern that most rows make."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from .dates import MONTHS
from .numbers import Dress, dress_of
from .summaries import names_a_statistic
from .table import Row
from .times import time_kind

Form = Dress | str | None  # a number's dress, a kind of time, or None for anything else

_DAY_OR_YEAR = re.compile(r"(\d\d?|(19|20)\d\d)[.,]?")


@lru_cache(maxsize=4096)
def form_of(cell: str, time_format: str | None) -> Form:
    return time_kind(cell, time_format) or dress_of(cell)


class Survey:
    """`votes` counts the rows that have each run of forms. `pattern` is the winner."""

    def __init__(self, rows: list[Row], time_format: str | None) -> None:
        self.rows = rows
        self.forms = [tuple(form_of(cell, time_format) for cell in cells) for _, cells in rows]
        self.votes = votes = Counter(
            forms
            for (_, cells), forms in zip(rows, self.forms, strict=True)
            if any(forms) and not cells[0].startswith("#") and not names_a_statistic(cells[0])
        )
        self.pattern = max(
            votes,
            key=lambda forms: (votes[forms] > 1, votes[forms] * sum(map(bool, forms))),
            default=(),
        )
        example = rows[self.forms.index(self.pattern)][1] if self.pattern else []
        self.time_span = time_span(example, time_format)

    def shares_a_value(self, at: int) -> bool:
        """Tell whether a row has any value where the pattern has one like it."""
        pairs = zip(self.forms[at], self.pattern, strict=False)
        return any(form and form == usual for form, usual in pairs)


def has_month(cells: list[str], span: Iterable[int]) -> bool:
    return any(word in MONTHS for at in span for word in re.findall(r"\w+", cells[at].lower()))


def time_span(cells: list[str], time_format: str | None) -> tuple[int, ...]:
    """Return the neighbouring cells that make one time, as "Mar", "04" and "10:00:00" do."""
    forms = [form_of(cell, time_format) for cell in cells]
    for at, pair in enumerate(pairwise(forms)):
        if set(pair) == {"date", "clock"}:
            return (at, at + 1) if pair[0] == "date" else (at + 1, at)
    if not has_month(cells, range(len(cells))):
        return ()
    for length in range(6, 1, -1):
        for start in range(len(cells) - length + 1):
            end = start + length
            # The only reading in a row must not be taken for the year.
            if _make_a_time(cells[start:end]) and any(forms[:start] + forms[end:]):
                return tuple(range(start, end))
    return ()


def _make_a_time(pieces: list[str]) -> bool:
    numbers = [piece for piece in pieces if isinstance(form_of(piece, None), Dress)]
    return (
        all(pieces)
        and not pieces[-1].isalpha()  # INFO or HIGH would pass for a time zone
        and not (numbers and any(form_of(piece, None) == "stamp" for piece in pieces))
        and all(map(_DAY_OR_YEAR.fullmatch, numbers))
        and sum(len(number) <= 3 for number in numbers) <= 1
        and form_of(" ".join(pieces), None) == "stamp"
    )
