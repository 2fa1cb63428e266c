"""The pins that alarms drive: who shares one, and what a reset leaves behind.

A soft reset keeps an output high, and so does an ESP32's hold. So a file lists the pins that alarms
have taken, and the next program lowers those that no alarm takes again.
"""

import os

from . import _board

TYPE_CHECKING = False
if TYPE_CHECKING:
    Pin = int | str  # a GPIO's number, or "LED"

_PICO_LED = 25

_sharers: "dict[Pin, list[Output]]" = {}  # of every pin that was taken since the reset


class Output:
    """One alarm's share of a pin, which is high while any share is on."""

    def __init__(self, pin: "Pin", reads: "int | None") -> None:
        chip = _board.chip()
        chip.check_output_pin(pin, reads)
        self.risk = chip.risk_of(pin)
        self._pin = pin = _PICO_LED if pin == "LED" and not chip.has_radio else pin
        self._write = _board.output(pin)
        # None leaves the pad as a deep sleep held it, until restore() or a sample says more.
        self._on: bool | None = None if _board.woke_from_deep_sleep() else False
        listed = _listed()
        if pin not in listed:
            _list(listed + [pin])
        _sharers[pin] = _sharers.get(pin, []) + [self]

    def set(self, on: bool, tentative: bool = False) -> None:
        """A `tentative` off is only a new alarm's default."""
        if on or not tentative:
            self._on = on
        wishes = [output.wish() for output in _sharers[self._pin]]
        if True in wishes or None not in wishes:
            self._write(True in wishes)

    def wish(self) -> "bool | None":
        return self._on

    def release(self) -> None:
        _sharers[self._pin] = [output for output in _sharers[self._pin] if output is not self]
        self.set(False)
        if not _sharers[self._pin]:
            _board.let_go(self._pin)


def lower_abandoned() -> None:
    """Lower the pins that alarms had before the reset, and that none has now."""
    listed = _listed()
    abandoned = [pin for pin in listed if pin not in _sharers]
    if abandoned and not _board.woke_from_deep_sleep():  # the same program will take them again
        for pin in abandoned:
            _board.let_go(pin)
        _list([pin for pin in listed if pin in _sharers])


def _listed() -> "list[Pin]":
    try:
        with open(_board.PINS_FILE) as file:
            return [word if word == "LED" else int(word) for word in file.read().split()]
    except (OSError, ValueError):
        return []


def _list(pins: "list[Pin]") -> None:
    try:
        if pins:
            with open(_board.PINS_FILE, "w") as file:
                file.write(" ".join(map(str, pins)))
        else:
            os.remove(_board.PINS_FILE)
    except OSError:  # a full disk must not cost the alarm
        pass
