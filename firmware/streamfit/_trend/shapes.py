"""The view that goes with each `shape` of trend."""

from .view import View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def view_of(snapshot: "Any", shape: str) -> View:
    if shape == "line":
        return View(*snapshot)
    from .settling_view import SettlingView

    return SettlingView(*snapshot)
