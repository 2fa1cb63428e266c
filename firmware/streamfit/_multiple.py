"""The plane, y = b0 + b1 x[0] + b2 x[1] + ..."""

from ._exact import MICROPYTHON
from ._exact.dyadic import shown, split, whole
from ._model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._exact.dyadic import Pair


class MultipleRegression(Model):
    """Weighted least squares for several inputs. x is a tuple with one value for each."""

    _KIND = "multiple"
    _MAY_PASS_ORIGIN = _EVEN_COLUMNS = True

    def __init__(self, inputs: int, **options: "Any") -> None:
        inputs = whole(inputs, "inputs", 1, 8 if MICROPYTHON else 32)
        self._shape = (inputs,)
        self._names = ["x[%d]" % i for i in range(inputs)]
        super().__init__(**options)

    def _column_count(self) -> int:
        return len(self._names)

    def _columns(self, x: "Any") -> "list[Pair]":
        try:
            count = len(x)
        except TypeError:
            count = -1
        if count != len(self._names):
            raise ValueError("x must be a tuple of %d, not %s" % (len(self._names), shown(x)))
        return list(map(split, x, self._names))

    def _why_redundant(self, column: int) -> str:
        name = self._names[column - 1]
        cause = "always 0" if self._first else "constant"
        if column > 1:
            cause += ", or follows from the inputs before it"
        return "input %s is redundant: it is %s" % (name, cause)
