"""The `streamfit` command: its subcommands, and how a failure is reported."""

import io
import sys

import typer

from . import terminal
from .errors import CommandError
from .fit.command import fit

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _root() -> None:
    """Exact fits of a sensor, on a MicroPython board or from a log."""


app.command()(fit)


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                errors="backslashreplace"
            )  # a Windows code page lacks most of Unicode
    try:
        app(prog_name="streamfit")
    except (CommandError, OSError) as error:
        terminal.note(f"streamfit: {error}")
        sys.exit(1)
