"""All the checks, in the order in which they depend on one another."""

from dataclasses import dataclass

import numpy as np

from ..spool import BLOCK_ROWS, Array, Rows, Selection, Spool
from .changes import Change, ChangeFinder
from .faults import before_the_clock_was_set, error_codes
from .noise import LARGEST
from .order import Order, find_order
from .outliers import find_outliers, off_the_plane


@dataclass(frozen=True)
class Findings:
    order: Order
    outliers: Array  # their places, in order
    changes: list[Change]  # the oldest first


def check(spool: Spool, time_input: int | None, model: str | None, degree: int) -> Findings:
    """`time_input` is the index of an input that is known to be a time."""
    several, column = len(spool.origins) > 1, time_input or 0
    with np.errstate(all="ignore"):
        order = Order(False)
        if time_input is not None or not several:
            order = find_order(spool, column, time_input is not None)
        faults = error_codes(spool)
        if time_input is not None:
            faults = np.union1d(faults, before_the_clock_was_set(spool, column))
        outliers = find_outliers(spool, order, faults, model, time_input is not None)
        if not order.is_log:
            return Findings(order, outliers, [])
        slopes = np.zeros(len(spool.origins))
        if several:
            slopes = off_the_plane(spool.read(Selection(0, BLOCK_ROWS)), spool.count)[1]
            slopes[column] = 0

        def against_time(rows: Rows) -> Rows:
            y = rows.y - rows.inputs @ slopes
            x, y, w = (np.clip(v, -LARGEST, LARGEST) for v in (rows.inputs[:, [column]], y, rows.w))
            return rows._replace(inputs=x, y=y, w=w)

        changes = ChangeFinder(spool, order, outliers, against_time, degree).changes()
    return Findings(order, outliers, changes)
