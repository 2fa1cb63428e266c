"""Which column a name means, and which two to fit when the user does not say."""

import re
import unicodedata
from collections.abc import Callable, Collection

from ..errors import CommandError
from ..logs.dropped import counted, quoted
from ..logs.layout import Column
from ..logs.log import Log

ROW = "row"
_MOST_LISTED = 30


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def _without_unit(name: str) -> str:
    return re.sub(r"[(\[].*[)\]]$", "", unicodedata.normalize("NFKC", name))


def _folded(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def column_named(log: Log, name: str) -> Column | None:
    """Match a header exactly; else in any case; else without its punctuation, or its unit."""
    tests: list[Callable[[str], bool]] = [
        lambda header: header == name,
        lambda header: _folded(header) == _folded(name),
    ]
    if re.fullmatch(r"[\w ]+", _without_unit(name)):  # "a-b" is a difference, not the column "ab"
        tests += [
            lambda header: _letters(header) == _letters(name),
            lambda header: _letters(_without_unit(header)) == _letters(name),
        ]
    for test in tests:
        found = [column for column in log.columns if column.header and test(column.header)]
        if len(found) > 1:
            raise CommandError(f"{quoted(name)} could be {listed(found)}: give its number")
        if found:
            return found[0]
    return None


def column_numbered(log: Log, number: int) -> Column:
    if not 1 <= number <= len(log.columns):
        raise CommandError(f"there is no column {number}: the file has {listed(log.columns)}")
    return log.columns[number - 1]


def listed(columns: list[Column]) -> str:
    names = [
        f"{column.index + 1} {quoted(column.header)}"
        if column.header
        else f"{column.index + 1} (such as {quoted(column.example)})"
        for column in columns[:_MOST_LISTED]
    ]
    more = len(columns) - len(names)
    return (
        f"column{'s' * (len(columns) > 1)} " + ", ".join(names) + f" and {more} more" * bool(more)
    )


def default_axes(log: Log, missing: str, taken: Collection[Column]) -> list[Column | None]:
    """Return a column for each axis in `missing` ("x", "y" or "xy"). None is the row number."""
    if log.may_be_one_column():
        raise CommandError(
            f"{quoted(','.join(log.layout.sample[0][1]))} on line {log.layout.first_line} is "
            "ambiguous: for two columns give -x 1 -y 2, and for one number give --decimal comma"
        )
    spans = {column.span for column in taken}
    free = [column for column in log.numeric_columns() if column.span not in spans]
    if len(free) > len(missing):
        flags = " and ".join(f"-{axis}" for axis in missing)
        raise CommandError(f"choose {flags} from the numeric {listed(free)}")
    free.sort(key=lambda column: not column.is_time)
    if "y" in missing and (not free or (missing == "xy" and free[-1].is_time)):
        count = counted(len(log.columns), "column")
        raise CommandError(f"no column of numbers is left for y, of {count}: choose it with -y")
    wordy = [column for column in log.columns if column.header and not column.form]
    if len(free) < len(missing) and wordy:
        log.note(f"x is the row number, as too few numbers were found in {listed(wordy)}")
    return [*[None] * (len(missing) - len(free)), *free]
