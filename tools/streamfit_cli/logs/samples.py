"""From a log's rows to weighted samples."""

import re
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import Any, NamedTuple

from ..errors import CommandError
from .clocks import clock_rank, without_unset
from .columns import default_axes, is_a_clock, listed
from .dropped import Unusable, counted, quoted
from .flags import Choice
from .layout import Column
from .log import Log
from .quantities import Quantities, Quantity
from .sensors import SensorCheck, picked
from .sieve import Block

_LEFT_OUT = Unusable("left out by --where")
_BY_ROW = "if the rows are evenly spaced, give -x row"
_FEWEST_STRAYS = 10  # fewer may be a footer under a short table
_LIKE_A_CLOCK = re.compile(r"\d[-/:.]\d+[-/:.]\d")


class Batch(NamedTuple):
    """Samples in the file's order, as lists of one length. A whole number is an int."""

    xs: tuple[list[float], ...]  # a list for each -x
    ys: list[float]
    weights: list[float] | None  # None if every sample weighs 1
    lines: list[int]


class Samples:
    def __init__(self, log: Log, choice: Choice) -> None:
        self.log, self.dropped = log, log.dropped
        self._quantities = Quantities(log)
        self.weight = self._parse("--weight", choice.weight)
        self.sigma = self._parse("--sigma", choice.sigma)
        self._where = self._parse("--where", choice.where)
        inputs = [self._quantities.parse("-x", text) for text in choice.x or ()]
        y = self._parse("-y", choice.y)
        defaults: list[Quantity] = []
        if missing := "x" * (not inputs) + "y" * (not y):
            taken = [c for q in (*inputs, y, self.weight, self.sigma) if q for c in q.columns]
            defaults = [self._quantities.of_column(c) for c in default_axes(log, missing, taken)]
        self.inputs = tuple(inputs or defaults[:1])
        self.x, self.y = self.inputs[0], y or defaults[-1]
        log.table.y_index = self.y.columns[0].index if self.y.columns else None
        self._is_y_chosen = y is not None
        self._explained = 0  # rows
        if self.x.columns and not self.x.is_expression:
            self._check_the_clock_moves(self.x.columns[0])

    def remarks(self) -> list[str]:
        """Return what was left out or assumed while reading."""
        return [*self.log.notes, *self.dropped.explained()]

    def described(self, quantity: Quantity) -> str:
        """Say where a quantity comes from, and what its times count from."""
        text = quantity.origin
        for column in dict.fromkeys(quantity.columns):
            clock = column.is_time and self._quantities.of_column(column).clock
            if clock and clock.first_cell:
                subject = f"with {column.name} " * quantity.is_expression
                text += f", {subject}in seconds since {clock.first_cell}"
        return text

    def batches(self, progress: Callable[[float], None]) -> Iterator[Batch]:
        """Read the log, once. If the result is not to be trusted, raise CommandError at the end."""
        fitted = [q for q in (*self.inputs, self.y, self.weight or self.sigma) if q]
        is_timed = any(is_a_clock(self.log, column) for column in self.x.columns)
        used = [column for quantity in fitted for column in quantity.columns]
        sensors = SensorCheck(self.log, used, bool(self.x.clock), is_timed)
        unit = is_timed and not self.x.is_expression and self.log.unix_unit(self.x.columns[0])
        usual = median(self.log.first_values(self.x.columns[0])) if unit else 0
        for done, block in enumerate(self.log.blocks()):
            if done:
                progress(self.log.table.share_read(block.lines[-1]))
            columns = [quantity.values(block) for quantity in fitted]
            if unit:
                columns[0] = without_unset(columns[0], unit, usual)
            if kept := self._usable(block, columns):
                *values, lines = (picked(column, kept) for column in (*columns, block.lines))
                weights = values.pop() if self.weight or self.sigma else None
                if weights and self.sigma:
                    weights = [1 / sigma**2 for sigma in weights]
                sensors.see(block, kept, values[0], values[-1])
                yield Batch(tuple(values[:-1]), values[-1], weights, lines)
        sensors.finish(self._where)
        self._check_the_file_is_explained()

    def _check_the_clock_moves(self, column: Column) -> None:
        if column.is_time or clock_rank(column.header) or _LIKE_A_CLOCK.search(column.example):
            cells = self.log.cells(column)
            first, second = next(cells, ""), next(cells, None)
            if first and first == second and all(cell == first for cell in cells):
                raise CommandError(
                    f"the clock in {column.name} never moves from {quoted(first)}: {_BY_ROW}"
                )

    def _check_the_file_is_explained(self) -> None:
        strays, clock = self.dropped.strays, self.x.clock
        if clock and strays and not (clock.first_cell or self.log.time_format):
            raise CommandError(f"the clock in {self.x.name} never shows a real time: {_BY_ROW}")
        # Once y is chosen, a line with other words is another sensor's, or a message.
        count = strays["rows"] if self._is_y_chosen else strays.total()
        if count >= _FEWEST_STRAYS and count > self._explained > 0:
            is_in_words = count > 2 * strays["rows"]
            advice = "Choose with -y" if is_in_words else "Split the file, or mend it"
            raise CommandError(
                f"most lines with numbers are left unexplained: {counted(self._explained, 'row')} "
                f"from line {self.log.layout.first_line} fit {listed(self.log.columns)}, but that "
                f"{'; '.join(self.dropped.explained()[:2])}. {advice}"
            )

    def _parse(self, flag: str, text: str | None) -> Quantity | None:
        return None if text is None else self._quantities.parse(flag, text)

    def _usable(self, block: Block, columns: list[Sequence[Any]]) -> Sequence[int]:
        """Return the places of the rows that give a sample, and count the others as dropped."""
        lines, where, faults = block.lines, self._where, dict[int, Unusable]()
        tests = [passes or _LEFT_OUT for passes in where.values(block)] if where else []
        for values in (tests, *columns):
            if Unusable in set(map(type, values)):
                for at, value in enumerate(values):
                    if isinstance(value, Unusable):
                        faults.setdefault(at, value)
        if (self.weight or self.sigma) and (faults or not _are_ordinary(columns[-1])):
            for at, value in enumerate(columns[-1]):
                if at not in faults and (fault := self._check_weight(value, lines[at])):
                    faults[at] = fault
        for at in sorted(faults):
            self.dropped.add(lines[at], faults[at])
        self._explained += len(lines) - sum(bool(fault.stray) for fault in faults.values())
        places = range(len(lines))
        return [at for at in places if at not in faults] if faults else places

    def _check_weight(self, value: float, line: int) -> Unusable | None:
        if self.sigma and not _are_ordinary([value]):
            raise CommandError(
                f"line {line}: a sigma of {value:g} gives no weight 1/sigma^2. "
                f'Leave such rows out with --where "{self.sigma.name} > 0"'
            )
        if self.weight and value < 0:
            raise CommandError(
                f"line {line}: a weight of {value:g} is negative. "
                f'Leave such rows out with --where "{self.weight.name} >= 0"'
            )
        return None if value else Unusable("its weight is 0")


def _are_ordinary(values: Sequence[float]) -> bool:
    return min(values) > 1e-150 and max(values) < 1e150
