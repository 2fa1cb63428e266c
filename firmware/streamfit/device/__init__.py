"""A sensor on a board: sampling, trend and calibration. Importing this touches no pin."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._boot import boot as boot
    from ._burst import burst as burst
    from ._monitor import Monitor as Monitor

_HOMES = {"boot": "_boot", "burst": "_burst", "Monitor": "_monitor"}
__all__ = list(_HOMES)


def _release() -> None:
    """On a board, unload the stateless modules that a running monitor needs only now and then."""
    if sys.implementation.name == "micropython":
        for package, names in (
            ("streamfit", "_batches _codec _files _names _refusals _student _summary"),
            ("streamfit.device", "_boot _honesty _settings _settle _status _storage"),
        ):
            for name in names.split():
                if sys.modules.pop(package + "." + name, None):
                    delattr(sys.modules[package], name)


def __getattr__(name: str) -> object:
    if name in _HOMES:
        return getattr(__import__("streamfit.device." + _HOMES[name], None, None, (name,)), name)
    if name in ("_timers", "_trend"):  # MicroPython asks here before it looks for a submodule
        return __import__("streamfit.device." + name, None, None, ("__name__",))
    raise AttributeError("streamfit.device has no %r" % name)
