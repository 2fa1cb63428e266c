"""The files that --save and --plot write."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import streamfit

from ..errors import CommandError
from ..library import Model
from .analysis import Analysis
from .picture import FORMATS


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
    if plot and image_format(plot) not in FORMATS:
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


def as_curve(
    model: Model, analysis: Analysis, raw_units: str | None, unit: str | None
) -> "streamfit.Curve":
    if raw_units and raw_units.startswith("counts"):
        top = 2 ** int(raw_units.removeprefix("counts")) - 1
        if analysis.low < 0 or analysis.high > top:
            raise CommandError(
                f"--raw-units {raw_units} runs from 0 to {top}, "
                f"but x runs from {analysis.low:g} to {analysis.high:g}"
            )
    return streamfit.Curve(
        model, low=analysis.low, high=analysis.high, raw_units=raw_units, unit=unit
    )
