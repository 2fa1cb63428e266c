"""The CSV files of `streamfit history` and `streamfit watch`."""

from contextlib import suppress
from datetime import datetime
from itertools import pairwise

from ..table import Table, ignore
from ..text import TextFile
from .delimited import Export

_LONGEST_SLIP_S = 300  # of a board's clock behind the computer's, from one row to the next


def recognise(file: TextFile) -> Table | None:
    if table := Export.beginning(file, "seconds", "mean", "spread", "slope_per_s"):
        table.axes = "seconds", "mean"
    elif table := Export.beginning(file, "time", "seconds", "value", "unit", "slope_per_s"):
        table.axes = "time" if _restarted(table) else "seconds", "value"
    else:
        return None
    table.sensor = "unit"  # a calibration changes it, and volts must not be pooled with litres
    return table


def _restarted(table: Table) -> bool:
    """A board's own seconds are the better clock, but each boot starts them again."""
    for (_, before), (_, after) in pairwise(table.rows(ignore)):
        with suppress(ValueError, IndexError, TypeError):
            passed = datetime.fromisoformat(after[0]) - datetime.fromisoformat(before[0])
            counted = float(after[1]) - float(before[1])
            if counted < 0 or passed.total_seconds() > counted + _LONGEST_SLIP_S:
                return True
    return False
