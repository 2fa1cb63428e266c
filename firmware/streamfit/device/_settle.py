"""Wait for a reading to stop moving."""

from collections import namedtuple
from math import sqrt

from .._exact import FitError
from .._exact.numbers import real, shown
from .._trend.faults import Latest, Pulses
from .._trend.gate import Quantum, Sample, seeded
from .._trend.trend import FEWEST
from . import _board

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Take = Callable[[], float | None]  # None when clipped

Settled = namedtuple("Settled", ("mean", "noise", "drift"))  # drift is per second

_FIRST_ROUND_MS = 2000
_SAMPLES = 32  # in a round, and at least a quarter of that from a slow sensor


def settle(sample: "Take", timeout_s: float, robust: bool) -> Settled:
    """Watch in rounds until one drifts no further than its noise.

    Each round lasts half of the wait so far, since a slow probe's drift hides in a short one.
    """
    if not 0 < real(timeout_s, "timeout_s") <= 3600:
        raise ValueError("timeout_s must be above 0 and at most 3600, not " + shown(timeout_s))
    started = _board.ticks_ms()
    waited_ms, limit_ms = 0, int(timeout_s * 1000)
    first = None
    while True:
        length_ms = max(min(waited_ms // 2, limit_ms - waited_ms), min(_FIRST_ROUND_MS, limit_ms))
        times, values, clipped = _round(sample, length_ms)
        if len(values) <= clipped:
            raise FitError("the reading is clipped: bring it inside the ADC's range")
        if robust and len(values) > FEWEST:
            times, values = _without_faults(times, values)
        first = values[0] if first is None else first
        seen = _summary(times, values)
        # Steps between neighbours measure the noise without the drift.
        jitter = sum(abs(b - a) for a, b in zip(values, values[1:])) / (len(values) - 1)
        moved = abs(seen.drift) * (times[-1] - times[0]) / 1000
        if not clipped and moved <= 1.33 * jitter + 0.001 * abs(seen.mean - first):
            return seen
        waited_ms = _board.ticks_diff(_board.ticks_ms(), started)
        if waited_ms >= limit_ms:
            why = "is at times clipped" if clipped else "drifts by %.3g/s" % seen.drift
            raise FitError(
                "the reading did not settle in %g s: it is near %.6g and %s"
                % (timeout_s, seen.mean, why)
            )


def _without_faults(times: "list[int]", values: "list[float]") -> "tuple[list[int], list[float]]":
    """Leave out error values and glaring spikes, as the trend does.

    New ones at the very end stay, since they may be the start of a move.
    """
    latest, quantum, pulses = Latest(), Quantum(), Pulses(len(values))
    for before, y in zip(values[:1] + values, values):
        if latest.repeats and y != before:
            quantum.see(y - before, y, False)
        latest.add(y)
    for y in min(values), max(values):
        latest.find_error(y, quantum.size)
    samples = [Sample(t, y, 1, None, False) for t, y in zip(times, values)]
    good = [sample for sample in samples if sample.y not in latest.errors]
    line, misses = seeded(good, quantum.size / 2)
    spikes = [sample for sample, miss in zip(good, misses) if line.is_glaring(miss)]
    for spike in spikes:
        pulses.add(spike.y - line.at(spike.time))
    good = [sample for sample in good if pulses.kept or sample not in spikes]
    end = samples.index(good[-1]) + 1
    good += [sample for sample in samples[end:] if sample.y not in values[:end]]
    return [sample.time for sample in good], [sample.y for sample in good]


def _summary(times_ms: "list[int]", values: "list[float]") -> Settled:
    """Fit a line in floats. Its first value is taken off, so single precision is enough."""
    n = len(values)
    mean_ms, rise = sum(times_ms) / n, sum(y - values[0] for y in values) / n
    centred = [(t - mean_ms, y - values[0] - rise) for t, y in zip(times_ms, values)]
    slope = sum(t * y for t, y in centred) / sum(t * t for t, _ in centred)
    squares = sum((y - slope * t) ** 2 for t, y in centred)
    return Settled(values[0] + rise, sqrt(squares / (n - 2)), 1000 * slope)


def _round(sample: "Take", length_ms: int) -> "tuple[list[int], list[float], int]":
    started = _board.ticks_ms()
    times, values = [], []
    clipped = failed = tries = now_ms = 0
    while tries < _SAMPLES and (now_ms < length_ms or tries < _SAMPLES // 4):
        tries += 1
        try:
            value = sample()
        except Exception:
            failed += 1
            if failed > max(tries // 2, 3):  # a flaky sensor is let off, a dead one is not
                raise
        else:
            if value is None:
                clipped += 1
            else:
                times.append(now_ms)
                values.append(value)
        now_ms = _board.ticks_diff(_board.ticks_ms(), started)
        _board.sleep_ms(max(length_ms * tries // _SAMPLES - now_ms, 1))
        now_ms = _board.ticks_diff(_board.ticks_ms(), started)
    return times, values, clipped
