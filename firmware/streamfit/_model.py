# type: ignore
"""The old names, until the device and the command have moved off them."""

from ._models.model import Model

Model._input = lambda self, x: self._basis.input(x)
Model._target = lambda self, y: self._basis.target(y)
Model._powers = property(lambda self: self._basis.powers)


from ._models.equation import equation_of  # noqa: E402
from ._models.fit import Fit  # noqa: E402

Fit._equation = equation_of
