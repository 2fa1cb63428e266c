"""The one table of the kinds of curve, and of the two that wrap one. Reading it imports none."""

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# `export` is the public class, and `module` its file in this folder. `tag` marks it in saved bytes.
# `names` are for `--model` and a board's settings. `calibrates` is whether it can be a calibration.
Kind = namedtuple("Kind", ("export", "module", "tag", "names", "calibrates"))

KINDS = (
    Kind("LinearRegression", "linear", "line", "line origin", True),
    Kind("PolynomialRegression", "polynomial", "polynomial", "polyN", True),
    Kind("ExponentialRegression", "transformed", "exponential", "exp", True),
    Kind("LogarithmicRegression", "transformed", "logarithmic", "log", True),
    Kind("PowerRegression", "transformed", "power", "power", True),
    Kind("SteinhartHart", "transformed", "steinhart", "steinhart", True),
    Kind("TableRegression", "table", "table", "table", True),
    Kind("PiecewiseRegression", "piecewise", "piecewise", "", True),
    Kind("MultipleRegression", "multiple", "multiple", "", False),
    Kind("Window", "window", "window", "", False),
    Kind("Curve", "curve", "curve", "", False),
)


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
    kinds = [kind for kind in KINDS if kind.calibrates or not calibrating]
    return [(name, kind) for kind in kinds for name in kind.names.split()]


def _named(name: object, calibrating: bool) -> "tuple[Kind, int]":
    for known, kind in _by_name(calibrating):
        for degree in range(2, 100) if "N" in known else (0,):
            if name == known.replace("N", str(degree)):
                return kind, degree
    raise ValueError("model must be %s, not %.60r" % (names_in_words(calibrating), name))
