"""`streamfit calibrate`: take reference points on a board, or install a curve fitted here."""

import math
import re
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

import streamfit

from .. import terminal
from ..errors import CommandError
from .connection import Board, PortOption, Refusal
from .feed import fetch

_SETTLE_WAIT_S = 180  # the board gives up after 30 of its own seconds, and an emulator is slower
_CHOICES = "a reference value, tare, undo, clear or done"


def calibrate(
    port: PortOption = None,
    load: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Install a curve from `streamfit fit --save`."),
    ] = None,
    raw_units: Annotated[
        str | None,
        typer.Option(
            metavar="UNITS",
            help="What the curve's x is, if FILE does not say: "
            + ", ".join(streamfit.Curve.RAW_UNITS),
        ),
    ] = None,
) -> None:
    """Calibrate a board's monitor. Each step is saved on the board at once."""
    if raw_units and not load:
        raise CommandError("--raw-units describes a curve, so it needs --load")
    curve = _read_curve(load, raw_units) if load else None
    with Board(port) as board:
        fetch(board)  # says why, if there is no monitor
        if curve:
            board.run(f"monitor.calibration._install({curve.to_bytes()!r})", _SETTLE_WAIT_S)
            _show(board)
            return
        _show(board)
        terminal.say("Put the sensor at a known value, and type that value.")
        while (answer := _ask()) not in ("done", "quit", "q"):
            try:
                _obey(board, answer)
            except (Refusal, ValueError) as error:
                terminal.note(f"Not changed: {error}")


def _read_curve(path: Path, raw_units: str | None) -> streamfit.Curve:
    try:
        curve = streamfit.load(path)
        if not isinstance(curve, streamfit.Curve):
            raise ValueError(f"{path} has no valid range: make it with `streamfit fit --save`")
        if raw_units and curve.raw_units not in (None, raw_units):
            raise ValueError(f"{path} was made on {curve.raw_units}, not {raw_units}")
        if not (raw_units or curve.raw_units):
            raise ValueError(
                f"{path} does not say what its x is: give --raw-units, such as counts12 "
                "for readings up to 4095 or counts16 for read_u16()"
            )
        units = raw_units or curve.raw_units
        return streamfit.Curve(
            curve.model, low=curve.low, high=curve.high, raw_units=units, unit=curve.unit
        )
    except ValueError as error:
        raise CommandError(str(error)) from None


def _ask() -> str:
    try:
        return input(f"Type {_CHOICES}: ").strip().lower()
    except EOFError:
        terminal.say()
        return "done"


def _obey(board: Board, answer: str) -> None:
    if not answer:
        return
    if answer in ("undo", "clear"):
        board.run(f"monitor.calibration.{answer}()")
    else:
        call = "tare()" if answer == "tare" else f"calibrate({_reference(answer)!r})"
        terminal.say("Waiting for the reading to settle...")
        mean, noise, drift = board.evaluate(f"tuple(monitor.{call})", _SETTLE_WAIT_S)
        terminal.say(f"Settled at {mean:.6g}, with noise {noise:.3g} and drift {drift:.2g}/s.")
    _show(board)


def _reference(text: str) -> float:
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise ValueError(f"{text} could be {whole} or {decimal}: type one of those")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{text!r} is not {_CHOICES}")
    return value


def _show(board: Board) -> None:
    facts = fetch(board)[0].facts
    terminal.say(f"{facts['label']}: {facts['calibration'] or 'uncalibrated'}")
    if points := board.evaluate("monitor.calibration.points"):
        table = Table(box=None)
        for heading in ("raw", "reference", "error"):
            table.add_column(heading, justify="right")
        for raw, reference, error in points:
            table.add_row(f"{raw:.7g}", f"{reference:.6g}", f"{error:+.3g}")
        terminal.out.print(table)
    for name, explanation in facts["warnings"]:
        terminal.say(f"warning  {name}: {explanation}")
