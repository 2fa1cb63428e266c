"""A monitor's status, fetched as exact sums and worked out here in double precision."""

import contextlib
import time
from collections.abc import Generator

from .. import terminal
from .connection import Board, Busy, Stop, Unreachable
from .device import Status
from .remote import Gone, RemoteMonitor

_EVERY_S = 1.0
# A board in a deep sleep is as silent as a program that does not poll. But each try leaves a few
# bytes in such a program's input, and once that is full, Ctrl-C no longer reaches it.
_MOST_SILENT_TRIES = 10


def statuses(port: str | None, name: str | None, stop: Stop) -> Generator[Status, None, None]:
    """Yield the status every second, for ever: through an unplug and a reboot too."""
    board = Board(port, stop)
    try:
        monitor = RemoteMonitor(board, name)
        status = monitor.status()
        monitor.has_restarted()  # a start before now is no news
        while True:
            yield status
            time.sleep(_EVERY_S)
            while True:
                try:
                    status = monitor.status()
                    break
                except (Unreachable, Gone):
                    board.close()
                    board, monitor = _await_return(board.address, name, stop)
            if monitor.has_restarted():
                terminal.note("The board restarted, and its trend with it.")
    finally:
        board.close()


def _await_return(address: str, name: str | None, stop: Stop) -> tuple[Board, RemoteMonitor]:
    terminal.note("Lost the board. Waiting for it to come back; Ctrl-C stops.")
    silent_tries = 0
    while True:
        time.sleep(_EVERY_S)
        try:
            with contextlib.ExitStack() as on_failure:
                board = on_failure.enter_context(Board(address, stop))
                monitor = RemoteMonitor(board, name)
                on_failure.pop_all()
        except (Unreachable, Gone):
            continue
        except Busy:
            silent_tries += 1
            if silent_tries == _MOST_SILENT_TRIES:
                raise
            continue
        terminal.note("The board is back.")
        return board, monitor
