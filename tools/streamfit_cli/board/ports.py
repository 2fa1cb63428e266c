"""Find a board's serial port, and say why it cannot be opened."""

import errno
import os
import re
from typing import Annotated

import serial
import typer
from serial.tools import list_ports

from ..errors import CommandError

PortOption = Annotated[
    str | None,
    typer.Option(
        "--port", metavar="PORT", help="The board's serial port, or id:SERIAL. [default: find it]"
    ),
]


class Unreachable(CommandError):
    """The board is not there, or has stopped answering."""


def is_emulator(port: str) -> bool:
    """An emulator sits behind a pseudo-terminal, as Linux or macOS names it."""
    return bool(re.fullmatch(r"/dev/(pts/|ttys)\d+", os.path.realpath(port)))


def find(wanted: str | None) -> tuple[str, str]:
    """Return the port, and an address that finds the same board after it is plugged in again."""
    if wanted and not wanted.startswith("id:"):
        return wanted, wanted
    ports = sorted(port for port in list_ports.comports() if port.vid is not None)
    if wanted:
        ports = [port for port in ports if port.serial_number == wanted.removeprefix("id:")]
        if not ports:
            raise Unreachable(f"no board has {wanted}: `mpremote devs` lists those plugged in")
    if not ports:
        raise Unreachable(
            "no board found: plug one in with a data cable, and install MicroPython on it "
            "if it shows up as a drive; or try `streamfit demo`"
        )
    if len(ports) > 1:
        listed = ", ".join(f"{port.device} ({port.description})" for port in ports)
        raise Unreachable(f"found {len(ports)} boards, so choose one with --port: {listed}")
    [port] = ports
    return port.device, f"id:{port.serial_number}" if port.serial_number else port.device


def why_closed(port: str) -> str:
    """Open the port again to learn the cause, which mpremote drops."""
    try:
        serial.Serial(port, exclusive=True).close()
    except OSError as error:
        if error.errno == errno.ENOENT or "FileNotFoundError" in str(error):
            return f"there is no port {port}: `mpremote devs` lists them"
        if error.errno == errno.EACCES:
            return f"no permission to open {port}: join the group that owns it, often dialout"
        if "Could not configure" in str(error) or error.errno == errno.EISDIR:
            return f"{port} is not a serial port: `mpremote devs` lists them"
    return f"{port} is busy: close the program that holds it, such as Thonny or mpremote"
