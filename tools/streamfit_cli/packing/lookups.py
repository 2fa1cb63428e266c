"""Opening lines that make a module's lookups of names smaller and quicker."""

import ast
from collections import Counter

from .source import BUILTINS, bindings

_ONE_BYTE_NAMES = 126
_BUSY_BUILTINS = "abs", "len", "max", "min", "round", "sum", "zip"
_OFTEN = 4  # uses in a module


def with_preamble(text: str) -> str:
    tree = ast.parse(text)
    not_local = {name for name, _ in bindings(tree) if not name.isupper()} | BUILTINS
    uses = Counter[str]()
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(_, name) | ast.arg(name):
                uses[name] += 1
            case ast.Name(name) if name in not_local:
                uses[name] += 1
    # A board looks for a builtin among all of the module's globals first, so make it one.
    lines = [f"{name} = {name}" for name in _BUSY_BUILTINS if uses[name] >= _OFTEN]
    if len(uses) > _ONE_BYTE_NAMES:
        # The compiler numbers attributes as it meets them, and a low number takes a byte less at
        # each use. So a line that never runs lists the commonest.
        commonest = [name for name, _ in uses.most_common(_ONE_BYTE_NAMES)]
        lines.append("__name__ or __name__." + ".".join(commonest))
    return "\n".join([*lines, text])
