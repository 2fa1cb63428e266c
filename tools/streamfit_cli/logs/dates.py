"""Dates as they are written, and which of their numbers is the day."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from ..errors import CommandError

LEAP_YEAR = 1904  # stands in for a missing year, so that 29 February can be read

# In English, German, French, Spanish and Dutch.
_MONTH_NAMES = (
    "jan january januar janv janvier ene enero januari",
    "feb february februar fév févr février febrero februari",
    "mar march mär märz mrz mars marzo mrt maart",
    "apr april avr avril abr abril",
    "may mai mayo mei",
    "jun june juni juin junio",
    "jul july juli juil juillet julio",
    "aug august août ago agosto augustus",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember déc décembre dic diciembre",
)
MONTHS = {name: at for at, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +")
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|\b(?:of|de|at)\b")
_NUMERIC = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}")
_NUMERIC_WITHOUT_YEAR = re.compile(r"\d\d?[-/]\d\d?|\d\d?\.\d\d?\.")
_NUMERIC_ORDERS = ("%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d")
# By the shape of a date: M is a month's name, d one or two digits, and Y four.
_NAMED_ORDERS = {
    "dMY": ("%d/%m/%Y",),
    "MdY": ("%m/%d/%Y",),
    "YMd": ("%Y/%m/%d",),
    "dMd": ("%d/%m/%y", "%y/%m/%d"),
    "Mdd": ("%m/%d/%y",),
    "MY": ("%m/%Y",),
    "Md": ("%m/%d",),
    "dM": ("%d/%m",),
}


class Date(NamedTuple):
    written: str
    numbers: str  # with a slash between them, and the month's number for its name
    orders: tuple[str, ...]  # the formats that those numbers may have


@lru_cache(maxsize=1024)
def date_in(text: str, beside_a_clock: bool) -> Date | None:
    """Return None unless the text has the shape of a date. A clock beside it removes some doubt."""
    numbers = re.sub(r"[-.]", "/", text)
    if _NUMERIC.fullmatch(text):
        if not beside_a_clock and re.fullmatch(r"\d+\.\d+\.\d{3}", text):
            return None  # grouped thousands
        return Date(text, numbers, ("%Y/%m/%d",) if text[:4].isdigit() else _NUMERIC_ORDERS)
    if beside_a_clock and _NUMERIC_WITHOUT_YEAR.fullmatch(text):
        return Date(text, numbers.rstrip("/"), ("%d/%m", "%m/%d"))
    bare = _FILLER.sub("", _WEEKDAY.sub("", text.lower()))
    parts = re.findall(r"[^\W\d]+|\d+|[^-.,/ ]", bare)
    shape = "".join(map(_shape_of, parts))
    if shape not in _NAMED_ORDERS or (shape == "Md" and "-" in text and not beside_a_clock):
        return None  # a spreadsheet writes March 2024 as Mar-24
    if shape == "Mdd" and re.search(r",\d", text):
        return None  # Mar 4,21 is a date and a reading
    return Date(text, "/".join(str(MONTHS.get(part, part)) for part in parts), _NAMED_ORDERS[shape])


def _shape_of(part: str) -> str:
    if part.isdigit():
        return {1: "d", 2: "d", 4: "Y"}.get(len(part), "?")
    return "M" if part in MONTHS else "?"


@lru_cache(maxsize=64)
def lacks_year(time_format: str) -> bool:
    return all(re.search(code, time_format) for code in ("%d", "%[mbB]", r"^(?!.*%[YyGcx])"))


@lru_cache(maxsize=1024)
def parsed(text: str, time_format: str) -> int | None:
    """Return microseconds since the year 1, in UTC if the text gives an offset."""
    if re.search("%.[,;|\t]%", time_format) and not re.search("[,;|\t]", text):
        time_format = re.sub("[,;|\t]", " ", time_format)  # the delimiter has parted the pieces
    if lacks_year(time_format):
        text, time_format = f"{text} {LEAP_YEAR}", f"{time_format} %Y"
    try:
        moment = datetime.strptime(text, time_format)
    except ValueError:
        return None
    since = moment.replace(tzinfo=None) - datetime.min - (moment.utcoffset() or timedelta())
    return since // timedelta(microseconds=1)


def orders_of(dates: Iterable[Date], column_name: str) -> list[str]:
    """Return the orders that read the most of these dates, provided that they space them alike."""
    distinct = list(dict.fromkeys(dates))
    first = distinct[0]
    spacing = {order: _spacing(distinct, order) for order in first.orders}
    fewest_misses = min(days.count(None) for days in spacing.values())
    best = [order for order, days in spacing.items() if days.count(None) == fewest_misses]
    if first.orders == _NAMED_ORDERS["dMd"]:
        # 10-Mar-24 has its day first by custom, unless the other way makes a shorter log of it.
        span = {order: max(abs(day or 0) for day in spacing[order]) for order in best}
        best = [order for order in best if order == best[0] or span[order] < span[best[0]]]
    # Only differences are fitted, so a log that stays within one day needs no answer.
    if any(spacing[order] != spacing[best[0]] for order in best):
        choices = " or ".join(f'"{_as_written(order, first.written)}"' for order in best)
        rival = "month" if any(order.startswith("%m") for order in best) else "year"
        raise CommandError(
            f"the dates in {column_name}, such as {first.written}, are ambiguous: is the day or "
            f"the {rival} first? Give --time-format {choices}"
        )
    return best


def _spacing(dates: list[Date], order: str) -> list[int | None]:
    days = [parsed(date.numbers, order) for date in dates]
    start = next((day for day in days if day is not None), 0)
    return [None if day is None else day - start for day in days]


def _as_written(order: str, example: str) -> str:
    codes = iter(order.split("/"))

    def code_for(part: re.Match[str]) -> str:
        if part[0].isdigit():
            return next(codes)
        if part[0].lower() not in MONTHS:
            return "%a" if len(part[0]) == 3 else "%A"
        next(codes)
        return "%b" if len(part[0]) == 3 else "%B"

    return re.sub(r"\d+|[^\W\d]{3,}", code_for, example)
