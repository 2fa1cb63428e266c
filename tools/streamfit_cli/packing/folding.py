"""Shows the compiler what is constant, so that a board holds neither its name nor dead code.

The source cannot say so, since CPython has no const().
"""

import ast

from .source import Edit, edited


def folded(text: str) -> str:
    tree = ast.parse(text)
    edits: list[Edit] = [
        (node, "False")
        for node in ast.walk(tree)
        if isinstance(node, ast.Name)
        and node.id == "TYPE_CHECKING"
        and isinstance(node.ctx, ast.Load)
    ]
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name("TYPE_CHECKING")]):
                edits.append((statement, "pass"))
            case ast.Assign([ast.Name(name)], value) if _is_private_integer(name, value):
                edits.append((value, f"const({ast.unparse(value)})"))
    return edited(text, edits)


def _is_private_integer(name: str, value: ast.expr) -> bool:
    """Whether this is like `_LIMIT = 40` or `_LIMIT = 1 << 30`."""
    terms = [value]
    if isinstance(value, ast.BinOp) and isinstance(value.op, ast.LShift):
        terms = [value.left, value.right]
    integers = all(isinstance(term, ast.Constant) and type(term.value) is int for term in terms)
    return name.startswith("_") and name.isupper() and integers
