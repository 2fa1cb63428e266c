"""The flags of `streamfit fit`, and the order of its steps."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from streamfit import FitError

from .. import terminal
from ..errors import CommandError
from ..library import model_named
from ..logs.log import open_log
from ..logs.numbers import MARKS
from . import outputs, picture, report
from .analysis import analyse
from .crossing import find_crossing
from .samples import Choice, Samples

_COLUMN = "a header name, a number from 1, row, or an expression such as 4700*c2/(4095-c2)"
_MODELS = "line, origin, poly2 and up, exp, log, power or steinhart."
_RAW_UNITS = "What x is, for --save: counts10, counts12, counts16, volts, microvolts or sensor."


def fit(
    file: Annotated[str, Argument(metavar="FILE", help="A CSV, TSV or text log, or - for stdin.")],
    x: Annotated[str | None, Option("-x", metavar="COL", help=f"x: {_COLUMN}.")] = None,
    y: Annotated[str | None, Option("-y", metavar="COL", help="y, given in the same way.")] = None,
    model: Annotated[str, Option(metavar="NAME", help=_MODELS)] = "line",
    weight: Annotated[str | None, Option(metavar="COL", help="Each row's weight.")] = None,
    sigma: Annotated[
        str | None, Option(metavar="COL", help="Each y's standard deviation: weighs 1/sigma^2.")
    ] = None,
    where: Annotated[
        str | None, Option(metavar="TEST", help='Keep only rows that pass, as in "c2 < 4095".')
    ] = None,
    when: Annotated[
        float | None, Option(metavar="Y", help="Find the x at which the curve reaches Y.")
    ] = None,
    time_format: Annotated[
        str | None, Option(metavar="FORMAT", help='How dates are written, as in "%d/%m/%Y".')
    ] = None,
    decimal: Annotated[
        str | None, Option(metavar="MARK", help="point or comma, where 1,234 is ambiguous.")
    ] = None,
    encoding: Annotated[str, Option(metavar="NAME", help="The file's text encoding.")] = "utf-8",
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the fit in a .png, .svg or .pdf file.")
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Write the curve, for calibrate --load.")
    ] = None,
    raw_units: Annotated[str | None, Option(metavar="UNITS", help=_RAW_UNITS)] = None,
    unit: Annotated[str | None, Option(metavar="TEXT", help="y's unit, for --save.")] = None,
) -> None:
    """Fit a curve to two columns of a log, and show how well it fits."""
    try:
        learner = model_named(model, max_weight=None)
    except ValueError as error:
        raise CommandError(f"--model {model}: {error}") from None
    if weight is not None and sigma is not None:
        raise CommandError("give --weight or --sigma, not both")
    if decimal not in (None, *MARKS):
        raise CommandError(f"--decimal must be point or comma, not {decimal}")
    if when is not None and not math.isfinite(when):
        raise CommandError(f"--when must be a finite number, not {when}")
    outputs.check_units(save, raw_units, unit)
    outputs.check_outputs(file, save, plot)

    mark = MARKS.get(decimal or "")
    try:
        with open_log(file, encoding=encoding, decimal=mark, time_format=time_format) as log:
            samples = Samples(log, Choice(x, y, weight, sigma, where))
            with _progress_bar() as progress:
                analysis = analyse(samples, learner, progress)
        crossing = None if when is None else find_crossing(analysis, when)
        # A coefficient can be past a float's range, and that has to come out before any writing.
        document = report.as_json(samples, analysis, crossing)
    except FitError as error:
        raise CommandError(f"no fit: {error}") from None

    written = []
    if save:
        raw_units = raw_units or ("sensor" if samples.x.is_expression else None)
        outputs.as_curve(learner, analysis, raw_units, unit).save(save)
        units = raw_units or "unstated units (see --raw-units)"
        written.append(f"saved {save}, for x from {analysis.low:g} to {analysis.high:g} in {units}")
    if plot:
        plot.write_bytes(picture.draw(samples, analysis, outputs.image_format(plot)))
        written.append(f"drew {plot}")

    if as_json:
        for line in report.remarks(samples) + written:
            terminal.note(line)
        terminal.say_json(document)
        return
    report.show_plots(samples, analysis)
    lines = ["", *report.in_words(model, samples, analysis), *report.remarks(samples)]
    if crossing:
        lines += report.crossing_in_words(samples, analysis, crossing)
    for line in lines + report.warnings_in_words(model, samples, analysis) + written:
        terminal.say(terminal.printable(line))


@contextmanager
def _progress_bar() -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the share done. The bar appears only once there is a wait."""
    from rich.progress import Progress

    bar = Progress(console=terminal.err, transient=True)
    task = bar.add_task("fitting", total=1)

    def advance(share: float) -> None:
        bar.update(task, completed=share)
        if terminal.err.is_terminal and not bar.live.is_started:
            bar.start()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
