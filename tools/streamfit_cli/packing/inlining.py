"""Writes list comprehensions out as loops, as CPython has done itself since 3.12.

MicroPython makes each one a function, which takes 40 bytes more, and time and stack to call.
"""

import ast

from .source import Edit, edited

_SCOPES = ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def inlined(text: str) -> str:
    lines, edits, loops = text.split("\n"), list[Edit](), {}
    for statement in _statements(ast.parse(text)):
        found = _first_comprehension(statement)
        indent = " " * statement.col_offset
        line = lines[statement.lineno - 1]
        if found and line.startswith(indent) and not line.startswith(indent + "elif "):
            loops[statement.lineno - 1] = [indent + each for each in _as_loop(found)]
            edits.append((found, "_listed_"))
    lines = edited(text, edits).split("\n")
    return "\n".join(each for i, line in enumerate(lines) for each in loops.get(i, []) + [line])


def _statements(tree: ast.Module) -> set[ast.stmt]:
    """Return those in functions, where a loop's variables are local."""
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    return {node for each in functions for node in ast.walk(each) if isinstance(node, ast.stmt)}


def _first_comprehension(node: ast.AST) -> ast.ListComp | None:
    """Return one that is sure to run, and before anything else that could tell the difference."""
    match node:
        case ast.ListComp():
            nested = any(isinstance(each, _SCOPES) for each in ast.walk(node) if each is not node)
            return None if nested else node
        case ast.Assign(value=first) | ast.Return(first) | ast.Expr(first) | ast.For(iter=first):
            parts = [first] if first else []
        case ast.If(first) | ast.IfExp(first) | ast.BoolOp(values=[first, *_]):
            parts = [first]
        case ast.Compare(left, _, [right, *_]) | ast.BinOp(left, _, right):
            parts = [left, right]
        case ast.UnaryOp(_, first) | ast.Starred(first) | ast.Subscript(first):
            parts = [first]
        case ast.Call(ast.Attribute(owner) | owner, arguments):
            parts = [owner, *arguments]
        case ast.Tuple(items) | ast.List(items):
            parts = list(items)
        case _:
            return None
    active = [part for part in parts if not isinstance(part, ast.Name | ast.Constant)]
    return _first_comprehension(active[0]) if active else None


def _as_loop(node: ast.ListComp) -> list[str]:
    """The loop gets variables of its own, so that it overwrites none of the function's."""
    targets = [name for loop in node.generators for name in ast.walk(loop.target)]
    own = list(dict.fromkeys(name.id for name in targets if isinstance(name, ast.Name)))
    outside = set(ast.walk(node.generators[0].iter))
    for name in ast.walk(node):
        if isinstance(name, ast.Name) and name.id in own and name not in outside:
            name.id = f"_each_{own.index(name.id)}_"
    heads = []
    for loop in node.generators:
        heads.append(f"for {ast.unparse(loop.target)} in {ast.unparse(loop.iter)}:")
        heads += [f"if {ast.unparse(condition)}:" for condition in loop.ifs]
    body = [*heads, f"_listed_.append({ast.unparse(node.elt)})"]
    return ["_listed_ = []"] + [" " * depth + line for depth, line in enumerate(body)]
