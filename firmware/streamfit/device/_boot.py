"""What main.py runs at power-up."""

import json

from ._monitor import Monitor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def boot(path: str = "/streamfit.json") -> "Any":
    """Return a started Monitor with the settings in a file, or a false object that says why not."""
    try:
        monitor = Monitor(**_read_settings(path))
        monitor.start()
        return monitor
    except Exception as error:  # whatever is wrong, the REPL must come up
        from ._absent import Absent

        absent = Absent("no monitor: %s: %s" % (path, error))
        print(absent)
        return absent


def _read_settings(path: str) -> "dict[str, Any]":
    try:
        with open(path) as file:
            text = file.read().lstrip("\ufeff").strip()
    except (OSError, UnicodeError):
        raise ValueError("the file is missing or not UTF-8: `streamfit flash` writes one")
    if text[:1] + text[-1:] != "{}":  # MicroPython 1.25 accepts an object that is cut short
        raise ValueError('it must hold one JSON object, like {"pin": 26}')
    settings = json.loads(text)
    if "read" in settings:
        raise ValueError("there is no setting 'read': use 'pin'")
    return settings
