"""Changes to a model beyond one more sample: many at once, one taken out, or another model's."""

from array import array

from .._exact.numbers import shown
from .._exact.solve import minus
from .._exact.sums import Sums, limit_bits, merged, too_wide

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .._exact.tally import Tally
    from .basis import Basis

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
    absorb(model, block or _taught(fresh(model), xs, ys, ws)._current())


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


def forget(tally: "Tally", sample: "tuple[Any, float, float]") -> None:
    total, before = tally.sums(), tally.plain
    after = tally.added(before, sample, -1)
    if total.n + after.n - before.n < 0:
        x, y = map(shown, sample[:2])
        raise ValueError("cannot forget x=%s, y=%s: no sample is left" % (x, y))
    # The kernel has counts of its own. With those, neither of these may fall below 0.
    skipped = max(after.skipped, before.skipped - total.skipped)
    clamped = max(after.clamped, before.clamped - total.clamped)
    tally.plain = Sums(after.n, skipped, clamped, after.exponents, after.values)


def merge(model: "Any", other: "Any") -> None:
    is_learner = hasattr(other, "_current") and not isinstance(other, type)
    is_model = is_learner and hasattr(other, "_new_basis")  # and not a table, or a Window
    if not (is_model and _same_columns(model._basis, other._basis)):
        name = other._title() if is_learner else shown(other)
        raise ValueError("cannot merge %s into %s" % (name, model._title()))
    absorb(model, other._current())


def _same_columns(a: "Basis", b: "Basis") -> bool:
    forms = [(type(c), c.first, c.count, c.log_x, c.y_form) for c in (a, b)]
    return forms[0] == forms[1] and not any(minus(p, q)[0] for p, q in zip(a.breaks, b.breaks))


def absorb(model: "Any", more: Sums) -> None:
    """Add sums of the model's own columns, or raise ValueError if that makes them too wide."""
    tally = model._tally
    sums = merged(tally.plain, more)
    if max(sums.values) >> limit_bits(tally.columns, tally.even) > 0:
        raise too_wide(tally.columns, tally.even)
    tally.plain = sums


def fresh(model: "Any") -> "Any":
    """Return an empty model like this one."""
    return made(type(model), *model._arguments())


def made(cls: "Any", shape: "Any", options: "Any") -> "Any":
    zero, one, most, first = options
    return cls(*shape, near_zero=zero, near_one=one, max_weight=most, through_origin=first)
