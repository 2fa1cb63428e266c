"""The straight line, y = intercept + slope * x."""

from .._exact.fast import kernel
from .model import Model


class LinearRegression(Model):
    """Weighted least squares for y = intercept + slope * x, one sample at a time."""

    fast_path = kernel is not None

    _MAY_PASS_ORIGIN = True
