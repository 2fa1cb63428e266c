"""Many samples at once: from sequences, or from arrays of readings."""

from array import array

from .parts import absorb, fresh, sums_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_END = object()
_SIZED = list, tuple, range, array


def learn_many(model: "Any", xs: "Any", ys: "Any", ws: "Any") -> None:
    block = None
    if model.fast_path and ws is None and type(ys) is array:
        try:
            from .._exact.blocks import sums_of_readings
        except MemoryError:  # an ESP32 keeps native code in a small RAM of its own
            pass
        else:
            block = sums_of_readings(xs, ys)
    absorb(model, block or sums_of(_taught(fresh(model), xs, ys, ws)))


def _taught(model: "Any", xs: "Any", ys: "Any", ws: "Any") -> "Any":
    learn = model.learn
    if ws is None and type(xs) in _SIZED and type(ys) in _SIZED and len(xs) == len(ys):
        for x, y in zip(_items(xs), _items(ys)):  # samples() takes longer than a line's learn()
            learn(x, y)
    else:
        for x, y, w in samples(xs, ys, ws):
            learn(x, y, w)
    return model


def samples(xs: "Any", ys: "Any", ws: "Any") -> "Iterator[tuple[Any, Any, Any]]":
    """Yield (x, y, w), and raise ValueError if the three differ in length."""
    more_ys, more_ws = iter(_items(ys)), iter(() if ws is None else _items(ws))
    count = 0
    for x in _items(xs):
        y, w = next(more_ys, _END), 1 if ws is None else next(more_ws, _END)
        if y is _END or w is _END:
            raise _unequal("ys" if y is _END else "ws", count, "xs")
        yield x, y, w
        count += 1
    for name, rest in (("ys", more_ys), ("ws", more_ws)):
        if next(rest, _END) is not _END:
            raise _unequal("xs", count, name)


def _items(values: "Any") -> "Any":
    """A board's range wraps its items at 2**30, as for timestamps, though its start is right."""
    if type(values) is range and max(abs(values.start), abs(values.stop)) >> 30:
        return (values.start + values.step * i for i in range(len(values)))
    return values


def _unequal(shorter: str, count: int, longer: str) -> ValueError:
    return ValueError(
        "unequal lengths: %s has %d values, and %s has more" % (shorter, count, longer)
    )
