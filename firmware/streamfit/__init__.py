"""Least squares that learns one sample at a time, in constant memory, and is exact."""

from ._exact import FitError as FitError
from ._lazy import export
from ._models import TABLE

__version__ = "0.1.0"
__all__ = ["FitError"]

_FUNCTIONS = "linear_regression quick_line\nfrom_bytes records\nload records"
export(globals(), ("device", "regressino"), "._models.", TABLE, _FUNCTIONS)
del TABLE, export
