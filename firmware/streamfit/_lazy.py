"""Public names that load on first use, so that a board holds only the code that it needs.

Before 1.26, MicroPython's `from package import *` copies only what the package already holds, and
asks for nothing. A stand-in held there would also reach `from package import Name`, which must give
the real class. So on those versions a class's stand-in waits among the builtins, where a name that
`*` missed is looked up, and the class takes its place once it has loaded.
"""

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BLIND = sys.implementation.version < (1, 26)


def export(package: "dict[str, Any]", submodules: "Any", folder: str, *tables: str) -> None:
    """Add lazy names to a package's globals. A table's line starts with a name and its module."""

    def rows() -> "Any":
        return [row.split() for table in tables for row in table.splitlines()]

    def load(name: str) -> "Any":
        for row in rows():
            if row[0] == name:
                module = __import__(package["__name__"] + folder + row[1], None, None, ("",))
                value = package[name] = getattr(module, name)
                if _BLIND and type(value) is type:
                    setattr(builtins, name, value)
                return value
        if name in submodules:  # MicroPython asks here before it looks for a submodule
            return __import__(package["__name__"] + "." + name, None, None, ("",))
        raise AttributeError("%s has no %r" % (package["__name__"], name))

    package["__getattr__"] = load
    for row in rows():
        name = row[0]
        package["__all__"].append(name)
        if _BLIND and name.islower():  # a function
            package[name] = _StandIn(load, name)
        elif _BLIND:
            setattr(builtins, name, _StandIn(load, name))


class _StandIn:
    def __new__(cls, *args: "Any") -> "Any":
        if len(args) == 2:
            return object.__new__(cls)
        name, bases, members = args  # a class statement calls the type of its first base
        return type(name, (bases[0].load(bases[0].name),) + bases[1:], members)

    def __init__(self, load: "Any", name: str) -> None:
        self.load, self.name = load, name

    def __call__(self, *args: "Any", **options: "Any") -> "Any":
        return self.load(self.name)(*args, **options)

    def __getattr__(self, name: str) -> "Any":
        return getattr(self.load(self.name), name)


def exporter(package: "Any", folder: str, homes: "Any", submodules: "Any" = ()) -> "Any":
    package["__all__"] = []  # until the device calls export()
    export(package, submodules, "." + folder, "\n".join(map(" ".join, homes.items())))
    return package["__getattr__"]
