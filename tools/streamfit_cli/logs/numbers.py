"""Numbers as they are written: with either decimal mark, grouped thousands, a label or a unit."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..errors import CommandError
from .dropped import Unusable, quoted

MARKS = {"point": ".", "comma": ","}

_PLAIN = re.compile(r"[-+]?\d{1,300}(\.\d*)?", re.ASCII)
_DRESSED = re.compile(
    r"(?:(?P<label>[^\W\d][\w ]{0,30}?) ?[:=] *)?"
    r"(?P<digits>[-+]?[.,]?\d(?:[\d.,' ]{0,300}\d)?\.?(?:[eE][-+]?\d{1,4})?)"
    r" *(?P<unit>(?:[^\W\d_]|[%°])(?:[^\W\d_]|[%°/]){0,7}(?:(?<=m)[23]|(?<=/s)2)?)?"
)
_WITH_MARK = {
    mark: re.compile(
        rf"[-+]?(\d*|[1-9]\d{{0,2}}([{group}' ]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_MISSING = re.compile(r"|[-+]?(nan|inf(inity)?|ovf)|n/?a|null|none|err(or)?|#[a-z/0]+[!?]?|-+|\?")


class Dress(NamedTuple):
    """What stands round a number, as in "T=21.5 C". It has to be the same all down a column."""

    label: str = ""
    unit: str = ""


BARE = Dress()


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell.lower()))


def dress_of(cell: str) -> Dress | None:
    """Return None unless the cell holds a number."""
    dress, readings = _read(cell)
    return dress if readings else None


def _read(cell: str) -> tuple[Dress, dict[str, float]]:
    """Return the cell's value under each decimal mark that makes sense of it."""
    if not cell.isascii():
        # NFKC would turn 10² into 102.
        folded = (c if c.isdigit() else unicodedata.normalize("NFKC", c) for c in cell)
        cell = "".join(folded).replace("\u2212", "-").replace("\u2019", "'")
    match = _DRESSED.fullmatch(cell)
    if not match:
        return BARE, {}
    readings: dict[str, float] = {}
    for mark, pattern in _WITH_MARK.items():
        if pattern.fullmatch(match["digits"]):
            text = re.sub(rf"[^\deE+{mark}-]", "", match["digits"]).replace(",", ".")
            readings[mark] = int(text) if text.lstrip("+-").isdecimal() else float(text)
    return Dress(match["label"] or "", match["unit"] or ""), readings


def mark_shown_by(cells: Iterable[str]) -> str | None:
    """Return the decimal mark of the first cell that can be read only one way."""
    for cell in cells:
        if "." in cell or "," in cell:
            readings = _read(cell)[1]
            if len(readings) == 1:
                return next(iter(readings))
    return None


class NumberReader:
    """Reads one column. `settle` is asked for the decimal mark once, at a cell such as 1,234."""

    def __init__(self, name: str, dress: Dress, settle: Callable[[str], str]) -> None:
        self._name, self._dress, self._settle = name, dress, settle
        self._mark = ""

    def __call__(self, cell: str) -> float:
        plain = self._dress == BARE and _PLAIN.fullmatch(cell)
        if plain and not plain[1]:
            return int(cell)  # a float would round a timestamp
        if plain and (self._mark == "." or len(plain[1]) != 4):
            return float(cell)
        dress, readings = _read(cell)
        if not readings:
            raise Unusable(f"{self._name} is {'not a number' if cell else 'empty'}", cell)
        if dress != self._dress:
            raise Unusable(f"{self._name} has another unit or label than in most rows", cell)
        if len(set(readings.values())) > 1:
            self._mark = self._mark or self._settle(cell)
            return readings[self._mark]
        value = next(iter(readings.values()))
        if not math.isfinite(value):
            raise Unusable(f"{self._name} is too large", cell)
        return value


def ambiguous_mark(name: str, cell: str) -> CommandError:
    return CommandError(
        f"{quoted(cell)} in {name} is ambiguous: its mark may be a decimal mark or group "
        "thousands. Give --decimal comma or --decimal point"
    )
