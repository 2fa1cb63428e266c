"""Joins the modules that always load together."""

import ast
from collections.abc import Iterable, Mapping
from importlib.util import resolve_name

from .source import BUILTINS, Edit, bindings, edited, owner_of, variables

# A module, and all that it then holds. Each of those is listed after the ones that it imports.
_GROUPS = {
    "_exact.__init__": "_exact.__init__ _exact.numbers _exact.sums _exact.tally",
    "_trend.__init__": "_trend.__init__ _trend.marks",
    "_trend.estimate": "_trend.gate _trend.faults _trend.ladder _trend.day _trend.forecast"
    " _trend.path _trend.line _trend.changes _trend.trend _trend.estimate",
    "device.__init__": "device._loading device.__init__",
    "device._board": "device._board device._timers",
    "device._monitor": "device._words device._sensor device._calibrator device._sampler"
    " device._monitor",
    "device._alarms": "_trend.outlook device._pins device._rules device._alarms",
}


def linked(modules: Mapping[str, str]) -> dict[str, str]:
    """Take and return the text of each module by its name, which for a package ends in __init__."""
    groups = {
        f"streamfit.{home}": [f"streamfit.{module}" for module in group.split()]
        for home, group in _GROUPS.items()
    }
    homes = {imported_as(each): imported_as(home) for home in groups for each in groups[home]}
    texts = {module: _redirected(module, text, homes) for module, text in modules.items()}
    for home, group in groups.items():
        members = {module: texts.pop(module) for module in group}
        inside = [each for each in texts if each.rpartition(".")[0] == imported_as(home)]
        _refuse_clashes(members, [module.rpartition(".")[2] for module in inside])
        texts[home] = "".join(members.values())
    return texts


def imported_as(module: str) -> str:
    return module.removesuffix(".__init__")


def _redirected(module: str, text: str, homes: Mapping[str, str]) -> str:
    """Import each name from its new home, by the full name that a board holds already."""
    tree, here = ast.parse(text), homes.get(imported_as(module))
    edits: list[Edit] = []
    neighbours: set[str] = set()  # modules that it imports whole, and is joined with
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            neighbours |= {
                alias.asname or alias.name
                for alias in node.names
                if here and homes.get(f"{source}.{alias.name}") == here
            }
            imports = (_import_of(source, alias, homes, here) for alias in node.names)
            edits.append((node, "; ".join(filter(None, imports)) or "pass"))
    own = variables(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and owner_of(node) in neighbours:
            if node.attr in own:
                raise ValueError(f"{module} has a {node.attr} of its own: rename it")
            edits.append((node, node.attr))
    return edited(text, edits)


def _import_of(source: str, alias: ast.alias, homes: Mapping[str, str], here: str | None) -> str:
    """Return the statement that brings one name `here`, or "" if it is here already."""
    name, home = alias.asname or alias.name, homes.get(source, source)
    if module := homes.get(f"{source}.{alias.name}"):
        package, _, file = module.rpartition(".")
        return "" if module == here else f"from {package} import {file} as {name}"
    if home != here:
        return f"from {home} import {ast.unparse(alias)}"
    return f"{name} = {alias.name}" if alias.asname else ""


def _refuse_clashes(texts: Mapping[str, str], submodules: Iterable[str]) -> None:
    """Joined modules share their globals, so a name must mean the same in all of them."""
    origins = dict.fromkeys(submodules, "a file") | dict.fromkeys(BUILTINS, "builtins")
    for module, text in texts.items():
        for name, node in dict(bindings(ast.parse(text))).items():
            origin = str(node.module) if isinstance(node, ast.ImportFrom) else module
            origin = name if isinstance(node, ast.Import) else origin
            if origins.setdefault(name, origin) != origin:
                raise ValueError(f"{origins[name]} and {origin} both define {name}: rename one")
