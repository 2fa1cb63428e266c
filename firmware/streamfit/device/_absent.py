"""What boot() returns when there is no monitor."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Absent:
    """Stands in for the monitor, since nobody is listening yet when a USB board boots."""

    def __init__(self, why: str) -> None:
        self._why = why

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return self._why

    def __getattr__(self, name: str) -> "Any":
        raise AttributeError(self._why)
