"""The short names of the one-input models, as settings and the command spell them."""

import streamfit

from ._exact.dyadic import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._model import Model

_CLASSES = {
    "line": "LinearRegression",
    "origin": "LinearRegression",
    "exp": "ExponentialRegression",
    "log": "LogarithmicRegression",
    "power": "PowerRegression",
    "steinhart": "SteinhartHart",
}


def degree_named(name: object) -> int:
    """Return N for "polyN" and 0 for another model's name, or raise ValueError."""
    if isinstance(name, str):
        if name in _CLASSES:
            return 0
        if name[:4] == "poly" and name[4:] in map(str, range(2, 100)):
            return int(name[4:])
    raise ValueError(
        "model must be line, origin, poly2 and up, exp, log, power or steinhart, not " + shown(name)
    )


def model_named(name: str, **options: "Any") -> "Model":
    degree = degree_named(name)
    if degree:
        return streamfit.PolynomialRegression(degree, **options)
    return getattr(streamfit, _CLASSES[name])(through_origin=name == "origin", **options)
