"""JSON Lines: an object to a line. A nested key's column has a dotted name, as in DHT.Humidity."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..dropped import CUT_SHORT, Unusable
from ..table import Drop, Row, Table, ignore
from ..text import TextFile, TextTable

_KEYS_FROM = 20_000  # objects: a radio's log may hear from a sensor only now and then
_MOST_KEYS = 1000
# A serial monitor puts a time before the object, and `mosquitto_sub -v` a topic. Tasmota's
# console puts both. With a comma after it, the object is a line of an array.
_LINE = re.compile(
    r"\s*(?:\[?(?P<received>\d[-\d:.+TZ /]{6,34}[\dZ])\]?(?: ->)? +)?"
    r"(?:MQT: )?(?:(?P<topic>[\w$][-\w$.]*(?:/[-\w.]+)+)(?: =)? +)?\[?(?P<object>\{)"
)
_CLOCK_KEYS = [  # the surest first
    re.compile(
        r"(?i)(.*\.)?(received|time(stamp)?|datetime|date|ts|epoch|unix(time)?|millis|micros"
        r"|uptime|elapsed|ticks)(_\w+)?"
    ),
    re.compile(r"t(_[mu]?s)?|m?s|(?i:sec(ond)?s?|minutes?|hours?|days?)"),
    re.compile("x"),
]
# Numbers stay text, as in every other format, so that a whole number keeps all its digits.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode


def recognise(file: TextFile) -> Table | None:
    lines = [line for line in file.head if re.search(r"\d", line)]
    objects = sum(_cells(line) is not None for line in lines)
    # Boot messages may outnumber the objects, but the rows of a table may not.
    others = sum(bool(re.match(r"\s*-?\d", line)) and "{" not in line for line in lines)
    return _Objects(file) if objects > max(others, len(lines) // 10, len(lines) > 2) else None


class _Objects(TextTable):
    decimal = "."

    def __init__(self, file: TextFile) -> None:
        super().__init__(file)
        keys: dict[str, str] = {}
        for _, cells in islice(self._objects(ignore), _KEYS_FROM):
            keys.update(cells)
            if len(keys) > _MOST_KEYS:
                self.notes = (f"only the first {_MOST_KEYS:,} keys were read",)
                break
        # Keys come in no set order, so the one that sounds like a clock goes first, to be x.
        self._keys = self.header = sorted(
            islice(keys, _MOST_KEYS), key=lambda key: [not c.fullmatch(key) for c in _CLOCK_KEYS]
        )

    def rows(self, drop: Drop) -> Iterator[Row]:
        for number, cells in self._objects(drop):
            yield number, [cells.get(key, "") for key in self._keys]

    def _objects(self, drop: Drop) -> Iterator[tuple[int, dict[str, str]]]:
        for number, line in enumerate(self.file.lines(), 1):
            if cells := _cells(line):
                yield number, cells
            elif line.strip("[] \t\n") and not line.startswith("```"):
                is_cut = number == self.file.open_line and "{" in line
                drop(number, Unusable(CUT_SHORT if is_cut else "not a JSON object", line.strip()))


def _cells(line: str) -> dict[str, str] | None:
    cells: dict[str, str] = {}
    if not line.startswith("{"):
        parts = _LINE.match(line)
        if not parts:
            return None
        cells = {name: parts[name] for name in ("received", "topic") if parts[name]}
        line = line[parts.start("object") :]
    try:
        _flatten(_decode(line.rstrip(",] \t\n")), "", cells)
    except (ValueError, RecursionError):
        return None
    return cells


def _flatten(value: dict[str, Any] | list[Any], prefix: str, cells: dict[str, str]) -> None:
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(part, str):
            cells[f"{prefix}{key}"] = part.strip()
        elif isinstance(part, dict | list):
            _flatten(part, f"{prefix}{key}.", cells)
        else:
            cells[f"{prefix}{key}"] = "" if part is None else json.dumps(part)
