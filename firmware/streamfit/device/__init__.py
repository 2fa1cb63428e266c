"""A sensor on a board: sampling, trend and calibration. Importing this touches no pin."""

import builtins
import sys

from .. import _StandIn  # type: ignore[attr-defined]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._boot import boot as boot
    from ._burst import burst as burst
    from ._monitor import Monitor as Monitor

_HOMES = {"boot": "_boot", "burst": "_burst", "Monitor": "_monitor"}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name in _HOMES:
        return getattr(__import__("streamfit.device." + _HOMES[name], None, None, (name,)), name)
    if name in ("_board", "_timers"):  # MicroPython asks here before it looks for a submodule
        return __import__("streamfit.device." + name, None, None, ("__name__",))
    raise AttributeError("streamfit.device has no %r" % name)


if sys.implementation.version < (1, 26):  # for `import *`: see the stand-in
    setattr(builtins, "Monitor", _StandIn(__getattr__, "Monitor"))  # noqa: B010
    globals().update({name: _StandIn(__getattr__, name) for name in ("boot", "burst")})
