"""Dates and clock times, as seconds since the first row."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from ..errors import CommandError
from .dates import DAY, LEAP_YEAR, MONTHS, Date, date_in, lacks_year, order_of, parsed
from .dropped import Unusable, Values, quoted

_MICRO = 1_000_000
_YEAR = 366 * DAY  # dates with no year are counted in leap years, less the leap days never seen
_LEAP_DAY = datetime(LEAP_YEAR, 2, 29).toordinal() - 1
_CLOCK = re.compile(
    r"(?<![\d:])(?P<h>\d{1,4}):(?P<m>[0-5]?\d)(?::(?P<s>[0-5]?\d)(?:[.,](?P<fraction>\d+))?)?"
    r"(?![\d:])(?:\s?(?P<half>[AaPp])\.?[Mm]\b\.?)?"
    rf"(?:\s?(?P<zone>Z\b|(?!(?i:{'|'.join(MONTHS)}))[A-Z]{{3,4}}\b))?"
    r"(?:\s?(?P<sign>[-+])(?P<east_h>\d\d):?(?P<east_m>\d\d)?)?"
)
# 20250301T080000 and 2025-03-01_08-00-00, as in the names of files.
_WITHOUT_COLONS = re.compile(r"(20\d\d)-?(\d\d)-?(\d\d)[T_](\d\d)-?(\d\d)-?(\d\d)")
# A duration, as Python and pandas print one: 1 day, 2:00:00.
_DAYS_AND_HOURS = re.compile(r"(\d{1,3}) days?,? (\d\d?)(?=:\d\d:\d\d)")
_ENDS_IN_SECONDS = re.compile(r"\d:\d\d:[0-5]\d", re.ASCII)
_ISO = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{1,6})?"
_ALL_ISO = {  # by what the times are told against
    "": re.compile(rf"(?:{_ISO}\n)*", re.ASCII),
    "UTC": re.compile(rf"(?:{_ISO}(?:Z|[-+]\d\d:\d\d)\n)*", re.ASCII),
}
# In place of a zone, these say what a time lacks.
_UNDATED, _YEARLESS = "no date", "no year"


def _split(cell: str) -> tuple[str, re.Match[str] | None]:
    """Return the date's text, and the time of day."""
    if not cell.isascii():
        cell = " ".join(cell.split())  # some systems put a narrow space before PM
    if digits := _WITHOUT_COLONS.match(cell):
        cell = "{}-{}-{} {}:{}:{}".format(*digits.groups()) + cell[digits.end() :]
    if span := _DAYS_AND_HOURS.match(cell):
        cell = f"{24 * int(span[1]) + int(span[2])}{cell[span.end() :]}"
    clock = _CLOCK.search(cell)
    if not clock:
        return cell, None
    return (cell[: clock.start()].rstrip("T_-, ") + cell[clock.end() :]).strip(", "), clock


def time_kind(cell: str, time_format: str | None) -> str | None:
    """Return "date", "clock" or "stamp" (both), or None if the cell is none of them."""
    if len(cell) > 64:
        return None
    date, clock = _split(cell)
    if date_in(date, bool(clock)):
        return "stamp" if clock else "date"
    if clock and not date:
        return "clock"
    if time_format and parsed(date, time_format) is not None:
        return "stamp" if clock or _has_clock(time_format) else "date"
    return "stamp" if time_format and parsed(cell, time_format) is not None else None


def check_format(time_format: str) -> None:
    try:
        datetime.strptime("", time_format)
    except (ValueError, re.error) as error:
        if "does not match" not in str(error):
            raise CommandError(f"--time-format {quoted(time_format)} is wrong: {error}") from None


def _has_clock(time_format: str) -> bool:
    return bool(re.search("%[HIMSXc]", time_format))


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
        self._formats_clock = bool(time_format and _has_clock(time_format))
        self._orders: dict[tuple[str, ...], str] = {}
        self._reference: str | None = None  # what the first time was told against
        self._first = self._previous = self._turns = self._skipped = 0
        self._minute: tuple[str, int | None, str] = "", None, ""
        self.first_cell = ""

    @property
    def start(self) -> datetime:
        """The first row's time. Its date means nothing unless `has_date`."""
        start = datetime.min + timedelta(microseconds=max(self._first, 0))
        if self._reference == _YEARLESS and self._skipped:
            return start.replace(year=LEAP_YEAR + 1) if start.day != 29 else start
        return start

    @property
    def has_date(self) -> bool:
        return self._reference not in (None, _UNDATED)

    @property
    def has_year(self) -> bool:
        return self._reference not in (None, _UNDATED, _YEARLESS)

    def read(self, cells: Sequence[str]) -> Values:
        return self._all_iso(cells) or [self._seconds(cell) for cell in cells]

    def _all_iso(self, cells: Sequence[str]) -> Values | None:
        """Read ISO 8601 in bulk, ten times as fast. Return None if any needs a closer look."""
        pattern = None if self._format or self._reference is None else _ALL_ISO.get(self._reference)
        text = "\n".join(cells) + "\n"
        if not (pattern and text.count("\n") == len(cells) and pattern.fullmatch(text)):
            return None
        start = datetime.fromisoformat(f"{self.start}{'+00:00' if self._reference else ''}")
        try:
            moments = map(datetime.fromisoformat, text.replace("Z", "+00:00").splitlines())
            spans = [moment - start for moment in moments]
        except ValueError:
            return None
        return [s.total_seconds() if s.microseconds else s.days * 86_400 + s.seconds for s in spans]

    def _seconds(self, cell: str) -> float | Unusable:
        moment, reference = self._moment_by_minute(cell)
        if moment is None:
            return self._unusable(cell)
        if self._reference is None:
            self._reference, self.first_cell = reference, cell
            self._first = self._previous = moment
        if reference != self._reference:
            if {reference, self._reference} & {_UNDATED, _YEARLESS}:
                return self._unusable(cell)
            raise CommandError(
                f"{self._name} changes its time zone, from {quoted(self.first_cell)} to "
                f"{quoted(cell)}: write every zone as an offset, such as +01:00"
            )
        if reference == _UNDATED:
            moment = self._past_midnight(moment)
        elif reference == _YEARLESS:
            moment = self._past_new_year(moment)
        elapsed = moment - self._first
        return elapsed / _MICRO if elapsed % _MICRO else elapsed // _MICRO

    def _past_midnight(self, moment: int) -> int:
        if DAY // 2 < self._previous - moment < DAY:
            self._turns += 1
            self._note(f"{self._name} has no date: a fall of over 12 hours was read as midnight")
        elif moment < self._previous:
            self._note(f"{self._name} has no date, and runs backwards in places")
        self._previous = moment
        return moment + self._turns * DAY

    def _past_new_year(self, moment: int) -> int:
        step = moment + self._turns * _YEAR - self._previous
        if not -_YEAR // 2 < step < _YEAR - 31 * DAY:  # the second, if the newest row comes first
            self._turns += 1 if step < 0 else -1
            self._note(f"{self._name} has no year: a jump of months was read as New Year")
        moment += self._turns * _YEAR
        low, high = sorted((self._previous // DAY, moment // DAY))
        if 0 < (_LEAP_DAY - low) % 366 < high - low:
            self._skipped += DAY if moment > self._previous else -DAY
            self._note(f"{self._name} has no year: February was taken to have 28 days")
        self._previous = moment
        return moment - self._skipped

    def _moment_by_minute(self, cell: str) -> tuple[int | None, str]:
        """In a long log, most times differ from the one before only in their seconds."""
        if self._format or not _ENDS_IN_SECONDS.fullmatch(cell[-7:]):
            return self._moment(cell)
        if cell[:-2] != self._minute[0]:
            self._minute = cell[:-2], *self._moment(cell[:-2] + "00")
        _, minute, reference = self._minute
        return None if minute is None else minute + int(cell[-2:]) * _MICRO, reference

    def _moment(self, cell: str) -> tuple[int | None, str]:
        """Return microseconds, or None, and what they are told against."""
        if self._format and self._formats_clock:
            lacks = "" if re.search("%[djxc]", self._format) else _UNDATED
            return parsed(cell, self._format), _YEARLESS if lacks_year(self._format) else lacks
        date, clock = _split(cell)
        midnight, lacks = self._midnight(date, bool(clock)) if date else (0, _UNDATED)
        if midnight is None or not cell or (date and clock and int(clock["h"]) > 24):
            return None, ""
        if not clock:
            return midnight, lacks
        if not (date or clock["s"] or clock["half"]):
            raise CommandError(
                f"{quoted(cell)} in {self._name} is ambiguous: hours and minutes, or minutes and "
                'seconds? Give --time-format "%H:%M" or "%M:%S"'
            )
        zone = "UTC" if clock["sign"] or clock["zone"] in ("Z", "GMT") else clock["zone"] or ""
        return midnight + _time_of_day(clock), lacks or zone

    def _midnight(self, text: str, beside_a_clock: bool) -> tuple[int | None, str]:
        if self._format:
            numbers, order = text, self._format
        elif date := date_in(text, beside_a_clock):
            if date.orders not in self._orders:
                dates = self._dates_like(date) if len(date.orders) > 1 else [date]
                self._orders[date.orders] = order_of(dates, self._name)
            numbers, order = date.numbers, self._orders[date.orders]
        else:
            return None, ""
        return parsed(numbers, order), _YEARLESS * lacks_year(order)

    def _dates_like(self, example: Date) -> Iterator[Date]:
        yield example
        prefix = "\n"
        for cell in self._all_cells():
            if not cell.startswith(prefix):  # most rows have the date of the row before
                text, clock = _split(cell)
                date = date_in(text, bool(clock))
                if date and date.orders == example.orders:
                    prefix = f"{text} "
                    yield date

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
