"""Which rows are fitted, given what the checks found and what was asked for."""

from dataclasses import dataclass, replace

import numpy as np

from .checks.changes import Change, Kind, since
from .checks.findings import Findings
from .residuals import MOST_SHOWN, some_of
from .spool import Array, Rows, Selection, Spool, among, joined

_MOST_MARKS = 300


@dataclass(frozen=True)
class Request:
    model: str
    robust: bool = False
    since_change: bool = False


@dataclass(frozen=True)
class Event:
    """A change, at the first row after it."""

    kind: Kind
    line: int
    x: float


@dataclass(frozen=True)
class ChosenRows:
    fitted: Selection
    is_log: bool  # whether they are in order of x
    changes: list[Event]  # the oldest first
    could_start_later: bool  # if --since-change were given
    first_line: int  # the oldest that --since-change allows
    earlier_count: int  # of the rows that it left out
    earlier: Rows | None  # some of them
    outlier_lines: list[int]
    outliers: Rows | None  # some of them
    ends_in_outlier: bool  # whether the newest row is one
    misplaced_lines: list[int]

    @property
    def left_out(self) -> int:
        return self.earlier_count + len(self.fitted.without)

    def without_outliers(self, rows: Rows) -> Rows:
        return rows.take(~among(rows.lines, np.array(self.outlier_lines)))


def choose_rows(spool: Spool, findings: Findings, request: Request, time_input: int) -> ChosenRows:
    order, changes = findings.order, _relevant(findings.changes, request)
    span = since(changes if request.since_change else [], order, spool.everything())
    outliers = findings.outliers[span.holds(findings.outliers)]
    return ChosenRows(
        fitted=replace(span, without=outliers) if request.robust else span,
        is_log=order.is_log,
        changes=[_event(spool, change, findings, time_input) for change in changes],
        could_start_later=bool(findings.changes) and request == Request("line", request.robust),
        first_line=int(spool.row(span.stop - 1 if order.newest_first else span.start).lines[0]),
        earlier_count=spool.count - (span.stop - span.start),
        earlier=_earlier(spool, span, findings),
        outlier_lines=spool.lines(outliers),
        outliers=_marked(spool, outliers),
        ends_in_outlier=order.is_log and (0 if order.newest_first else spool.count - 1) in outliers,
        misplaced_lines=spool.lines(order.misplaced),
    )


def _relevant(changes: list[Change], request: Request) -> list[Change]:
    """Keep the changes that this model cannot follow, or that --since-change should start from."""
    kinds = {Kind.RESTART, Kind.JUMP, Kind.TURN}
    if request.since_change and request.model == "line":
        kinds.add(Kind.BEND)
    elif request.model == "table" and not request.since_change:
        kinds = {Kind.RESTART}
    return [change for change in changes if change.kind in kinds]


def _event(spool: Spool, change: Change, findings: Findings, column: int) -> Event:
    row = spool.row(change.before if findings.order.newest_first else change.after)
    return Event(
        change.kind, int(row.lines[0]), spool.origins[column] + float(row.inputs[0, column])
    )


def _earlier(spool: Spool, span: Selection, findings: Findings) -> Rows | None:
    """Return some rows from before the span: enough to show the change, too few to dwarf it."""
    if span.stop - span.start == spool.count:
        return None
    reach = max(2 * (span.stop - span.start), 50)
    start, stop = max(span.start - reach, 0), span.start
    if findings.order.newest_first:
        start, stop = span.stop, min(span.stop + reach, spool.count)
    rows = some_of(spool, Selection(start, stop), MOST_SHOWN)
    return rows.take(~among(rows.places, findings.outliers))


def _marked(spool: Spool, outliers: Array) -> Rows | None:
    places = outliers[:: 1 + len(outliers) // _MOST_MARKS].tolist()
    return joined([spool.row(at) for at in places]) if places else None
