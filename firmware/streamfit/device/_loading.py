"""Loading code and saved state so that a board's heap keeps its large gaps.

The heap is never compacted. What is made among its own garbage ends up spread all over it, and
then a request for 1 KB can fail with 60 KB free. Collecting often meanwhile keeps it together.
"""

import gc
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_BYTES_A_COLLECTION = 12_000
_ROOMY_BYTES = 88_000  # with this much free, a monitor leaves gaps of 1 KB and more
_COMPILED = __file__.endswith(".mpy")  # otherwise a board compiles source, with far more garbage


def compactly(action: "Callable[..., Any]", *arguments: "Any") -> "Any":
    threshold = getattr(gc, "threshold", None)
    if not threshold:  # CPython
        return action(*arguments)
    usual = threshold()
    try:
        gc.collect()
        threshold(_BYTES_A_COLLECTION)
        return action(*arguments)
    finally:
        threshold(usual)


def keep_a_gap() -> None:
    """In a tight heap, collect before the garbage reaches its end, unless the program sees to that.

    What a monitor learns is made among garbage too, and in a few hours would be everywhere.
    """
    threshold = getattr(gc, "threshold", None)
    if threshold and threshold() < 0:
        gc.collect()
        free = gc.mem_free()  # type: ignore[attr-defined, unused-ignore]
        if free < _ROOMY_BYTES:
            threshold(free // 4)


def load(module: str) -> "Any":
    """Return a module of streamfit's, such as "device._status"."""
    name = "streamfit." + module
    return sys.modules.get(name) or compactly(__import__, name, None, None, ("",))


def make_room(module: str) -> None:
    """Call before importing a small module, where a fast monitor may be running."""
    if not _COMPILED:
        load(module)
    elif not is_loaded(module):
        gc.collect()  # only once, or it would miss ticks


def is_loaded(module: str) -> bool:
    return "streamfit." + module in sys.modules


def unload(module: str) -> None:
    """Free a module's code, once nothing uses it. It can be imported again."""
    if _COMPILED and is_loaded(module):
        package, name = ("streamfit." + module).rsplit(".", 1)
        del sys.modules["streamfit." + module]
        delattr(sys.modules[package], name)
