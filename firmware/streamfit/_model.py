# type: ignore
"""The old names, until the device and the command have moved off them."""

from ._models.basis import Basis
from ._models.fit import Fit
from ._models.model import Model, updated

Model._fit = lambda self, sums, divisor=1: Fit(self._basis, sums, divisor)
Model._input = lambda self, x: self._basis.input(x)
Model._target = lambda self, y: self._basis.target(y)
Model._column_count = lambda self: self._basis.count
Model._powers = property(lambda self: self._basis.powers)
Model._first = property(
    lambda self: self._basis.first, lambda self, first: setattr(self._basis, "first", first)
)
Fit._model = Basis()
Model._updated = lambda self, sums, x, y, w, _: updated(self._basis, self._weights, sums, (x, y, w))
