"""The names that must stay as they are, because something outside the library knows them."""

import ast
from array import array
from collections.abc import Iterable, Iterator, Mapping
from io import FileIO
from types import GeneratorType

from .source import BUILTINS, bindings, members, namedtuples, owner_of

# Users may call on all that has no leading underscore in these.
_PUBLIC_MODULES = "streamfit.__init__", "streamfit._models.", "streamfit.regressino"
_PUBLIC = {"Monitor", "Alarm", "Calibration", "Settled", "SettlingFit", "Absent", "burst", "boot"}
_OF_THE_COMMAND = {"history_folder", "running"}  # see board/remote.py
# The library has these too, besides a Pin, a Timer, a DMA channel or a poll object.
_OF_THE_MACHINE = {"value", "active", "poll", "time"}
_TYPES = list, dict, set, str, bytearray, int, array, FileIO, property, GeneratorType


def kept_names(trees: Mapping[str, ast.Module]) -> set[str]:
    kept = _OF_THE_COMMAND.union(_OF_THE_MACHINE, BUILTINS, *map(dir, _TYPES))
    for module, tree in trees.items():
        kept.update(module.split("."), _used_as_text(module, tree))
        kept.update(_of_users(module, tree), _of_micropython(tree))
    return kept | _foreign_attributes(trees.values())


def _of_users(module: str, tree: ast.Module) -> Iterator[str]:
    for name, node in bindings(tree):
        if isinstance(node, ast.ImportFrom):
            continue
        if name in _PUBLIC or module.startswith(_PUBLIC_MODULES):
            if not name.startswith("_"):
                yield name
            yield from _parameters(node)
            if isinstance(node, ast.ClassDef):  # a private one may be the base of a public one
                yield from (member for member in members(node) if not member.startswith("_"))


def _of_micropython(tree: ast.Module) -> Iterator[str]:
    foreign = set()
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                foreign |= {alias.name for alias in aliases}
            case ast.ImportFrom(source, aliases) if not str(source).startswith("streamfit"):
                yield from (alias.name for alias in aliases)
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("const"))):
                yield name  # the compiler puts its value in place of any variable of this name
    yield from foreign
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and owner_of(node) in foreign:
            yield node.attr


def _foreign_attributes(trees: Iterable[ast.Module]) -> set[str]:
    """Return the names after a dot that no module, class or namedtuple of the library has."""
    used: set[str] = set()
    own: set[str] = set()
    for tree in trees:
        own.update(name for name, _ in bindings(tree))
        own.update(str(field.value) for _, fields in namedtuples(tree) for field in fields)
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute):
                used.add(node.attr)
            elif isinstance(node, ast.ClassDef):
                own |= members(node)
    return used - own


def _parameters(node: ast.AST) -> Iterator[str]:
    for function in node.body if isinstance(node, ast.ClassDef) else [node]:
        if isinstance(function, ast.FunctionDef) and (
            function.name.endswith("__") or not function.name.startswith("_")
        ):
            yield from (arg.arg for arg in ast.walk(function.args) if isinstance(arg, ast.arg))


def _used_as_text(module: str, tree: ast.Module) -> Iterator[str]:
    """Yield the names that getattr(), exec() or a dict of keywords may hold as text."""
    fields = private_fields(module, tree)
    for node in ast.walk(tree):
        match node:
            case ast.Constant(str(text)) if node not in fields:
                yield text
            case ast.keyword(str(name)):
                yield name
            case ast.Call(ast.Name("exec"), [ast.Constant(str(code))]):
                yield from (name for name, _ in bindings(ast.parse(code)))


def private_fields(module: str, tree: ast.Module) -> list[ast.Constant]:
    """Return the text of the namedtuples that users never see, which is renamed with the code."""
    if module.startswith(_PUBLIC_MODULES):
        return []
    return [field for name, fields in namedtuples(tree) if name not in _PUBLIC for field in fields]
