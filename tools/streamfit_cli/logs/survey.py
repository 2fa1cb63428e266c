"""Which delimiter cuts the top of a file into values, and what pattern those values make."""

import re
from collections import Counter
from contextlib import suppress

from ..errors import CommandError
from .numbers import Dress, dress_of
from .summaries import names_a_statistic
from .text import BLANKS, MONITOR_STAMP, UNCUT, records
from .times import time_kind

Form = Dress | str | None  # a number's dress, a kind of time, or None for anything else

_DELIMITERS = "\t;|,"


class Survey:
    """The top of a file as one delimiter cuts it. `pattern` is the forms that most rows have."""

    def __init__(self, head: list[str], delimiter: str, time_format: str | None) -> None:
        self.delimiter = delimiter
        self.rows = list(records(head, delimiter))
        self.forms: list[tuple[Form, ...]] = [
            tuple(time_kind(cell, time_format) or dress_of(cell) for cell in cells)
            for _, cells in self.rows
        ]
        self._votes = votes = Counter(
            forms
            for (_, cells), forms in zip(self.rows, self.forms, strict=True)
            if any(forms) and not cells[0].startswith("#") and not names_a_statistic(cells[0])
        )
        self.pattern = max(
            votes,
            key=lambda forms: (votes[forms] > 1, votes[forms] * sum(map(bool, forms))),
            default=(),
        )

    def is_a_grid(self) -> bool:
        """Tell whether all rows of several values have the same number of cells."""
        widths = {len(forms) for forms in self._votes if sum(map(bool, forms)) > 1}
        return len(widths or {len(forms) for forms in self._votes}) == 1

    def score(self, rival: str) -> float:
        """Count the digits that fall in values, in rows that `rival` does not seem to cut."""
        cut_by_rival = re.compile(rf"\d{re.escape(rival)}|{re.escape(rival)}\d")
        total = 0.0
        for (_, cells), forms in zip(self.rows, self.forms, strict=True):
            values = "|".join(cell for cell, form in zip(cells, forms, strict=True) if form)
            rest = " ".join(cell for cell, form in zip(cells, forms, strict=True) if not form)
            if rival == self.delimiter or not cut_by_rival.search(rest):
                # In "756,56 221,43" the space is likelier to part columns than thousands.
                digits = sum(map(str.isdigit, values)) - len(re.findall(r"\d \d{3}", values))
                # A title or a boot message has numbers too, but no other row is like it.
                total += digits * min(self._votes[forms], 3)
        return total


def best_survey(head: list[str], decimal: str | None, time_format: str | None) -> Survey:
    from clevercsv import Detector

    lines = [MONITOR_STAMP.sub("", line).strip(" \n") for line in head if re.search(r"\d", line)]
    sample = "\n".join(line[:200] for line in lines[-30:])
    likely = [mark for mark in _DELIMITERS if mark != decimal and mark in "".join(lines)]
    dialect = Detector().detect(sample, delimiters=likely) if likely else None
    detected = [dialect.delimiter] if dialect and dialect.delimiter in likely else []
    # The detector takes the comma in "1,5 2,5" for a delimiter, and knows no runs of blanks.
    # So its answer stands only while no other accounts for more of the digits.
    first, *others = dict.fromkeys([*detected, *likely, BLANKS, UNCUT, ","])
    surveys = [Survey(head, first, time_format)]
    if first == "\t" and len(surveys[0].pattern) > 1 and surveys[0].is_a_grid():
        others.remove(BLANKS)  # two tabs in a row are then an empty cell, and not alignment
    for delimiter in others:
        with suppress(CommandError):  # quotes that pair up only under the right delimiter
            surveys.append(Survey(head, delimiter, time_format))
    best = max(surveys, key=lambda survey: survey.score(first))
    if best.delimiter == BLANKS and len(best.pattern) == 1:
        return Survey(head, UNCUT, time_format)  # one column, whose name may have spaces
    return best
