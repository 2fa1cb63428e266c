"""Many samples at once: from sequences, from arrays of readings, or from another model."""

from array import array

from .._exact.dyadic import minus

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .._exact.sums import Sums
    from .basis import Basis

_END = object()
_SIZED = list, tuple, range, array


def block_sums(xs: "Any", ys: "Any") -> "Sums | None":
    """Return a line's sums, if these are arrays that the native loops take."""
    if type(ys) is not array:
        return None
    try:
        from .._exact.blocks import sums_of_readings
    except MemoryError:  # an ESP32 keeps native code in a small RAM of its own
        return None
    return sums_of_readings(xs, ys)


def taught(model: "Any", xs: "Any", ys: "Any", ws: "Any") -> "Any":
    learn = model.learn
    if ws is None and type(xs) in _SIZED and type(ys) in _SIZED and len(xs) == len(ys):
        for x, y in zip(xs, ys):  # samples() takes longer than a line's learn()
            learn(x, y)
    else:
        for x, y, w in samples(xs, ys, ws):
            learn(x, y, w)
    return model


def same_columns(a: "Basis", b: "Basis") -> bool:
    """Return whether the sums of these two bases mean the same."""
    forms = [(type(c), c.first, c.count, c.powers, c.log_x, c.y_form) for c in (a, b)]
    return forms[0] == forms[1] and not any(minus(p, q)[0] for p, q in zip(a.breaks, b.breaks))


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
