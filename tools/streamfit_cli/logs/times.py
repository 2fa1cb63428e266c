"""Dates and clock times, as seconds since the first row."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from functools import lru_cache

from ..errors import CommandError
from .dropped import Unusable, quoted

_MICRO = 1_000_000
_DAY = 86_400 * _MICRO
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_CLOCK = re.compile(
    r"(?<![\d:])(?P<h>\d{1,4}):(?P<m>[0-5]?\d)(?::(?P<s>[0-5]?\d)(?:[.,](?P<fraction>\d+))?)?"
    r"(?![\d:])(?:\s?(?P<half>[AaPp])\.?[Mm]\b\.?)?"
    rf"(?:\s?(?P<zone>Z\b|(?!(?i:{_MONTH}))[A-Z]{{3,4}}\b))?"
    r"(?:\s?(?P<sign>[-+])(?P<east_h>\d\d):?(?P<east_m>\d\d)?)?"
)
_NUMERIC_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}")
_NAMED_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? +)?(?:\d\d?[-. /]*{_MONTH}[-.,/ ]+\d{{2,4}}"
    rf"|{_MONTH}\.? +\d\d?,? +\d{{4}}|\d{{4}}[- /]{_MONTH}[- /]\d\d?)",
    re.IGNORECASE,
)
_ORDERS = ("%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d")


def _split(cell: str) -> tuple[str, re.Match[str] | None]:
    """Return the date's text, and the time of day."""
    clock = _CLOCK.search(cell)
    if not clock:
        return cell, None
    return (cell[: clock.start()].rstrip("T_-, ") + cell[clock.end() :]).strip(", "), clock


def time_kind(cell: str, time_format: str | None) -> str | None:
    """Return "date", "clock" or "stamp" (both), or None if the cell is none of them."""
    if len(cell) > 64:
        return None
    date, clock = _split(cell)
    if _NUMERIC_DATE.fullmatch(date) or _NAMED_DATE.fullmatch(date):
        if clock or not re.fullmatch(r"\d+\.\d+\.\d{3}", date):  # else grouped thousands
            return "stamp" if clock else "date"
    elif clock and not date:
        return "clock"
    if time_format and _formatted(date, time_format) is not None:
        return "stamp" if clock or _has_clock(time_format) else "date"
    return "stamp" if time_format and _formatted(cell, time_format) is not None else None


def check_format(time_format: str) -> None:
    try:
        datetime.strptime("", time_format)
    except (ValueError, re.error) as error:
        if "does not match" not in str(error):
            raise CommandError(f"--time-format {quoted(time_format)} is wrong: {error}") from None


def _has_clock(time_format: str) -> bool:
    return bool(re.search("%[HIMSXc]", time_format))


@lru_cache(maxsize=1024)
def _formatted(text: str, time_format: str) -> int | None:
    """Return microseconds since the year 1, in UTC if the text gives an offset."""
    try:
        moment = datetime.strptime(text, time_format)
    except ValueError:
        return None
    since = moment.replace(tzinfo=None) - datetime.min - (moment.utcoffset() or timedelta())
    return since // timedelta(microseconds=1)


@lru_cache(maxsize=1024)
def _midnight(date: str, order: str) -> int | None:
    if _NUMERIC_DATE.fullmatch(date):
        return _formatted(re.sub("[-.]", "/", date), order)
    if not _NAMED_DATE.fullmatch(date):
        return None
    from dateutil import parser

    try:
        return (parser.parse(date, dayfirst=True).toordinal() - 1) * _DAY
    except ValueError:
        return None


def _date_order(name: str, cells: Iterable[str]) -> str:
    """Return the order of day, month and year that reads the most dates of a column."""
    dates = list(dict.fromkeys(filter(_NUMERIC_DATE.fullmatch, (_split(c)[0] for c in cells))))
    readings = {order: [_midnight(date, order) for date in dates] for order in _ORDERS}
    fewest_misses = min(days.count(None) for days in readings.values())
    best = [order for order, days in readings.items() if days.count(None) == fewest_misses]

    def spacing(order: str) -> list[int | None]:
        first = next((day for day in readings[order] if day is not None), 0)
        return [None if day is None else day - first for day in readings[order]]

    # Only differences are fitted, so a log that stays within one day needs no answer.
    if any(spacing(order) != spacing(best[0]) for order in best):
        separator = re.sub(r"\d", "", dates[0])[0]
        choices = " or ".join(f'"{order.replace("/", separator)}"' for order in best)
        raise CommandError(
            f"the dates in {name}, such as {dates[0]}, are ambiguous: is the day or the month "
            f"first? Give --time-format {choices}"
        )
    return best[0]


class TimeReader:
    """Reads one column, in the file's order. `all_cells` reads that column from the top."""

    def __init__(
        self,
        name: str,
        time_format: str | None,
        all_cells: Callable[[], Iterable[str]],
        note: Callable[[str], None],
    ) -> None:
        self._name, self._format, self._all_cells, self._note = name, time_format, all_cells, note
        self._order = ""
        self._first: tuple[int, str] | None = None  # the moment, and what it was told against
        self._previous = self._days = 0
        self.first_cell = ""

    @property
    def start(self) -> datetime:
        """The first row's time. Its date means nothing unless `has_date`."""
        return datetime.min + timedelta(microseconds=self._first[0] if self._first else 0)

    @property
    def has_date(self) -> bool:
        return self._first is not None and self._first[1] != "undated"

    @property
    def has_year(self) -> bool:
        return self.has_date and self.start.year > 1904

    def __call__(self, cell: str) -> float:
        moment, reference = self._moment(cell)
        if self._first is None:
            self._first, self.first_cell, self._previous = (moment, reference), cell, moment
        if reference != self._first[1]:
            if "undated" in (reference, self._first[1]):
                raise self._unusable(cell)
            raise CommandError(
                f"{self._name} changes its time zone, from {quoted(self.first_cell)} to "
                f"{quoted(cell)}: write every zone as an offset, such as +01:00"
            )
        if reference == "undated":
            moment = self._past_midnight(moment)
        elapsed = moment - self._first[0]
        return elapsed / _MICRO if elapsed % _MICRO else elapsed // _MICRO

    def _past_midnight(self, moment: int) -> int:
        if _DAY // 2 < self._previous - moment < _DAY:
            self._days += 1
            self._note(f"{self._name} has no date: a fall of over 12 hours was read as midnight")
        elif moment < self._previous:
            self._note(f"{self._name} has no date, and runs backwards in places")
        self._previous = moment
        return moment + self._days * _DAY

    def _moment(self, cell: str) -> tuple[int, str]:
        if self._format and _has_clock(self._format):
            moment = _formatted(cell, self._format)
            if moment is None:
                raise self._unusable(cell)
            return moment, "" if re.search("%[djxc]", self._format) else "undated"
        date, clock = _split(cell)
        midnight = self._date(date) if date else 0
        if midnight is None or not cell or (date and clock and int(clock["h"]) > 24):
            raise self._unusable(cell)
        if not clock:
            return midnight, ""
        if not (date or clock["s"] or clock["half"]):
            raise CommandError(
                f"{quoted(cell)} in {self._name} is ambiguous: hours and minutes, or minutes and "
                'seconds? Give --time-format "%H:%M" or "%M:%S"'
            )
        zone = "UTC" if clock["sign"] or clock["zone"] in ("Z", "GMT") else clock["zone"] or ""
        return midnight + _time_of_day(clock), zone if date else "undated"

    def _date(self, date: str) -> int | None:
        if self._format:
            return _formatted(date, self._format)
        if date[:4].isdigit():
            return _midnight(date, "%Y/%m/%d")
        self._order = self._order or _date_order(self._name, self._all_cells())
        return _midnight(date, self._order)

    def _unusable(self, cell: str) -> Unusable:
        fault = "does not match --time-format" if self._format else "is not a time like the others"
        return Unusable(f"{self._name} {fault if cell else 'is empty'}", cell)


def _time_of_day(clock: re.Match[str]) -> int:
    hours = int(clock["h"])
    if clock["half"]:
        hours = hours % 12 + 12 * (clock["half"] in "Pp")
    minutes = hours * 60 + int(clock["m"])
    if clock["sign"]:
        east = int(clock["east_h"]) * 60 + int(clock["east_m"] or 0)
        minutes += east if clock["sign"] == "-" else -east
    microseconds = int((clock["fraction"] or "").ljust(6, "0")[:6])
    return (minutes * 60 + int(clock["s"] or 0)) * _MICRO + microseconds
