"""A recorded log as plain pairs, for playing back."""

from pathlib import Path

from .. import terminal
from ..errors import CommandError
from .dropped import Unusable
from .log import open_log


def read_series(path: str | Path) -> list[tuple[float, float]]:
    """Return the first two columns of numbers, as (seconds, volts). Tell of rows left out."""
    series = []
    with open_log(path) as log:
        columns = log.numeric_columns()
        if len(columns) < 2:
            raise CommandError(f"{path} needs two columns of numbers: seconds, then volts")
        seconds, volts = map(log.reader, columns[:2])
        for line, _, cells in log.rows():
            try:
                series.append((seconds(cells), volts(cells)))
            except Unusable as why:
                log.dropped.add(line, why)
    if not series:
        raise CommandError("; ".join([f"{path} has no usable rows", *log.dropped.explained()]))
    for remark in (*log.notes, *log.dropped.explained()):
        terminal.note(f"{path}: {remark}")
    return series
