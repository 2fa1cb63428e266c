"""The steps from samples to a result: keep them, check them, choose rows, fit, and measure."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from streamfit import FitError

from ..errors import CommandError
from ..library import Model, basis_of
from ..logs.samples import Batch, Samples
from .checks.changes import Change, Kind, since
from .checks.findings import Findings, check
from .curvature import Bend, find_bend
from .fitting import AUTO, Fitted, fitted, model_for
from .learning import in_domain
from .residuals import MOST_SHOWN, Residuals, measure, some_of
from .spool import Array, Rows, Selection, Spool, among, joined, open_spool
from .timeline import Timeline, timeline_of

_READING_SHARE = 0.7  # of the progress bar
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
class Analysis:
    request: Request
    curve: Fitted
    residuals: Residuals
    origins: tuple[int, ...]  # that the inputs of all these Rows count from
    timeline: Timeline | None
    is_log: bool  # whether the rows are in order of x
    first_line: int  # the oldest that --since-change allows
    earlier_count: int  # of the rows that it left out
    earlier: Rows | None  # some of them
    outlier_lines: list[int]
    outliers: Rows | None  # some of them
    misplaced_lines: list[int]
    changes: list[Event]  # the oldest first
    could_start_later: bool  # with --since-change
    bend: Bend | None
    turning_points: tuple[float, ...]

    @property
    def fit(self) -> Any:
        return self.curve.fit

    @property
    def left_out(self) -> int:
        return self.earlier_count + len(self.outlier_lines) * self.request.robust

    @property
    def doubts(self) -> list[str]:
        """The warnings under which no interval holds."""
        changed = bool(self.changes) and not self.request.since_change
        curved = bool(self.bend and self.bend.matters) or getattr(self.fit, "other_shape", False)
        spiked = bool(self.outlier_lines) and not self.request.robust
        return ["outliers"] * spiked + ["changed"] * changed + ["curved"] * (curved and not changed)

    @property
    def warnings(self) -> list[str]:
        return self.doubts + ["turns round"] * bool(self.turning_points)


def analyse(samples: Samples, request: Request, progress: Callable[[float], None]) -> Analysis:
    model = model_for(request.model, len(samples.inputs))
    with open_spool() as spool:
        for batch in samples.batches(lambda done: progress(done * _READING_SHARE)):
            if (batch := in_domain(model, batch, samples.dropped)).lines:
                spool.add(batch)
        if not spool.count:
            raise _no_fit("no samples", samples.dropped.explained())
        timelines = list(map(timeline_of, samples.inputs, spool.sample(0).inputs))
        time_input = next((at for at, timeline in enumerate(timelines) if timeline), None)
        degree = basis_of(model).powers[-1] if isinstance(model, Model) else 1
        several = len(samples.inputs) > 1
        findings = check(
            spool, time_input, None if request.model == AUTO else request.model, degree
        )
        could_start_later = bool(findings.changes) and request == Request("line", request.robust)
        findings = replace(findings, changes=_relevant(findings.changes, request))
        span = spool.everything()
        if request.since_change:
            span = since(findings.changes, findings.order, span)
        outliers = findings.outliers[span.holds(findings.outliers)]
        sound = replace(span, without=outliers)
        chosen = sound if request.robust else span

        def batches() -> Iterator[Batch]:
            for done, batch in enumerate(spool.batches(chosen)):
                if done:
                    progress(_READING_SHARE + 0.3 * done * len(batch.lines) / spool.count)
                yield batch

        events = [_event(spool, change, findings, time_input or 0) for change in findings.changes]
        outlier_lines = spool.lines(outliers)
        try:
            curve = fitted(request.model, len(samples.inputs), batches)
        except FitError as error:
            hints = _hints(request, events, outlier_lines) + samples.dropped.explained()
            raise _no_fit(str(error), hints) from None
        residuals = measure(spool, chosen, curve)
        bend = None
        if curve.basis and not several:
            rows = residuals.shown.take(~among(residuals.shown.places, outliers))
            rows = rows._replace(w=rows.w * np.array([curve.weight(y) for y in rows.y.tolist()]))
            bend = find_bend(curve.basis, rows, spool.origins[0], residuals.worst_error)
        newest_first = findings.order.newest_first
        return Analysis(
            request,
            curve,
            residuals,
            spool.origins,
            None if several else timelines[0],
            findings.order.is_log,
            first_line=spool.sample(span.stop - 1 if newest_first else span.start).line,
            earlier_count=spool.count - (span.stop - span.start),
            earlier=_earlier(spool, span, findings),
            outlier_lines=outlier_lines,
            outliers=_marked(spool, outliers),
            misplaced_lines=spool.lines(findings.order.misplaced),
            changes=events,
            could_start_later=could_start_later,
            bend=bend,
            turning_points=()
            if several
            else curve.fit.turning_points(residuals.low, residuals.high),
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
    sample = spool.sample(change.before if findings.order.newest_first else change.after)
    return Event(change.kind, sample.line, sample.inputs[column])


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
    return joined([spool.read(Selection(at, at + 1)) for at in places]) if places else None


def _hints(request: Request, changes: list[Event], outlier_lines: list[int]) -> list[str]:
    hints = []
    if changes:
        last = f"{changes[-1].kind.value} at line {changes[-1].line}"
        hints.append(
            f"{last}, so the fit starts there"
            if request.since_change
            else f"{last}: try --since-change"
        )
    if outlier_lines and not request.robust:
        hints.append(f"line {outlier_lines[0]} is an outlier: try --robust")
    return hints


def _no_fit(cause: str, hints: list[str]) -> CommandError:
    return CommandError("; ".join([f"no fit: {cause}", *hints[:2]]))
