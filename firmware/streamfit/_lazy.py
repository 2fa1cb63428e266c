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
    from collections.abc import Callable
    from typing import Any

_STAR_IS_BLIND = sys.implementation.version < (1, 26)


def exporter(
    package: "dict[str, Any]", folder: str, homes: "dict[str, str]", submodules: "Any" = ()
) -> "Callable[[str], Any]":
    """Return the __getattr__ of a package with these globals. A name is in folder + homes[name]."""

    def load(name: str) -> "Any":
        prefix = package["__name__"] + "."
        if name in submodules:  # MicroPython asks here before it looks for a submodule
            return __import__(prefix + name, None, None, ("",))
        if name not in homes:
            raise AttributeError("%s has no %r" % (prefix[:-1], name))
        value = getattr(__import__(prefix + folder + homes[name], None, None, ("",)), name)
        package[name] = value
        if _STAR_IS_BLIND and type(value) is type:
            setattr(builtins, name, value)
        return value

    if _STAR_IS_BLIND:
        for name in homes:
            if name.islower():  # a function
                package[name] = _StandIn(load, name)
            else:
                setattr(builtins, name, _StandIn(load, name))
    return load


class _StandIn:
    def __new__(cls, *arguments: "Any") -> "Any":
        if len(arguments) == 2:
            return object.__new__(cls)
        name, bases, members = arguments  # a class statement calls the type of its first base
        return type(name, (bases[0].real(),) + bases[1:], members)

    def __init__(self, load: "Callable[[str], Any]", name: str) -> None:
        self._home = load, name

    def real(self) -> "Any":
        return self._home[0](self._home[1])

    def __call__(self, *arguments: "Any", **options: "Any") -> "Any":
        return self.real()(*arguments, **options)

    def __getattr__(self, name: str) -> "Any":
        return getattr(self.real(), name)
