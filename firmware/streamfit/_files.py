"""Files that a power cut leaves whole: the old one or the new one."""

import os

from ._codec import MAGIC, decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._codec import Built

_NO_SPACE = 28  # ENOSPC, which MicroPython's errno lacks


def exists(path: str) -> bool:
    try:
        os.stat(path)
    except OSError:
        return False
    return True


def write(path: object, data: bytes) -> None:
    target = str(path)
    draft = target + ".tmp"
    try:
        with open(draft, "wb") as file:
            file.write(data)
            file.flush()
            if hasattr(os, "fsync"):
                os.fsync(file.fileno())
    except OSError as error:
        if exists(draft):
            os.remove(draft)
        cause = "the disk is full" if error.errno == _NO_SPACE else str(error)
        raise OSError(error.errno, "cannot save %s: %s" % (target, cause))
    getattr(os, "replace", os.rename)(draft, target)


def saved_at(path: object) -> "str | None":
    """Return the file that holds what was saved as `path`, if there is one."""
    # FAT renames by deleting the target first, so a power cut can leave only the finished draft.
    for name in (str(path), "%s.tmp" % path):
        if exists(name):
            return name
    return None


def read(path: object, build: "Callable[[Any], Built]") -> "Built":
    name = saved_at(path) or str(path)
    with open(name, "rb") as file:
        data = file.read(len(MAGIC))
        if data == MAGIC:  # some other file may be too large for memory
            data += file.read()
    try:
        return decode(data, build)
    except ValueError as error:
        raise ValueError("%s: %s" % (name, error))
