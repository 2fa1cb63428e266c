"""A recorded log as plain pairs, for playing back."""

from pathlib import Path

from .. import terminal
from ..errors import CommandError
from .log import Log, open_log
from .numbers import MARKS
from .samples import Choice, Samples
from .sensors import names_a_sensor


def read_series(
    path: str | Path,
    *,
    x: str | None = None,
    y: str | None = None,
    where: str | None = None,
    sheet: str | None = None,
    time_format: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> list[tuple[float, float]]:
    """Return (seconds, volts), and tell of rows left out. The options are the flags of `fit`."""
    if decimal not in (None, *MARKS):
        raise CommandError(f"--decimal must be point or comma, not {decimal}")
    mark = MARKS.get(decimal or "")
    opened = open_log(path, encoding=encoding, decimal=mark, time_format=time_format, sheet=sheet)
    with opened as log:
        if x is None and y is None:
            x, y = _first_two(log)
        samples = Samples(log, Choice([x] if x else None, y, None, None, where))
        batches = samples.batches(lambda share: None)
        series = [pair for batch in batches for pair in zip(batch.xs[0], batch.ys, strict=True)]
    if not series:
        raise CommandError("; ".join([f"{path} has no usable rows", *log.dropped.explained()]))
    if samples.x.name == "row":
        log.note("no column holds the time, so the rows are played a second apart")
    for remark in samples.remarks():
        terminal.note(f"{path}: {remark}")
    return series


def _first_two(log: Log) -> tuple[str | None, str | None]:
    """Where `fit` would ask which columns to use, take the first two, with a time as the first."""
    columns = log.numeric_columns()
    if len(columns) < 2 or log.table.axes:
        return None, None
    if log.table.header and len(columns) > 2:
        columns = [column for column in columns if not names_a_sensor(column, is_log=True)]
    columns[:2] = sorted(columns[:2], key=lambda column: not column.is_time)
    readings = [column for column in columns[1:] if not column.is_time]
    return (str(columns[0].index + 1), str(readings[0].index + 1)) if readings else (None, None)
