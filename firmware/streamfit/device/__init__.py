"""A sensor on a board: sampling, trend and calibration. Importing this touches no pin."""

from .._lazy import exporter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._boot import boot as boot
    from ._burst import burst as burst
    from ._monitor import Monitor as Monitor

_homes = {"boot": "_boot", "burst": "_burst", "Monitor": "_monitor"}
__all__ = list(_homes)
__getattr__ = exporter(globals(), "", _homes, ("_board", "_timers"))
