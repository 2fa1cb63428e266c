"""From a log's rows to weighted samples."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..errors import CommandError
from ..logs.dropped import Unusable
from ..logs.log import Log
from .columns import default_axes
from .quantities import Quantities, Quantity

Sample = tuple[float, float, float, int]  # x, y, weight, and the line in the file


@dataclass(frozen=True)
class Choice:
    """The flags that choose samples, as typed."""

    x: str | None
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
        axes = {"x": self._parse("-x", choice.x), "y": self._parse("-y", choice.y)}
        chosen = {axis: quantity for axis, quantity in axes.items() if quantity}
        if missing := "".join(axis for axis in axes if axis not in chosen):
            given = [*chosen.values(), self.weight, self.sigma]
            taken = [column for quantity in given if quantity for column in quantity.columns]
            for axis, column in zip(missing, default_axes(log, missing, taken), strict=True):
                chosen[axis] = self._quantities.of_column(column)
        self.x, self.y = chosen["x"], chosen["y"]

    def read(self, progress: Callable[[float], None]) -> Iterator[Sample]:
        for line, number, cells in self.log.rows(progress):
            self._quantities.move_to(number, cells)
            try:
                if self._where and not self._where.value():
                    raise Unusable("left out by --where")
                sample = self.x.value(), self.y.value(), self._weight(line), line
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
