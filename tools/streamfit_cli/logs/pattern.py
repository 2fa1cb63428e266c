"""What kind of value each cell at the top of a table holds, and the pattern that most rows make."""

from collections import Counter
from functools import lru_cache

from .numbers import Dress, dress_of
from .summaries import names_a_statistic
from .table import Row
from .times import time_kind

Form = Dress | str | None  # a number's dress, a kind of time, or None for anything else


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

    def shares_a_value(self, at: int) -> bool:
        """Tell whether a row has any value where the pattern has one like it."""
        pairs = zip(self.forms[at], self.pattern, strict=False)
        return any(form and form == usual for form, usual in pairs)
