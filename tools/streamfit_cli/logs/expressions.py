"""Arithmetic and comparisons on a row's columns. Nothing here reaches `eval`."""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable, Sequence
from keyword import iskeyword
from typing import Any, NamedTuple

from ..errors import CommandError
from .columns import column_named
from .dropped import Unusable, Values
from .layout import Column
from .log import Log

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,  # in floats, so that 9^9^9 overflows at once
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "abs": abs,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "ln": math.log,
    "log10": math.log10,
}
_STRUCTURE = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.And, ast.Or, ast.Load, *_OPERATORS)


class NotAnExpression(CommandError):
    """The text may have been meant as the name of a column."""


class Operand(NamedTuple):
    name: str
    column: Column | None  # if the name has been looked up already
    is_text: bool


class Expression:
    def __init__(self, log: Log, text: str) -> None:
        from simpleeval import SimpleEval

        self._text = text
        self._source, spelled = _as_python(log, text)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self._tree = ast.parse(self._source, mode="eval").body
        except (SyntaxError, ValueError, MemoryError, RecursionError):
            hint = "; to compare, write ==" * bool(re.search("[^=!<>]=[^=]", text))
            raise NotAnExpression(f"this is neither a column nor an expression{hint}") from None
        if sum(1 for _ in ast.walk(self._tree)) > 250:
            raise CommandError("this expression has too many terms")
        names, worded = _checked_names(self._tree)
        self.operands = [Operand(node.id, spelled.get(node.id), node in worded) for node in names]
        self._places = {node: at for at, node in enumerate(names)}
        self._row: tuple[Any, ...] = ()
        self._evaluator = SimpleEval(_OPERATORS, _FUNCTIONS, self._operand)

    def values(self, operands: Sequence[Sequence[Any]], count: int) -> Values:
        """Take a list of `count` values for each of `self.operands`."""
        rows = list(zip(*operands, strict=True)) or [()] * count
        results = {row: self._value(row) for row in set(rows)}  # readings and names repeat
        return [results[row] for row in rows]

    def _operand(self, node: ast.Name) -> Any:
        value = self._row[self._places[node]]
        if isinstance(value, Unusable):
            raise value  # only now, as `a or b` may have no need of b
        return value

    def _value(self, row: tuple[Any, ...]) -> float | Unusable:
        self._row = row
        try:
            result = self._evaluator.eval(self._source, self._tree)
            if math.isfinite(result):
                return result
        except Unusable as why:
            return why.with_traceback(None)
        except ZeroDivisionError:
            return Unusable(f"{self._text} divides by zero")
        except (OverflowError, ValueError):
            pass
        return Unusable(f"{self._text} has no finite value")


def _as_python(log: Log, text: str) -> tuple[str, dict[str, Column]]:
    """Put identifiers in place of headers such as Voltage(V), and ** in place of ^."""
    spelled: dict[str, Column] = {}
    headers = {
        column.header
        for column in log.columns
        if re.search(r"[^\W\d]", column.header) and column.header.casefold() in text.casefold()
        if not column.header.isidentifier() or iskeyword(column.header)
    }
    patterns = [rf"(?<!\w){re.escape(h)}(?!\w)" for h in sorted(headers, key=len, reverse=True)]

    def replaced(match: re.Match[str]) -> str:
        column = None if match["kept"] else column_named(log, match[0])
        if not column:
            return "**" if match[0] == "^" else match[0]
        spelled[f"_{column.index}"] = column
        return f"_{column.index}"

    pattern = "|".join([r"""(?P<kept>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\^)""", *patterns])
    return re.sub(pattern, replaced, text, flags=re.IGNORECASE), spelled


def _checked_names(tree: ast.expr) -> tuple[list[ast.Name], set[ast.AST]]:
    """Refuse all but arithmetic. Return the columns' names, and the nodes compared as text."""
    names: list[ast.Name] = []
    worded: set[ast.AST] = set()
    called: set[ast.AST] = set()
    for node in ast.walk(tree):  # parents come before their children
        if isinstance(node, ast.Call):
            function = node.func.id if isinstance(node.func, ast.Name) else ""
            if function not in _FUNCTIONS or len(node.args) != 1:
                raise NotAnExpression(
                    f"no column has this name, and the functions are {', '.join(_FUNCTIONS)}, "
                    "of one number each"
                )
            called.add(node.func)
        elif isinstance(node, ast.Compare):
            if all(isinstance(op, ast.Eq | ast.NotEq) for op in node.ops):
                sides = [node.left, *node.comparators]
                if any(isinstance(getattr(side, "value", None), str) for side in sides):
                    worded.update(sides)
        elif isinstance(node, ast.Name):
            names += [node] * (node not in called)
        elif isinstance(node, ast.Constant):
            if not (type(node.value) in (int, float) or node in worded):
                raise CommandError("text can only be compared with a column, by == or !=")
        elif not isinstance(node, _STRUCTURE):
            raise CommandError("only arithmetic, comparisons, and, or and not are allowed")
    return names, worded
