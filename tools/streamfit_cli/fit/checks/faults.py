"""Rows that a device writes when it has no reading, or does not know the time yet.

They can be too many, or go on too long, for their neighbours to give them away.
"""

import math

import numpy as np

from ..spool import BLOCK_ROWS, Array, Selection, Spool
from .spikes import FEWEST_ROWS

_ERROR_CODES = (
    *(-127, -196.6),  # an unplugged DS18B20, in C and in F
    *(-999, -999.9, -9999, 999.9, 9999),  # a logger's "missing"
    *(-32768, 32767, 65535, 2**32 - 1),  # the ends of a register
    *(-9.9e37, 9.9e37, 9.91e37),  # a bench meter's overload
)
_FEWEST_REPEATS = 3  # fewer are left to be judged as spikes
_UNSET_SECONDS = 6e8, 4.2e9  # how far behind a clock is that starts in 1970 or 2000


def error_codes(spool: Spool) -> Array:
    """Return the places of well-known codes that are further from the readings than those span."""
    low, high, places, codes = math.inf, -math.inf, [], []
    for rows, _ in spool.blocks(spool.everything()):
        coded = np.isin(rows.y, _ERROR_CODES)
        low, high = rows.y[~coded].min(initial=low), rows.y[~coded].max(initial=high)
        places.append(rows.places[coded])
        codes.append(rows.y[coded])
    y = np.concatenate(codes)
    found = np.concatenate(places)[(y < 2 * low - high) | (y > 2 * high - low)]
    is_evident = len(found) >= _FEWEST_REPEATS and spool.count - len(y) >= FEWEST_ROWS
    return found if is_evident else found[:0]


def before_the_clock_was_set(spool: Spool, column: int) -> Array:
    """Return the places of the first rows, if they are decades older than the rest."""
    rows = spool.read(Selection(0, BLOCK_ROWS))
    x = rows.inputs[:, column]
    if spool.count < FEWEST_ROWS:
        return rows.places[:0]
    first_set = int(np.argmax(np.diff(x))) + 1
    gap = x[first_set] - x[first_set - 1]
    span = spool.row(spool.count - 1).inputs[0, column] - x[first_set]
    is_evident = (
        _UNSET_SECONDS[0] < gap < _UNSET_SECONDS[1]
        and gap > 20 * abs(span)
        and gap > 1000 * abs(spool.origins[column] + x[:first_set]).max()
        and 2 * first_set < spool.count
    )
    return rows.places[: first_set if is_evident else 0]
