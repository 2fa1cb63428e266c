"""The one table of the kinds of curve. Reading it imports none of them."""

from collections import namedtuple

from .._exact.dyadic import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# `export` is the public class, and `module` its home in the package. `tag` marks it in saved bytes.
# `names` are for `--model` and a board's settings. `calibrates` is whether a monitor may use it.
Kind = namedtuple("Kind", ("export", "module", "tag", "names", "calibrates"))

KINDS = (
    Kind("LinearRegression", "_linear", "line", ("line", "origin"), True),
    Kind("PolynomialRegression", "_polynomial", "polynomial", ("polyN",), True),
    Kind("ExponentialRegression", "_transformed", "exponential", ("exp",), True),
    Kind("LogarithmicRegression", "_transformed", "logarithmic", ("log",), True),
    Kind("PowerRegression", "_transformed", "power", ("power",), True),
    Kind("SteinhartHart", "_transformed", "steinhart", ("steinhart",), True),
    Kind("MultipleRegression", "_multiple", "multiple", (), False),
    Kind("PiecewiseRegression", "_piecewise", "piecewise", (), False),
)


def class_of(kind: Kind) -> "Any":
    return getattr(__import__("streamfit." + kind.module, None, None, ("",)), kind.export)


def names_in_words(calibrating: bool = False) -> str:
    """Return the names as a message lists them: "line, origin, poly2 and up, ... or table"."""
    names = [name for kind in KINDS if kind.calibrates or not calibrating for name in kind.names]
    return "%s or %s" % (", ".join(names[:-1]).replace("N", "2 and up"), names[-1])


def check_name(name: object, calibrating: bool = False) -> int:
    """Return N for "polyN" and 0 for another kind's name, or raise ValueError."""
    return _named(name, calibrating)[1]


def model_named(name: str, **options: "Any") -> "Any":
    kind, degree = _named(name, False)
    if name == "origin":
        options["through_origin"] = True
    return class_of(kind)(*([degree] if degree else []), **options)


def _named(name: object, calibrating: bool) -> "tuple[Kind, int]":
    if isinstance(name, str):
        stem = name.rstrip("0123456789")
        digits = name[len(stem) :]
        for kind in KINDS:
            if kind.calibrates or not calibrating:
                if name in kind.names and name[-1] != "N":
                    return kind, 0
                if stem + "N" in kind.names and digits in map(str, range(2, 100)):
                    return kind, int(digits)
    raise ValueError("model must be %s, not %s" % (names_in_words(calibrating), shown(name)))
