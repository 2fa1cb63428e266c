"""A trend, to and from the fields of a saved record. docs/saved-format.md defines them."""

from math import isfinite

from .._saved.codec import sums_from, sums_record
from .buckets import Mark
from .gate import Gate, Quantum, Sample
from .trend import Harm

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .buckets import Marks
    from .trend import Trend


def marks_record(marks: "Marks") -> "list[Any]":
    return [[time, clipped, sums_record(sums), spikes] for time, clipped, spikes, sums in marks]


def marks_from(record: "Any") -> "Marks":
    marks = tuple(
        Mark(_whole(time), _whole(clipped), _whole(sum(spikes)), sums_from(sums, 3))
        for time, clipped, sums, *spikes in record  # the first release counted no spikes
    )
    if not 0 < len(marks) <= 14:
        raise ValueError("it is not a trend")
    return marks


def trend_record(trend: "Trend") -> "list[Any]":
    """Return the marks, and then what the trend knows of spikes and changes."""
    gate, quantum, buckets = trend.gate, trend.quantum, trend.buckets
    line = gate and [
        gate.height,
        gate.slope,
        gate.age,
        gate.spread,
        gate.scale,
        gate.seen,
        gate.pull,
    ]
    return [
        marks_record(buckets.marks()),
        [
            buckets.since,
            trend.restarts,
            [trend.last, quantum.size, quantum.smallest, quantum.steady],
            [gate.origin + gate.time, line] if gate and all(map(isfinite, line)) else None,  # type: ignore[arg-type]
            [list(sample) for sample in trend.held],
            [list(trend.spike_harm), list(trend.jump_harm)],
        ],
    ]


def restore(trend: "Trend", marks: "Any", notes: "Any" = None) -> None:
    """Make a new trend continue a saved one."""
    if notes:
        since, restarts, quantum, gate, held, harms = notes
        trend.buckets.since, trend.restarts = since and _whole(since), _whole(restarts)
        trend.last, *quantum = _plain(quantum)
        trend.quantum = Quantum(*quantum)
        trend.gate = gate and trend.tuned(Gate(trend.quantum, _whole(gate[0]), *_plain(gate[1])))
        trend.held = [Sample(*_plain(sample)) for sample in held]
        trend.spike_harm, trend.jump_harm = (Harm(*_plain(harm)) for harm in harms)
    trend.buckets = trend.buckets.rebuilt(marks_from(marks))


def _whole(value: "Any") -> int:
    if type(value) is not int:
        raise ValueError("it is not a trend")
    return value


def _plain(numbers: "list[Any]") -> "list[Any]":
    return [value if value is None or type(value) is int else float(value) for value in numbers]
