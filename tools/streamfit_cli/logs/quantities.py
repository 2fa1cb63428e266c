"""What -x, -y, --weight, --sigma and --where ask of each row: a column or an expression."""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..errors import CommandError
from .columns import ROW, column_named, column_numbered, listed
from .dropped import Unusable, quoted
from .layout import Column
from .log import Log
from .numbers import Dress
from .times import TimeReader

_LONGEST = 500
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


@dataclass(frozen=True)
class Quantity:
    name: str
    origin: str  # where it comes from, in words
    value: Callable[[], float]  # in the current row; may raise Unusable
    columns: tuple[Column, ...] = ()
    is_expression: bool = False
    clock: TimeReader | None = None  # set if the values are seconds since a first date or time


class Quantities:
    """Makes quantities, and holds the current row for them."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._readers: dict[int, Callable[[list[str]], float]] = {}
        self._values: dict[int, float | Unusable] = {}
        self._number = 0
        self._cells: list[str] = []

    def move_to(self, number: int, cells: list[str]) -> None:
        # Read even a row that --where leaves out: times count from the first, and past midnight.
        self._number, self._cells = number, cells
        for index, read in self._readers.items():
            try:
                self._values[index] = read(cells)
            except Unusable as why:
                self._values[index] = why

    def described(self, quantity: Quantity) -> str:
        text = quantity.origin
        for column in dict.fromkeys(quantity.columns):
            if column.is_time:
                subject = f"with {column.name} " * quantity.is_expression
                text += f", {subject}in seconds since {self._log.time_readers[column].first_cell}"
        return text

    def of_column(self, column: Column | None) -> Quantity:
        """Return a column, or for None the row number."""
        if column is None:
            return Quantity(ROW, "the row number", lambda: self._number)
        if column.index not in self._readers:
            self._readers[column.index] = self._log.reader(column)

        def value() -> float:
            found = self._values[column.index]
            if isinstance(found, Unusable):
                raise found
            return found

        numbers = " and ".join(str(index + 1) for index in column.span)
        origin = f"column{'s' * (len(column.span) > 1)} {numbers}"
        origin += f" {quoted(column.header)}" if column.header else ""
        if isinstance(column.form, Dress) and column.form.unit:
            origin += f", in {column.form.unit}"
        name = column.header or f"c{column.index + 1}"
        return Quantity(name, origin, value, (column,), clock=self._log.time_readers.get(column))

    def parse(self, flag: str, text: str) -> Quantity:
        text = text.strip()
        try:
            if len(text) > _LONGEST:
                raise CommandError(f"the limit is {_LONGEST} characters")
            if text.isdecimal():
                return self.of_column(column_numbered(self._log, int(text)))
            return self._named(text) or self._expression(text)
        except CommandError as error:
            raise CommandError(f"{flag} {quoted(text)}: {error}") from None

    def _named(self, name: str) -> Quantity | None:
        if column := column_named(self._log, name):
            return self.of_column(column)
        if re.fullmatch(r"[cC][0-9]+", name):
            return self.of_column(column_numbered(self._log, int(name[1:])))
        return self.of_column(None) if name.lower() == ROW else None

    def _expression(self, text: str) -> Quantity:
        from simpleeval import SimpleEval

        source, spelled = self._as_python(text)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(source, mode="eval").body
        except (SyntaxError, ValueError, MemoryError, RecursionError):
            hint = "; to compare, write ==" * bool(re.search("[^=!<>]=[^=]", text))
            raise self._unknown(f"this is neither a column nor an expression{hint}") from None
        if sum(1 for _ in ast.walk(tree)) > 250:
            raise CommandError("this expression has too many terms")
        names, worded = _checked_names(tree)
        getters: dict[ast.Name, Callable[[], Any]] = {}
        columns: list[Column] = []
        for node in names:
            column = spelled.get(node.id) or column_named(self._log, node.id)
            part = self.of_column(column) if column else self._named(node.id)
            if not part:
                raise self._unknown(f"no column is called {quoted(node.id)}")
            columns += part.columns
            as_words = node in worded and part.columns
            getters[node] = self._text_of(part.columns[0]) if as_words else part.value
        evaluator = SimpleEval(_OPERATORS, _FUNCTIONS, lambda node: getters[node]())

        def value() -> float:
            try:
                result = evaluator.eval(source, tree)
                if math.isfinite(result):
                    return result
            except ZeroDivisionError:
                raise Unusable(f"{text} divides by zero") from None
            except (OverflowError, ValueError):
                pass
            raise Unusable(f"{text} has no finite value")

        return Quantity(text, text, value, tuple(columns), is_expression=True)

    def _text_of(self, column: Column) -> Callable[[], str]:
        return lambda: self._cells[column.index]

    def _as_python(self, text: str) -> tuple[str, dict[str, Column]]:
        """Put identifiers in place of headers such as Voltage(V), and ** in place of ^."""
        spelled: dict[str, Column] = {}
        headers = {
            column.header
            for column in self._log.columns
            if re.search(r"[^\W\d]", column.header) and column.header.casefold() in text.casefold()
            if not column.header.isidentifier() or column.header in ("in", "is", "as", "if")
        }
        patterns = [rf"(?<!\w){re.escape(h)}(?!\w)" for h in sorted(headers, key=len, reverse=True)]

        def replaced(match: re.Match[str]) -> str:
            column = None if match["kept"] else column_named(self._log, match[0])
            if not column:
                return "**" if match[0] == "^" else match[0]
            spelled[f"_{column.index}"] = column
            return f"_{column.index}"

        pattern = "|".join([r"""(?P<kept>"[^"]*"|'[^']*'|\^)""", *patterns])
        return re.sub(pattern, replaced, text, flags=re.IGNORECASE), spelled

    def _unknown(self, problem: str) -> CommandError:
        layout = self._log.layout
        if not layout.header and layout.above:
            line = layout.above[-1][0]
            problem += f" (line {line} is not a header with a name for each column)"
        return CommandError(f"{problem}. The file has {listed(layout.columns)}")


def _checked_names(tree: ast.expr) -> tuple[list[ast.Name], set[ast.AST]]:
    """Refuse all but arithmetic. Return the columns' names, and the nodes compared as text."""
    names: list[ast.Name] = []
    worded: set[ast.AST] = set()
    called: set[ast.AST] = set()
    for node in ast.walk(tree):  # parents come before their children
        if isinstance(node, ast.Call):
            function = node.func.id if isinstance(node.func, ast.Name) else ""
            if function not in _FUNCTIONS or len(node.args) != 1:
                raise CommandError(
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
