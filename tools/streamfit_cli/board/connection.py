"""Find a board, and run code on it without resetting it."""

import ast
import contextlib
import errno
import io
import re
import struct
from collections.abc import Iterator
from typing import Annotated, Any

import serial
import typer
from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport
from serial.tools import list_ports

from ..errors import CommandError

PortOption = Annotated[
    str | None,
    typer.Option(
        "--port", metavar="PORT", help="The board's serial port, or id:SERIAL. [default: find it]"
    ),
]

_REPLY_S = 20  # generous, for an emulator on a busy machine
_PROMPT_S = 4


class Unreachable(CommandError):
    """The board is not there, or has stopped answering."""


class Refusal(CommandError):
    """Code on the board raised an exception."""

    def __init__(self, traceback: str) -> None:
        last = re.split(r"^  File .*\n", traceback, flags=re.MULTILINE)[-1].strip()
        kind, _, message = last.partition(": ")
        self.kind: str = kind
        super().__init__(message or self.kind)


class Board:
    """An open raw REPL. Closing it leaves the board as it is, at its usual prompt."""

    def __init__(self, port: str | None) -> None:
        self.port, self.address = _find(port)
        try:
            self._transport = SerialTransport(self.port, timeout=1)
        except (TransportError, ValueError):
            raise Unreachable(_why_closed(self.port)) from None
        try:
            self._enter()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Board":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, code: str, wait_s: float = _REPLY_S) -> str:
        """Return what the code printed."""
        with self._talking():
            output, error = self._transport.exec_raw(code, timeout=wait_s)
        if error:
            raise Refusal(error.decode(errors="replace"))
        return str(output.decode(errors="replace"))

    def evaluate(self, expression: str, wait_s: float = _REPLY_S) -> Any:
        """Return a value made of literals. The reply is parsed, never run."""
        # The mark sets the reply apart from what the user's own timers print.
        reply = self.run(f"print('\\x1e' + repr({expression}) + '\\x1e')", wait_s).split("\x1e")
        try:
            return ast.literal_eval(reply[-2])
        except (IndexError, SyntaxError, ValueError):
            raise CommandError(f"the board's reply is garbled: {''.join(reply)[:80]!r}") from None

    def soft_reset(self) -> None:
        with self._talking():
            self._transport.enter_raw_repl(soft_reset=True, timeout_overall=_REPLY_S)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._transport.serial.write(b"\x03")  # in case we left in mid-command
            self._transport.exit_raw_repl()
        with contextlib.suppress(OSError):
            self._transport.close()
        self._transport.serial.close()

    def _enter(self) -> None:
        transport = self._transport
        with self._talking(
            f"nothing answers as MicroPython on {self.port}: "
            "install MicroPython from micropython.org/download, or choose another --port"
        ):
            # Entering sends Ctrl-C, so first let a main.py that is still booting finish.
            transport.serial.write(b"\r\x02")
            transport.read_until(1, b">>> ", timeout_overall=_PROMPT_S)
            transport.enter_raw_repl(soft_reset=False, timeout_overall=3 * _PROMPT_S)
        transport.serial.timeout = _REPLY_S

    @contextlib.contextmanager
    def _talking(self, failure: str = "") -> Iterator[None]:
        try:
            with contextlib.redirect_stdout(io.StringIO()):  # mpremote prints stray bytes
                yield
        except (TransportError, OSError, struct.error):
            raise Unreachable(
                failure or f"the board on {self.port} stopped answering: check its cable"
            ) from None


def _find(wanted: str | None) -> tuple[str, str]:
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


def _why_closed(port: str) -> str:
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
