"""Where a series leaps to a new level and stays there, as at a refill or a reset."""

import numpy as np

from ..spool import Array
from .noise import Series, rounding_sd, running_median, spread, steep_end, steps_of

_FEWEST_ROWS = 12
_ROWS_EACH_SIDE = 3
_JUMP_SDS = 8
_SLIGHT = 0.01  # of the range of y


def find_jumps(series: Series, y_range: float) -> list[tuple[int, int]]:
    """Return the last row before each jump, and the first after it. A refill can take a few."""
    if len(series.y) < _FEWEST_ROWS:
        return []
    floor = rounding_sd(series.y)
    steps = steps_of(series, floor, half_window=25)
    leaps = steps.moves / steps.sds
    direction = np.sign(leaps) * (abs(leaps) > 3)
    starts = np.flatnonzero(np.diff(direction, prepend=2))  # of runs of leaps in one direction
    stops = np.append(starts[1:], len(leaps))
    side = _ROWS_EACH_SIDE
    wanted = (direction[starts] != 0) & (starts >= side - 1) & (stops <= len(series.y) - side)
    starts, stops = starts[wanted], stops[wanted]
    levels = steps.levels()
    held = running_median(levels, side // 2)  # of the `side` rows around each
    shifts = (held[stops + side // 2] - held[starts - side // 2]) * direction[starts]
    sds = np.maximum(steps.sds[starts], steps.sds[stops - 1])
    # Noise that wanders goes further in a few rows than its single steps suggest.
    wander = spread(held[side:] - held[:-side], floor) * steps.unrest[starts]
    least = _JUMP_SDS * np.maximum(sds, wander) * np.sqrt(stops - starts)
    found: Array = shifts > np.maximum(least, _SLIGHT * y_range)
    # The steep part of a curve also leaps, but by degrees, and by less than its slope.
    found &= shifts > abs(series.y[stops] - series.y[starts] - levels[stops] + levels[starts])
    found &= starts >= steep_end(steps.moves, steps.sds)
    found &= stops <= len(leaps) - steep_end(steps.moves[::-1], steps.sds[::-1])
    for move in (steps.moves[starts - 1], steps.moves[stops]):
        found &= move * direction[starts] < shifts / (3 + stops - starts)
    if found.sum() > max(5, len(series.y) / _FEWEST_ROWS):
        # So many are the signal's pattern, unless each undoes the drift before it, as refills do.
        one_way = abs(direction[starts[found]].sum()) == found.sum()
        if not (one_way and shifts[found].sum() > 2 * np.ptp(series.y)):
            return []
    return list(zip(starts[found].tolist(), stops[found].tolist(), strict=True))
