"""Many samples at once. This is apart from the models so that a board loads it on first use."""

from array import array
from collections import namedtuple

import streamfit

from ._exact.dyadic import shown
from ._exact.sums import Sums, limit_bits, merged
from ._model import Learner, Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ._model import Numbers

Line = namedtuple("Line", ("intercept", "slope"))
_END = object()
_SIZED = list, tuple, range, array


def linear_regression(xs: "Numbers", ys: "Numbers") -> Line:
    """Return (intercept, slope) of the least-squares line through these points."""
    line = streamfit.LinearRegression()
    line.learn_many(xs, ys)
    fit = line.fit()
    return Line(fit.intercept, fit.slope)


def learn_many(model: Model, xs: "Any", ys: "Any", ws: "Any") -> None:
    if model.fast_path and ws is None and type(ys) is array:
        try:
            from ._exact.blocks import sums_of_readings
        except MemoryError:  # an ESP32 keeps native code in a small RAM of its own
            pass
        else:
            if block := sums_of_readings(xs, ys):
                return _absorb(model, block)
    batch = model._fresh()
    learn = batch.learn
    if ws is None and type(xs) in _SIZED and type(ys) in _SIZED and len(xs) == len(ys):
        for x, y in zip(xs, ys):  # samples() takes longer than a line's learn()
            learn(x, y)
    else:
        for x, y, w in samples(xs, ys, ws):
            learn(x, y, w)
    _absorb(model, batch._current())


def merge(model: Model, other: Model) -> None:
    if not isinstance(other, Model) or model._identity() != other._identity():
        name = other._title() if isinstance(other, Learner) else shown(other)
        raise ValueError("cannot merge %s into %s" % (name, model._title()))
    _absorb(model, other._current())


def _absorb(model: Model, more: Sums) -> None:
    sums = merged(model._sums, more)
    if max(sums.values) >> limit_bits(len(sums.exponents), model._EVEN_COLUMNS) > 0:
        from ._refusals import too_wide

        raise too_wide(model)
    model._sums = sums


def samples(xs: "Any", ys: "Any", ws: "Any") -> "Iterator[tuple[Any, Any, Any]]":
    """Yield (x, y, w), and raise ValueError if the three differ in length."""
    more_ys, more_ws = iter(ys), iter(() if ws is None else ws)
    count = 0
    for x in xs:
        y, w = next(more_ys, _END), 1 if ws is None else next(more_ws, _END)
        if y is _END or w is _END:
            raise _unequal("ys" if y is _END else "ws", count, "xs")
        yield x, y, w
        count += 1
    for name, rest in (("ys", more_ys), ("ws", more_ws)):
        if next(rest, _END) is not _END:
            raise _unequal("xs", count, name)


def _unequal(shorter: str, count: int, longer: str) -> ValueError:
    return ValueError(
        "unequal lengths: %s has %d values, and %s has more" % (shorter, count, longer)
    )
