"""What an alarm asks of a trend: its latest lines, and whether its forecast passes a limit."""

from .estimate import DAY_S
from .faults import RESTED
from .gate import seeded
from .ladder import LARGEST, Block, Stretch, joined, slope_of, stretch_of
from .trend import FEWEST, MOVED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .estimate import Course, Estimate
    from .gate import Sample
    from .trend import Trend


class Outlook:
    """The small part of an Estimate that an alarm keeps from one verdict to the next.

    The caller works out the estimate's `course`: doing so in here would take more of the stack.
    """

    def __init__(self, estimate: "Estimate", course: "Course") -> None:
        self._path, self._convert, self.confirms = course
        self.end, self.run_s, self.present = estimate.end, estimate.run_s, estimate.present

    def crosses(self, sign: int, limit: float, start: float, within: float) -> "bool | None":
        """Whether the forecast is past a limit within some seconds after `start`, or None if that
        is too close to call. A `sign` of 1 means above it, and -1 below.
        """
        path = self._path
        if not path:
            return None
        if self._convert:
            limit = self._convert(limit)
        if self.run_s < DAY_S < within:  # what it has seen so far may be part of a daily rhythm
            within = DAY_S
        value, low, high = path.furthest(start, start + within, sign)
        past, half = sign * (value - limit), value - low if sign > 0 else high - value
        move = sign * (value - path.at(start)[0])
        # From a run that is short beside the notice, only a move that is sure will do.
        sure = 2 * self.run_s > within or move > path.caution.move * half
        if sure and past > min(half * path.caution.past, abs(move) / 10 + half / 20):
            return self.confirms or None
        value, low, high = path.furthest(start, start + 1.2 * within, sign)
        return False if sign * (limit - value) > (high - low) / 8 else None


def stretches_of(trend: "Trend") -> "Iterator[Stretch]":
    """Yield lines through the latest samples, the shortest first, whatever the settings."""
    held, latest = trend.held, trend.latest
    if len(held) >= (MOVED if trend.gate else FEWEST) and not trend.pulses.kept:
        line = _stretch_through(held, trend.floor())
        if line:
            yield line
    elif trend.gate:
        gate = trend.gate
        if trend.changes.swing and not trend.pulses.kept:  # other lines take a cycle for noise
            last = latest.readings()[-MOVED:]
            low, high = min(last), max(last)
            error = (high - low + trend.quantum.size) / 4
            yield Stretch(trend.end, (low + high) / 2, 0, 0, error, LARGEST)
        elif not (held or trend.pulses.kept):  # the level of the last few, give or take one's noise
            yield Stretch(
                gate.origin + gate.time, gate.height, 0, 0, 1.5 * gate.least_scale(), LARGEST
            )
        if latest.idle or (trend.quantum.stair and latest.repeats >= RESTED - 1):
            # The signal is at rest, as a switch or a coarse gauge is between its steps.
            yield Stretch(trend.end, latest.last, 0, 0, 0, LARGEST)
        yield from trend.forecaster.readings.stretches()


def _stretch_through(samples: "list[Sample]", floor: float) -> "Stretch | None":
    """Return the line through those of a few samples that are not wild."""
    gate, misses = seeded(samples, floor)
    good = [sample for sample, miss in zip(samples, misses) if not miss]
    block: Any = None
    for sample in good:
        block = joined(block, Block(1, sample.time, min(max(sample.y, -LARGEST), LARGEST), 0, 0))
    if len(good) < FEWEST or not block.spread:
        return None
    slope, freedom = slope_of(block), len(good) - 2
    misses = [s.y - block.mean - slope * (s.time - block.time) / 1000 for s in good]
    variance = sum([min(abs(miss), LARGEST) ** 2 for miss in misses]) / freedom
    # Roughly Student's allowance for few samples, and as much again as lingering noise would need.
    return stretch_of(block, samples[-1].time, variance * (4 + 200 / freedom**3))
