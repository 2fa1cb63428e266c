"""Least squares that learns one sample at a time, in constant memory, and is exact."""

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._batches import linear_regression as linear_regression
    from ._exact import FitError as FitError
    from ._linear import LinearRegression as LinearRegression
    from ._multiple import MultipleRegression as MultipleRegression
    from ._piecewise import PiecewiseRegression as PiecewiseRegression
    from ._polynomial import PolynomialRegression as PolynomialRegression
    from ._records import Curve as Curve
    from ._records import from_bytes as from_bytes
    from ._records import load as load
    from ._transformed import ExponentialRegression as ExponentialRegression
    from ._transformed import LogarithmicRegression as LogarithmicRegression
    from ._transformed import PowerRegression as PowerRegression
    from ._transformed import SteinhartHart as SteinhartHart
    from ._window import Window as Window

# Each name loads on first use, so that a board holds only the code it needs.
_HOMES = {
    "FitError": "_exact",
    "LinearRegression": "_linear",
    "linear_regression": "_batches",
    "MultipleRegression": "_multiple",
    "PiecewiseRegression": "_piecewise",
    "PolynomialRegression": "_polynomial",
    "Curve": "_records",
    "from_bytes": "_records",
    "load": "_records",
    "ExponentialRegression": "_transformed",
    "LogarithmicRegression": "_transformed",
    "PowerRegression": "_transformed",
    "SteinhartHart": "_transformed",
    "Window": "_window",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name in _HOMES:
        return getattr(__import__("streamfit." + _HOMES[name], None, None, (name,)), name)
    if name in ("device", "regressino"):  # MicroPython asks here before it looks for a submodule
        return __import__("streamfit." + name, None, None, ("__name__",))
    raise AttributeError("streamfit has no %r" % name)
