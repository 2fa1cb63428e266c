"""What every format makes of a file: rows of text cells, each with its line number."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import islice

from .dropped import Unusable

TOP_ROWS = 500

Row = tuple[int, list[str]]  # the line that it starts on, and its cells
Drop = Callable[[int, Unusable], None]  # is told of a line that cannot be made into a row


def ignore(line: int, why: Unusable) -> None:
    """The Drop for reading ahead, when faults will be counted later."""


class Table(ABC):
    """A format supplies `rows` and `share_read`, and sets whichever of these facts it knows."""

    header: list[str] | None = None  # None: it has to be looked for, among titles and footers
    delimiter = ""
    decimal: str | None = None
    axes: tuple[str, str] | None = None  # the columns to fit unless the user chooses
    sensor: str | None = None  # the column that tells one sensor's rows from another's
    notes: tuple[str, ...] = ()

    @abstractmethod
    def rows(self, drop: Drop) -> Iterator[Row]:
        """Yield the rows that hold anything, from the top, without a known `header`."""

    @abstractmethod
    def share_read(self, line: int) -> float:
        """Return about how far through the file this line is, from 0 to 1."""

    def top(self) -> list[Row]:
        return list(islice(self.rows(ignore), TOP_ROWS))

    def may_be_cut(self, line: int) -> bool:
        """Tell whether nothing shows that the last cell of this line was written to its end."""
        return False
