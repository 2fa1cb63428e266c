# type: ignore
import builtins
import sys

from . import _StandIn


def export(package, submodules, _, table):  # until the device has its own
    homes = dict(row.split() for row in table.splitlines())

    def load(name):
        if name not in homes and name not in submodules:
            raise AttributeError("streamfit.device has no %r" % name)
        module = __import__("streamfit.device." + homes.get(name, name), None, None, ("",))
        return getattr(module, name) if name in homes else module

    package["__getattr__"], package["__all__"] = load, list(homes)
    if sys.implementation.version < (1, 26):
        builtins.Monitor = _StandIn(load, "Monitor")
