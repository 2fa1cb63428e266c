"""Raise an error at each line of the firmware in turn, as Ctrl-C or a full heap can."""

import contextlib
import gc
import itertools
import linecache
import sys
from pathlib import Path

import streamfit

_FOLDER = str(Path(streamfit.__file__).parent)


def interrupted(number, error, action, skipping=()):
    """Run action(), and raise the error at its nth line. Return whether it got that far.

    Files with one of `skipping` in their path are left out.
    """
    count = itertools.count()

    def trace(frame, event, _):
        name = frame.f_code.co_filename
        if not name.startswith(_FOLDER) or any(part in name for part in skipping):
            return None
        # MicroPython interrupts only at jumps. alone() has none of its own, and nor has a `try:`.
        line = linecache.getline(name, frame.f_lineno).strip()
        may_jump = event == "line" and frame.f_code.co_name != "alone" and line != "try:"
        if may_jump and next(count) == number:
            raise error
        return trace

    gc.disable()  # or the error may land in an old monitor's generator, as it is closed
    sys.settrace(trace)
    try:
        with contextlib.suppress(error):
            action()
    finally:
        sys.settrace(None)
        gc.enable()
    return next(count) > number
