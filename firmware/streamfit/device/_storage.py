"""A monitor's two files, in the format of docs/saved-format.md. A damaged one is set aside."""

import os
from binascii import crc32

from .._codec import encode, sums_from, sums_record
from .._files import exists, read, saved_at, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._calibration import Calibration, Steps
    from ._trend import Trend

_STEP_LENGTHS = {"point": 3, "tare": 2, "curve": 2, "clear": 1}


def save_steps(calibration: "Calibration", steps: "Steps") -> None:
    record = ["calibration", calibration._monitor._sensor.identity, steps]
    path = calibration._stem + ".calibration"
    if _file_stamp(path) not in (None, calibration._stamp):
        why = "%s changed after this monitor read it" % path
        raise ValueError(why + ": give each monitor its own name, or restart this one")
    data = encode(record)
    write(path, data)
    calibration._stamp = _stamp(data)


def load_steps(calibration: "Calibration") -> "tuple[str, Steps]":
    """Return the sensor that the saved steps were made for, and the steps."""

    def build(record: "Any") -> "tuple[str, Steps]":
        kind, identity, steps = record
        if kind != "calibration" or any(_STEP_LENGTHS[step[0]] != len(step) for step in steps):
            raise ValueError("it is not a calibration")
        return identity, steps

    path = calibration._stem + ".calibration"
    saved = _read(path, build)
    calibration._stamp = _file_stamp(path)
    if not saved and exists(path + ".damaged1"):  # every boot says so, until a new one is saved
        raise ValueError("a damaged file was set aside as %s.damaged1" % path)
    return saved or ("", [])


def save_trend(calibration: "Calibration", trend: "Trend") -> None:
    marks = [[time_ms, clipped, sums_record(sums)] for time_ms, clipped, sums in trend]
    write(calibration._stem + ".trend", encode(["trend", _fingerprint(calibration), marks]))


def load_trend(calibration: "Calibration") -> "Trend | None":
    def build(record: "Any") -> "tuple[int, Trend]":
        kind, fingerprint, marks = record
        if kind != "trend" or not marks or not all(type(n) is int for m in marks for n in m[:2]):
            raise ValueError("it is not a trend")
        return fingerprint, tuple((ms, clipped, sums_from(sums, 3)) for ms, clipped, sums in marks)

    saved = _read(calibration._stem + ".trend", build)
    if saved and saved[0] != _fingerprint(calibration):
        raise ValueError("the saved trend has another sensor or calibration: this one starts anew")
    return saved[1] if saved else None


def set_aside(path: str, why: str) -> "str | None":
    """Rename a saved file, if there is one, to a name that is not in use."""
    name = saved_at(path)
    if not name:
        return None
    number = 1
    while exists("%s.%s%d" % (path, why, number)):
        number += 1
    aside = "%s.%s%d" % (path, why, number)
    os.rename(name, aside)
    return aside


def _read(path: str, build: "Callable[[Any], Any]") -> "Any":
    try:
        return read(path, build) if saved_at(path) else None
    except ValueError as error:
        raise ValueError("%s; it is now %s" % (error, set_aside(path, "damaged")))


def _file_stamp(path: str) -> "int | None":
    name = saved_at(path)
    if not name:
        return None
    with open(name, "rb") as file:
        return _stamp(file.read())


def _stamp(data: bytes) -> int:
    return crc32(data[:-4])  # with its own CRC, every file would give the same one


def _fingerprint(calibration: "Calibration") -> int:
    """Return a number that changes with the meaning of a monitor's values."""
    monitor, steps = calibration._monitor, calibration._in_force()
    settings = monitor._settings
    meaning = [monitor._sensor.identity, settings["divider"], settings["model"], steps]
    return _stamp(encode(meaning))
