"""A monitor's status, fetched as exact sums and worked out here in double precision."""

import time
from collections.abc import Generator

from streamfit.device._status import Status

from .. import terminal
from ..errors import CommandError
from .connection import Board, Refusal, Unreachable

_EVERY_S = 1.0
# The mark that this leaves on the monitor is gone after a reboot.
_POLL = "(monitor._facts(), hasattr(monitor, '_watched'), setattr(monitor, '_watched', True))"


def fetch(board: Board) -> tuple[Status, bool]:
    """Return the status, and whether this monitor has been asked before."""
    try:
        facts, asked_before, _ = board.evaluate(_POLL)
    except Refusal as refusal:
        if str(refusal).startswith("no monitor"):
            raise
        if refusal.kind in ("NameError", "AttributeError"):
            raise CommandError("this board has no `monitor`: run `streamfit flash`") from None
        raise
    if facts.get("format") != 1:
        raise CommandError("this board has another version of streamfit: run `streamfit flash`")
    return Status(facts), asked_before


def statuses(port: str | None) -> Generator[Status, None, None]:
    """Yield the status every second, for ever: through an unplug and a reboot too."""
    board = Board(port)
    try:
        status, _ = fetch(board)
        while True:
            yield status
            time.sleep(_EVERY_S)
            while True:
                try:
                    status, asked_before = fetch(board)
                    break
                except Unreachable:
                    board.close()
                    board = _await_return(board.address)
            if not asked_before:
                terminal.note("The board restarted, and its trend with it.")
    finally:
        board.close()


def _await_return(address: str) -> Board:
    terminal.note("Lost the board. Waiting for it to come back; Ctrl-C stops.")
    while True:
        time.sleep(_EVERY_S)
        try:
            board = Board(address)
        except Unreachable:
            continue
        terminal.note("The board is back.")
        return board
