"""A sensor on a board: sampling, trend and calibration. Importing this touches no pin."""

from .._lazy import export

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._boot import boot as boot
    from ._burst import burst as burst
    from ._monitor import Monitor as Monitor

__all__: "list[str]" = []
export(globals(), ("_board", "_timers"), ".", "boot _boot\nburst _burst\nMonitor _monitor")
