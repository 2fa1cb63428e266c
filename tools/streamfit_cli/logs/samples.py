"""From a log's rows to weighted samples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ..errors import CommandError
from .columns import default_axes
from .dropped import Unusable
from .log import Log
from .quantities import Quantities, Quantity

Sample = tuple[float, float, float, int]  # x, y, weight, and the line in the file


class Batch(NamedTuple):
    """Samples in the file's order, as lists of one length. A whole number is an int."""

    xs: tuple[list[float], ...]  # a list for each -x
    ys: list[float]
    weights: list[float] | None  # None if every sample weighs 1
    lines: list[int]


@dataclass(frozen=True)
class Choice:
    """The flags that choose samples, as typed."""

    x: Sequence[str] | None
    y: str | None
    weight: str | None
    sigma: str | None
    where: str | None


class Samples:
    def __init__(self, log: Log, choice: Choice) -> None:
        self.log = log
        self._quantities = Quantities(log)
        self.weight = self._parse("--weight", choice.weight)
        self.sigma = self._parse("--sigma", choice.sigma)
        self._where = self._parse("--where", choice.where)
        texts = [choice.x] if isinstance(choice.x, str) else choice.x or ()
        inputs = [self._quantities.parse("-x", text) for text in texts]
        axes = {"x": inputs[0] if inputs else None, "y": self._parse("-y", choice.y)}
        chosen = {axis: quantity for axis, quantity in axes.items() if quantity}
        if missing := "".join(axis for axis in axes if axis not in chosen):
            given = [*inputs, *chosen.values(), self.weight, self.sigma]
            taken = [column for quantity in given if quantity for column in quantity.columns]
            for axis, column in zip(missing, default_axes(log, missing, taken), strict=True):
                chosen[axis] = self._quantities.of_column(column)
        self.x, self.y = chosen["x"], chosen["y"]
        self.inputs = (self.x, *inputs[1:])
        self.dropped = log.dropped

    def remarks(self) -> list[str]:
        """Return what was left out or assumed while reading."""
        return [*self.log.notes, *self.dropped.explained()]

    def described(self, quantity: Quantity) -> str:
        """Say where a quantity comes from, and what its times count from."""
        return self._quantities.described(quantity)

    def batches(self, progress: Callable[[float], None]) -> Iterator[Batch]:
        rows = self._rows(progress)
        while batch := list(islice(rows, 4096)):
            *xs, ys, weights, lines = map(list, zip(*batch, strict=True))
            yield Batch(tuple(xs), ys, weights if self.weight or self.sigma else None, lines)

    def read(self, progress: Callable[[float], None]) -> Iterator[Sample]:
        return self._rows(progress)

    def _rows(self, progress: Callable[[float], None]) -> Iterator[tuple]:
        for line, number, cells in self.log.rows(progress):
            self._quantities.move_to(number, cells)
            try:
                if self._where and not self._where.value():
                    raise Unusable("left out by --where")
                xs = [x.value() for x in self.inputs]
                sample = *xs, self.y.value(), self._weight(line), line
            except Unusable as why:
                self.log.dropped.add(line, why)
            else:
                yield sample

    def _parse(self, flag: str, text: str | None) -> Quantity | None:
        return None if text is None else self._quantities.parse(flag, text)

    def _weight(self, line: int) -> float:
        if self.sigma:
            sigma = self.sigma.value()
            if not 1e-150 < sigma < 1e150:
                raise CommandError(
                    f"line {line}: a sigma of {sigma:g} gives no weight 1/sigma^2. "
                    f'Leave such rows out with --where "{self.sigma.name} > 0"'
                )
            return 1 / sigma**2
        if not self.weight:
            return 1
        weight = self.weight.value()
        if weight < 0:
            raise CommandError(
                f"line {line}: a weight of {weight:g} is negative. "
                f'Leave such rows out with --where "{self.weight.name} >= 0"'
            )
        if not weight:
            raise Unusable("its weight is 0")
        return weight
