"""An axis: its range, and ticks at round numbers, times or dates."""

import itertools
import math
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

_MINUTE_S, _HOUR_S, _DAY_S, _YEAR_S = 60, 3600, 86400, 31_557_600
_UNITS = (("years", _YEAR_S), ("days", _DAY_S), ("h", _HOUR_S), ("min", _MINUTE_S))
_CLOCK_STEPS_S = (
    *(count * unit for unit in (1, _MINUTE_S) for count in (1, 2, 5, 10, 15, 30)),
    *(count * _HOUR_S for count in (1, 2, 3, 6, 12)),
    *(count * _DAY_S for count in (1, 2, 4, 7, 14)),
)
_MONTH_STEPS = (1, 2, 3, 6, *(12 * years for years in (1, 2, 5, 10, 20, 50, 100, 500, 5000)))
_A_MONDAY = datetime(2001, 1, 1)


class Ticks(NamedTuple):
    places: list[float]
    labels: list[str]
    note: str = ""  # what the labels leave out: their unit, or their date


class Axis:
    """Maps values onto 0 to 1, where neither 1e-300 nor a timestamp troubles a plotting library."""

    def __init__(self, values: Iterable[float]) -> None:
        found = list(values) or [0.0]
        self.low, self.high = float(min(found)), float(max(found))
        if self.span <= max(abs(self.high) * 1e-15, 1e-307):
            margin = max(abs(self.high) / 100, 1e-300) if self.high else 1
            self.low, self.high = self.low - margin, self.high + margin

    @property
    def span(self) -> float:
        return self.high - self.low

    def place(self, value: float) -> float:
        return (value - self.low) / self.span

    def is_near(self, value: float, spans: float) -> bool:
        return -spans <= self.place(value) <= 1 + spans

    def with_near(self, values: Iterable[float], spans: float) -> "Axis":
        """Return this axis, stretched to the values that lie within `spans` of its ends."""
        return Axis([self.low, self.high, *(v for v in values if self.is_near(v, spans))])

    def number_ticks(self, most: int, unit: int = 1) -> Ticks:
        low, high = Decimal(repr(self.low)) / unit, Decimal(repr(self.high)) / unit
        values: list[Decimal] = []
        for step in _round_steps((high - low) / (most + 1)):
            counts = range(math.ceil(low / step), math.floor(high / step) + 1)
            if values and len(counts) < 2:  # one tick gives no scale, so allow a few too many
                break
            values = [count * step for count in counts]
            if len(values) <= most:
                break
        plain = Decimal("1e-4") <= max(abs(low), abs(high)) < 10**10
        labels = [f"{v:f}" if plain else f"{v.normalize():e}" if v else "0" for v in values]
        return Ticks([self.place(float(value * unit)) for value in values], labels)

    def elapsed_ticks(self, most: int) -> Ticks:
        name, unit = next((each for each in _UNITS if self.span >= 3 * each[1]), ("s", 1))
        return self.number_ticks(most, unit)._replace(note=name)

    def date_ticks(self, most: int, origin: datetime) -> Ticks:
        origin = origin.replace(tzinfo=None)
        try:
            first, last = (origin + timedelta(seconds=end) for end in (self.low, self.high))
        except OverflowError:  # outside the calendar
            return self.elapsed_ticks(most)
        if self.span < 3:
            start = first.replace(microsecond=0)
            shift = (start - origin).total_seconds()
            ticks = Axis([self.low - shift, self.high - shift]).number_ticks(most)
            return ticks._replace(note=f"s from {start:%Y-%m-%d %H:%M:%S}")
        moments, form = _round_moments(first, last, most)
        labels = [
            # Among clock times, a midnight says which day begins.
            moment.strftime("%b %d" if form == "%H:%M" and _is_midnight(moment) else form)
            for moment in moments
        ]
        days = dict.fromkeys(end.date().isoformat() for end in (first, last))
        places = [self.place((moment - origin).total_seconds()) for moment in moments]
        return Ticks(places, labels, " to ".join(days))


def _round_steps(least: Decimal) -> Iterator[Decimal]:
    for exponent in itertools.count(least.adjusted()):
        yield from (Decimal(digit).scaleb(exponent) for digit in (1, 2, 5))


def _round_moments(first: datetime, last: datetime, most: int) -> tuple[list[datetime], str]:
    """Return up to `most` round moments, and the format that tells them apart."""
    for step_s in _CLOCK_STEPS_S:
        step = timedelta(seconds=step_s)
        counts = range(-((_A_MONDAY - first) // step), (last - _A_MONDAY) // step + 1)
        if len(counts) <= most:
            form = "%H:%M:%S" if step_s < _MINUTE_S else "%H:%M" if step_s < _DAY_S else "%b %d"
            return [_A_MONDAY + count * step for count in counts], form
    months = range(12 * first.year + first.month - 1, 12 * last.year + last.month)
    starts = {month: datetime(month // 12, month % 12 + 1, 1) for month in months}
    for months_apart in _MONTH_STEPS:
        moments = [at for month, at in starts.items() if month % months_apart == 0 and at >= first]
        if len(moments) <= most:
            break
    return moments, "%b %Y" if months_apart < 12 else "%Y"


def _is_midnight(moment: datetime) -> bool:
    return moment.hour == moment.minute == 0
