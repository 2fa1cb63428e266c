"""The table of kinds as records, and the short names in it. Reading it imports no model."""

from collections import namedtuple

from .._exact.dyadic import shown
from . import TABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Kind = namedtuple("Kind", ("export", "module", "tag", "calibrates", "names"))


def kinds() -> "list[Kind]":
    rows = [row.split() for row in TABLE.splitlines()]
    return [Kind(row[0], row[1], row[2], row[3] == "+", row[4:]) for row in rows]


def class_of(kind: Kind) -> "Any":
    return getattr(__import__("streamfit"), kind.export)


def names_in_words(calibrating: bool = False) -> str:
    """Return the names as a message lists them: "line, origin, poly2 and up, ... or table"."""
    names = [name.replace("N", "2 and up") for name, _ in _by_name(calibrating)]
    return "%s or %s" % (", ".join(names[:-1]), names[-1])


def check_name(name: object, calibrating: bool = False) -> int:
    """Return N for "polyN" and 0 for another kind's name, or raise ValueError."""
    return _named(name, calibrating)[1]


def model_named(name: str, **options: "Any") -> "Any":
    kind, degree = _named(name, False)
    if name == "origin":
        options["through_origin"] = True
    return class_of(kind)(*([degree] if degree else []), **options)


def _by_name(calibrating: bool) -> "list[tuple[str, Kind]]":
    allowed = [kind for kind in kinds() if kind.calibrates or not calibrating]
    return [(name, kind) for kind in allowed for name in kind.names]


def _named(name: object, calibrating: bool) -> "tuple[Kind, int]":
    for known, kind in _by_name(calibrating):
        if known[-1] != "N":
            if name == known:
                return kind, 0
        elif isinstance(name, str) and name.startswith(known[:-1]):
            digits = name[len(known) - 1 :]
            if digits in map(str, range(2, 100)):
                return kind, int(digits)
    raise ValueError("model must be %s, not %s" % (names_in_words(calibrating), shown(name)))
