"""Gives the library's private names short ones, like `_12`, which many of them can share.

A board holds each different name once, at about 17 bytes. Two names can be the same on a board if
no module, class or function has both. So about a hundred do for all, and no user would type one.
"""

import ast
import io
import itertools
import tokenize
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from .kept import kept_names, private_fields
from .source import bindings, edited, members, namedtuples, owner_of, variables


def shortened(modules: Mapping[str, str]) -> dict[str, str]:
    """Return the new name of each that can have one."""
    trees = {module: ast.parse(text) for module, text in modules.items()}
    rivals: dict[str, set[str]] = defaultdict(set)
    for names in _namespaces(trees):
        for name in names:
            rivals[name] |= names
    defined = {name for tree in trees.values() for name in _defined(tree)}
    uses = Counter(token.string for text in modules.values() for token in _names_in(text))
    short: dict[str, str] = {}
    for name in sorted(defined - kept_names(trees), key=lambda name: (-uses[name], name)):
        if not name.startswith("__"):
            taken = {short.get(rival) for rival in rivals[name]}
            short[name] = next(f"_{n}" for n in itertools.count() if f"_{n}" not in taken)
    return short


def renamed(module: str, text: str, short: Mapping[str, str]) -> str:
    fields = [(field, str(field.value)) for field in private_fields(module, ast.parse(text))]
    text = edited(text, [(field, repr(short.get(name, name))) for field, name in fields])
    lines = text.split("\n")
    for token in reversed(list(_names_in(text))):
        (row, start), (_, end) = token.start, token.end
        line = lines[row - 1]
        lines[row - 1] = line[:start] + short.get(token.string, token.string) + line[end:]
    return "\n".join(lines)


def _names_in(text: str) -> Iterator[tokenize.TokenInfo]:
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    return (token for token in tokens if token.type == tokenize.NAME)


def _defined(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.arg(name):
                yield name
            case ast.Name(name, ast.Store()) | ast.Attribute(_, name, ast.Store()):
                yield name
    for _, fields in namedtuples(tree):
        yield from (str(field.value) for field in fields)


def _namespaces(trees: Mapping[str, ast.Module]) -> Iterator[set[str]]:
    """Yield each set of names that must stay different."""
    classes = defaultdict(list)
    set_from_outside = set()  # any class might gain these
    for tree in trees.values():
        yield {name for name, _ in bindings(tree)} | _outside_functions(tree)
        yield from ({str(field.value) for field in fields} for _, fields in namedtuples(tree))
        for node in ast.walk(tree):
            match node:
                case ast.FunctionDef() | ast.Lambda():
                    yield variables(node)
                case ast.ClassDef(name):
                    classes[name].append(node)
                case ast.Attribute(_, name, ast.Store()) if owner_of(node) != "self":
                    set_from_outside.add(name)

    def inherited(node: ast.ClassDef) -> set[str]:
        bases = [base for name in node.bases for base in classes.get(ast.unparse(name), [])]
        return members(node).union(*map(inherited, bases))

    for node in itertools.chain(*classes.values()):
        yield inherited(node) | _outside_functions(node) | set_from_outside


def _outside_functions(block: ast.Module | ast.ClassDef) -> set[str]:
    """Return the variables that a module or a class uses as it is being defined."""
    parts: list[ast.AST] = []
    for node in block.body:
        if isinstance(node, ast.FunctionDef):
            parts += [
                *node.decorator_list,
                *node.args.defaults,
                *filter(None, node.args.kw_defaults),
            ]
        elif not isinstance(node, ast.ClassDef):
            parts.append(node)
    return set().union(*map(variables, parts))
