"""A pseudo-terminal in front of the emulated Pico, which serial programs open like a real port."""

import contextlib
import os
import select
import time
import tty

from .pico import Pico

_MOST_LAG_S = 0.5  # busy code falls behind real time; the board catches up on this much
_MOST_LEAD_S = 0.1  # a board that its owner ran ahead must not freeze until real time catches up
_IDLE_S = 0.01


class SerialPort:
    def __init__(self, pico: Pico) -> None:
        self.pico = pico
        # The far end stays open here too, so that clients may come and go.
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        os.set_blocking(self._near, False)
        self.name = os.ttyname(self._far)
        self._power_up = time.monotonic() - pico.seconds

    def serve(self) -> None:
        """Move bytes and run the board for a moment, never ahead of real time."""
        pico = self.pico
        lag_s = time.monotonic() - self._power_up - pico.seconds
        self._power_up += lag_s - min(max(lag_s, -_MOST_LEAD_S), _MOST_LAG_S)
        if select.select([self._near], [], [], _IDLE_S if lag_s < 0 else 0)[0]:
            pico.to_board.extend(os.read(self._near, 4096))
        elif lag_s < 0:
            return
        pico.advance()
        if pico.from_board:
            with contextlib.suppress(BlockingIOError):  # nobody is listening: as on a real port
                os.write(self._near, pico.from_board)
            pico.from_board.clear()

    def close(self) -> None:
        os.close(self._near)
        os.close(self._far)
