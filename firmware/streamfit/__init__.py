"""Least squares that learns one sample at a time, in constant memory, and is exact."""

from ._exact import FitError as FitError
from ._lazy import exporter
from ._models.kinds import KINDS

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._models.curve import Curve as Curve
    from ._models.linear import LinearRegression as LinearRegression
    from ._models.multiple import MultipleRegression as MultipleRegression
    from ._models.piecewise import PiecewiseRegression as PiecewiseRegression
    from ._models.polynomial import PolynomialRegression as PolynomialRegression
    from ._models.quick_line import linear_regression as linear_regression
    from ._models.records import from_bytes as from_bytes
    from ._models.records import load as load
    from ._models.table import TableRegression as TableRegression
    from ._models.transformed import ExponentialRegression as ExponentialRegression
    from ._models.transformed import LogarithmicRegression as LogarithmicRegression
    from ._models.transformed import PowerRegression as PowerRegression
    from ._models.transformed import SteinhartHart as SteinhartHart
    from ._models.window import Window as Window

_homes = {kind.export: kind.module for kind in KINDS}
_homes.update(linear_regression="quick_line", from_bytes="records", load="records")
__all__ = ["FitError"] + list(_homes)
__getattr__ = exporter(globals(), "_models.", _homes, ("device", "regressino"))
del KINDS, exporter
