"""What is taken away from a fit: the files of --save and --plot, and the code of --emit."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import streamfit

from ..errors import CommandError
from ..library import MOST_BOARD_DEGREE, MOST_BOARD_POINTS, check_name, limit_bits, sums_of
from ..logs.samples import Samples
from ..plot import IMAGE_FORMATS
from .analysis import Analysis
from .emit import LANGUAGES, emit
from .fitting import Fitted


def check_outputs(log: str, save: Path | None, plot: Path | None) -> None:
    """Refuse before the log is read, which can take a while."""
    for flag, path in (("--save", save), ("--plot", plot)):
        if not path:
            continue
        # A curve is written to NAME.tmp, and then renamed.
        if _is_the_log(path, log) or (flag == "--save" and _is_the_log(Path(f"{path}.tmp"), log)):
            raise CommandError(f"{flag} {path} would overwrite the log: choose another name")
        if path.is_dir():
            raise CommandError(f"{flag} {path} is a folder: give a file's name")
        if not path.parent.is_dir():
            raise CommandError(f"{flag} {path}: there is no folder {path.parent}")
    if plot and image_format(plot) not in IMAGE_FORMATS:
        raise CommandError(f"--plot {plot}: end the name in .png, .svg or .pdf")
    if save and plot and save.resolve() == plot.resolve():
        raise CommandError("--save and --plot name the same file")


def image_format(path: Path) -> str:
    return path.suffix[1:].lower()


def _is_the_log(path: Path, log: str) -> bool:
    with suppress(OSError):  # one of them does not exist
        return os.path.samestat(path.stat(), os.stat(sys.stdin.fileno() if log == "-" else log))
    return False


def check_units(save: Path | None, raw_units: str | None, unit: str | None) -> None:
    if not save and (raw_units, unit) != (None, None):
        raise CommandError("--raw-units and --unit describe a saved curve: add --save FILE")
    if raw_units not in (None, *streamfit.Curve.RAW_UNITS):
        choices = ", ".join(streamfit.Curve.RAW_UNITS)
        raise CommandError(f"--raw-units must be one of {choices}, not {raw_units}")


def check_savable(model: str) -> None:
    """Refuse a kind of curve that no board would load as a calibration."""
    try:
        degree = check_name(model, calibrating=True)
    except ValueError:
        raise CommandError(f"--save writes a calibration, and {model} cannot be one") from None
    if degree > MOST_BOARD_DEGREE:
        raise CommandError(
            f"--save: a board loads up to poly{MOST_BOARD_DEGREE}, not {model}. "
            "Try --model table, or take the curve away with --emit"
        )


def _check_size(curve: Fitted) -> None:
    count = len(getattr(curve.fit, "points", ()))
    if count > MOST_BOARD_POINTS:
        raise CommandError(
            f"--save: a board loads a table of up to {MOST_BOARD_POINTS} points, not {count}. "
            'Thin it out, as with --where "row % 2 == 1", or try --model auto'
        )
    sums = sums_of(curve.model)
    limit = limit_bits(len(sums.exponents), False, board=True)
    if max(sums.values).bit_length() > limit:
        raise CommandError(
            f"--save: this curve's sums are past a board's limit of {limit} bits. "
            "Use a lower degree, or an x in whole numbers such as counts or microvolts"
        )


def save_curve(path: Path, analysis: Analysis, raw_units: str | None, unit: str | None) -> str:
    """Write the curve, and return a line that says so."""
    _check_size(analysis.curve)
    low, high = analysis.residuals.low, analysis.residuals.high
    if raw_units and raw_units.startswith("counts"):
        top = 2 ** int(raw_units.removeprefix("counts")) - 1
        if low < 0 or high > top:
            raise CommandError(
                f"--raw-units {raw_units} runs from 0 to {top}, but x runs from {low:g} to {high:g}"
            )
    curve = streamfit.Curve(
        analysis.curve.model, low=low, high=high, raw_units=raw_units, unit=unit
    )
    curve.save(path)
    units = raw_units or "unstated units (see --raw-units)"
    return f"saved {path}, for x from {low:g} to {high:g} in {units}"


def check_language(language: str | None, as_json: bool) -> None:
    if language not in (None, *LANGUAGES):
        raise CommandError(f"--emit must be one of {', '.join(LANGUAGES)}, not {language}")
    if language and as_json:
        raise CommandError("give --emit or --json, not both")


def as_code(language: str, samples: Samples, analysis: Analysis) -> str:
    residuals, x = analysis.residuals, samples.x
    return emit(
        language,
        analysis.curve.name,
        analysis.fit,
        low=residuals.low,
        high=residuals.high,
        worst_error=residuals.worst_error,
        x_name=f"{x.name}, in seconds since {x.clock.first_cell}" if x.clock else x.name,
        y_name=samples.y.name,
    )
