"""The plane, y = b0 + b1 x[0] + b2 x[1] + ..."""

from .._exact import MICROPYTHON
from .._exact.dyadic import shown, split, whole
from .basis import Basis
from .model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._exact.dyadic import Pair


class MultipleRegression(Model):
    """Weighted least squares for several inputs. x is a tuple with one value for each."""

    _MAY_PASS_ORIGIN = True

    def __init__(self, inputs: int, **options: "Any") -> None:
        self._inputs = whole(inputs, "inputs", 1, 8 if MICROPYTHON else 32)
        super().__init__(**options)

    def _new_basis(self) -> Basis:
        return _Inputs(self._inputs)


class _Inputs(Basis):
    tuples = even = True

    def __init__(self, count: int) -> None:
        self.count, self.shape = count, (count,)
        self._names = ["x[%d]" % i for i in range(count)]

    def columns(self, x: "Any") -> "list[Pair]":
        try:
            count = len(x)
        except TypeError:
            count = -1
        if count != self.count:
            raise ValueError("x must be a tuple of %d, not %s" % (self.count, shown(x)))
        return list(map(split, x, self._names))

    def why_redundant(self, column: int) -> str:
        cause = "always 0" if self.first else "constant"
        if column > 1:
            cause += ", or follows from the inputs before it"
        return "input %s is redundant: it is %s" % (self._names[column - 1], cause)
