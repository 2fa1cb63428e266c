"""Edits to a module's text, at the places that its syntax tree gives.

The rest of the text stays as it was written. ast.unparse() would put brackets round `a, b = c, d`,
and MicroPython then makes a tuple on the heap.
"""

import ast
import builtins
from collections.abc import Iterable, Iterator

Edit = tuple[ast.expr | ast.stmt, str]
BUILTINS = frozenset(dir(builtins)) - {"_"}  # which a REPL or a doctest adds


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Return the text with each node replaced. Every other line keeps its number."""
    lines = text.encode().split(b"\n")  # a node's columns count bytes
    for node, new in sorted(edits, key=lambda edit: (-edit[0].lineno, -edit[0].col_offset)):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        line = lines[first][: node.col_offset] + new.encode() + lines[last][node.end_col_offset :]
        lines[first : last + 1] = [line] + [b""] * (last - first)
    return b"\n".join(lines).decode()


def bindings(block: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Yield each name that a module or a class binds as it runs, and the node that does so."""
    for node in ast.iter_child_nodes(block):
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
                yield name, node
            case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                yield from ((alias.asname or alias.name, node) for alias in aliases)
            case ast.If(ast.Constant(False)):
                pass
            case _:
                yield from bindings(node)


def variables(node: ast.AST) -> set[str]:
    """Return all the names that this code can look up without a dot."""
    names = set()
    for each in ast.walk(node):
        match each:
            case ast.Name(name) | ast.arg(name) | ast.ExceptHandler(name=str(name)):
                names.add(name)
            case ast.alias(name, other):
                names.add(other or name)
            case ast.FunctionDef(name) | ast.ClassDef(name) if each is not node:
                names.add(name)
    return names


def members(node: ast.ClassDef) -> set[str]:
    """Return the names that a class defines, or uses on `self`."""
    return {name for name, _ in bindings(node)} | {
        each.attr
        for each in ast.walk(node)
        if isinstance(each, ast.Attribute) and owner_of(each) == "self"
    }


def namedtuples(tree: ast.Module) -> Iterator[tuple[str, list[ast.Constant]]]:
    """Yield each one's variable, and the text of its name and fields."""
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("namedtuple")) as call):
                yield name, [node for node in ast.walk(call) if isinstance(node, ast.Constant)]


def owner_of(attribute: ast.Attribute) -> str | None:
    """Return the `a` of `a.b`, if that is a plain name."""
    return attribute.value.id if isinstance(attribute.value, ast.Name) else None
