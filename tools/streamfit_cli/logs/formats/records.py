"""Logs that name each value where it stands: JSON Lines, and one label to a line (Level: 71%)."""

import json
import re
from abc import abstractmethod
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from ..clocks import clock_rank
from ..cut_short import RECENT, is_cut_short
from ..dropped import CUT_SHORT, Dropped, Unusable
from ..layout import MOST_SCANNED
from ..numbers import is_missing
from ..shapes import form_of
from ..table import Row, Table
from ..text import TextFile, TextTable

_MOST_KEYS = 1000
# A serial monitor puts a time first, and `mosquitto_sub -v` a topic. Tasmota's console puts both.
_OBJECT = re.compile(
    r"\s*(?:\[?(?P<received>\d[-\d:.+TZ /]{6,34}[\dZ])\]?(?: ->)? +)?"
    r"(?:MQT: )?(?:(?P<topic>[\w$][-\w$.]*(?:/[-\w.]+)+)(?: =)? +)?\[?(?P<object>\{)"
)
_TIME = r"(?:[-\d./]{6,10}[T ])?\d+:\d\d:\d\d[.\d]*(?: ?[AP]M|Z|[-+][\d:]+)?"
_LABELLED = re.compile(
    rf"\s*(?:\[?(?P<received>{_TIME})\]?(?: ->| >| -|:)?\s+)?>?"
    r"(?![^:=]* -?[\d.]+ +\w)"  # a number between words is a cell, and no part of a label
    r"(?P<label>[^\W\d][-\w ()\[\]°%./]{0,40}?)\s*[:=]\s*"
    rf"(?P<value>{_TIME}|[^\s:=;]+(?: [^\s\d:=]+)?)(?: [^\d:=]+)?\s*"
)
_LAST_COMMA = re.compile(r"(?<![, ])[, ]+(?=[\]}])")  # a sketch that prints JSON may leave one
# Numbers stay text, as in every other format, so that a whole number keeps all its digits.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).raw_decode

Record = dict[str, str]


class _Records(TextTable):
    """A column to each name that the first records have."""

    def __init__(self, file: TextFile) -> None:
        super().__init__(file)
        keys: Record = {}
        for _, cells in islice(self._records(Dropped()), MOST_SCANNED):
            keys.update(cells)
            if len(keys) > _MOST_KEYS:
                self.notes = (f"only the first {_MOST_KEYS:,} keys were read",)
                break
        # Keys come in no set order, so the one that sounds like a clock goes first, to be x.
        self._keys = self.header = sorted(
            islice(keys, _MOST_KEYS), key=lambda key: (-clock_rank(key), key != "x")
        )

    def rows(self, dropped: Dropped) -> Iterator[Row]:
        for number, cells in self._records(dropped):
            yield number, [cells.get(key, "") for key in self._keys]

    @abstractmethod
    def _records(self, dropped: Dropped) -> Iterator[tuple[int, Record]]: ...


def recognise(file: TextFile) -> Table | None:
    lines = [line for line in file.head if re.search(r"\d", line)]
    objects = sum(bool(_objects(line, in_batches=False)) for line in lines)
    # Boot messages may outnumber the objects, but the rows of a table may not.
    others = sum(bool(re.match(r"\s*-?\d", line)) and "{" not in line for line in lines)
    is_json = objects > max(others, len(lines) // 10, len(lines) > 2)
    return Objects(file, in_batches=True) if is_json else None


class Objects(_Records):
    """A nested key has a dotted name, as in DHT.Humidity, and so has a list's item: values.0."""

    decimal = "."

    def __init__(self, file: TextFile, *, in_batches: bool) -> None:
        self._in_batches = in_batches
        super().__init__(file)

    def _records(self, dropped: Dropped) -> Iterator[tuple[int, Record]]:
        for number, line in enumerate(self.file.lines(), 1):
            found = _objects(line, self._in_batches)
            for cells in found:
                yield number, cells
            if not found and line.strip("[] \t\n") and not line.startswith("```"):
                is_cut = number == self.file.open_line and "{" in line
                dropped.add(
                    number, Unusable(CUT_SHORT if is_cut else "not a JSON object", line.strip())
                )


def _objects(line: str, in_batches: bool) -> list[Record]:
    shared: Record = {}
    if not line.startswith("{"):
        if not (parts := _OBJECT.match(line)):
            return []
        shared = {name: parts[name] for name in ("received", "topic") if parts[name]}
        line = line[parts.start("object") :]
    records: list[Record] = []
    try:
        # The line may be an array of objects, or one line of such an array.
        for found in _decode("[" + line.rstrip(",] \t\n") + "]")[0]:
            cells = shared.copy()
            lists: dict[str, list[Any]] | None = {} if in_batches else None
            _flatten(found, "", cells, lists)
            if lists:
                records += _unbatched(cells, lists)
            elif cells:
                records.append(cells)
    except (ValueError, TypeError, RecursionError):
        mended = _LAST_COMMA.sub("", line)
        return [shared | cells for cells in _objects(mended, in_batches)] if mended != line else []
    return records


def _flatten(value: Any, prefix: str, cells: Record, lists: dict[str, list[Any]] | None) -> None:
    """Put each value in `cells`, but keep a list whole if there are `lists` to put it in."""
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(part, str):
            cells[f"{prefix}{key}"] = part.strip()
        elif isinstance(part, list) and lists is not None:
            lists[f"{prefix}{key}"] = part
        elif isinstance(part, dict | list):
            _flatten(part, f"{prefix}{key}.", cells, lists)
        else:
            cells[f"{prefix}{key}"] = "" if part is None else json.dumps(part)


def _unbatched(cells: Record, lists: dict[str, list[Any]]) -> list[Record]:
    """A batch is a list of objects or of pairs, or a list of times beside lists of readings."""
    nested = [key for key, items in lists.items() if items and isinstance(items[0], dict | list)]
    times = [len(items) for key, items in lists.items() if clock_rank(key)]
    nested.sort(key=lambda key: -len(str(lists[key])))
    batch = nested[:1] or [key for key, items in lists.items() if [len(items)] == times[:1]]
    _flatten({key: items for key, items in lists.items() if key not in batch}, "", cells, None)
    records = []
    for items in zip(*(lists[key] for key in batch), strict=True):
        records.append(dict(cells))
        _flatten(dict(zip(batch, items, strict=True)), "", records[-1], None)
    return records or [cells]


def labelled(file: TextFile) -> "_Labelled | None":
    matches = [_LABELLED.fullmatch(line) for line in file.head]
    counts = Counter(match["label"] for match in matches if match and _value(match))
    # A round of readings starts with the label that follows a blank line or a message.
    firsts = (now["label"] for last, now in pairwise([None, *matches]) if now and not last)
    openers = Counter(label for label in firsts if counts[label] > 1)
    opener = max(openers, key=openers.__getitem__, default=None)
    return _Labelled(file, counts, opener) if max(counts.values(), default=0) > 1 else None


class _Labelled(_Records):
    """A row to each round of labels."""

    has_pairs = False

    def __init__(self, file: TextFile, counts: Counter[str], opener: str | None) -> None:
        self._labels, self._opener = {label for label, n in counts.items() if n > 1}, opener
        super().__init__(file)
        (commonest, most), (_, fewer), *_ = *counts.most_common(2), ("", 0)
        self.axes = "", commonest if most > 2 * fewer else ""

    def explains(self, lines: list[int]) -> bool:
        """With one label all through, as in "T=21.5", these lines are a table like any other."""
        matches = [_LABELLED.fullmatch(self.file.head[line - 1]) for line in lines]
        labels = self._labels | {match["label"] for match in matches if match}
        return 2 * sum(map(bool, matches)) > len(lines) and len(labels) > 1

    def _records(self, dropped: Dropped) -> Iterator[tuple[int, Record]]:
        y = None if self.y_index is None else self._keys[self.y_index]
        start, cells = 0, Record()
        recent = {label: deque[str](maxlen=RECENT) for label in self._labels}
        for number, line in enumerate(self.file.lines(), 1):
            match = _LABELLED.fullmatch(line)
            if not match or match["label"] not in self._labels:
                if re.search(r"\d", line):
                    dropped.add(
                        number, Unusable("not a labelled reading", line.strip(), stray=line)
                    )
                continue
            label, value = match["label"], _value(match) or match["value"]
            if number == self.file.open_line and is_cut_short(value, list(recent[label])):
                dropped.add(number, Unusable(CUT_SHORT, line))
                continue
            if cells and (label in cells or label == self._opener):
                yield start, cells
                cells = {}
            if not cells or label == y:
                start = number
                cells |= {"received": match["received"]} if match["received"] else {}
            cells[label] = value
            recent[label].append(value)
        if cells:
            yield start, cells


def _value(match: re.Match[str]) -> str | None:
    """Return the reading, with its unit if that is one word."""
    cells = match["value"], match["value"].split()[0].rstrip(",")
    return next((cell for cell in cells if form_of(cell, None) or is_missing(cell)), None)
