"""A sensor on a board: sampling, trend and calibration. Importing this touches no pin."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._boot import boot as boot
    from ._burst import burst as burst
    from ._monitor import Monitor as Monitor

_HOMES = {"boot": "_boot", "burst": "_burst", "Monitor": "_monitor"}
__all__ = list(_HOMES)
# Stateless modules that a running monitor needs only now and then.
_SPARE = (
    "_batches _codec _files _names _refusals _student _summary device._boot device._honesty "
    "device._settings device._settle device._status device._storage"
)


def _release(*more: str) -> None:
    """On a board, unload the spare modules, and those with these full names."""
    if sys.implementation.name == "micropython":
        for name in ["streamfit." + name for name in _SPARE.split()] + list(more):
            if sys.modules.pop(name, None):
                package, _, module = name.rpartition(".")
                delattr(sys.modules[package], module)


def __getattr__(name: str) -> object:
    if name in _HOMES:
        return getattr(__import__("streamfit.device." + _HOMES[name], None, None, (name,)), name)
    if name in ("_timers", "_trend"):  # MicroPython asks here before it looks for a submodule
        return __import__("streamfit.device." + name, None, None, ("__name__",))
    raise AttributeError("streamfit.device has no %r" % name)
