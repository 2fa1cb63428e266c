"""Whether the residuals bend: would one or two more powers of x explain more than chance?"""

from dataclasses import dataclass

import numpy as np

from streamfit import PolynomialRegression

from ..errors import CommandError
from ..library import Basis, Fit, quantile
from ..logs.samples import Batch
from .learning import inputs_of, learn, targets_of
from .spool import Array, Rows

_LEVEL = 0.995  # for each of two tests, so that about 1 sound fit in 100 is called curved
_ROUNDING = 1e-12  # an error this small beside y is the rounding of floats
_SLIGHT = 0.005  # a miss this small beside the rise changes a slope by under 4%, as on a board


@dataclass(frozen=True)
class Bend:
    richer: Fit  # a polynomial with the power that was lacking, after any logarithms
    matters: bool


def find_bend(basis: Basis, rows: Rows, origin: int, worst_error: float) -> Bend | None:
    if worst_error <= _ROUNDING * np.abs(rows.y).max():
        return None
    # Test where the model is a polynomial and its noise is taken to be even: after any logarithm.
    xs = [origin + round(x) for x in rows.x] if origin else rows.x.tolist()
    inputs, targets = inputs_of(basis, xs), targets_of(basis, rows.y.tolist())
    batch = Batch((inputs,), targets, rows.w.tolist(), rows.lines.tolist())
    lacking = [power for power in range(2, 25) if power not in basis.powers][:2]
    bends = [_bend(batch, max(power, *basis.powers), power) for power in lacking]
    return max(filter(None, bends), key=lambda bend: bend.matters, default=None)


def _bend(batch: Batch, degree: int, power: int) -> Bend | None:
    freedom = len(batch.ys) - degree - 1
    if freedom < 2:  # with less, readings rounded to a few digits often fit by chance
        return None
    try:
        richer = PolynomialRegression(degree, max_weight=None)
        learn(richer, batch)
        fit = richer.fit()
        size, error = abs(fit.coefficients[power]), fit.stderrs[power] or 0
    except (ValueError, CommandError):  # too few distinct x, or past the library's limits
        return None
    if size <= quantile(_LEVEL, freedom) * error:
        return None
    return Bend(fit, _share_explained(batch, degree, power) > _SLIGHT**2)


def _share_explained(batch: Batch, degree: int, power: int) -> float:
    """Return the share of y's variance that is lost if this one power is left out."""
    u, y, w = (np.array(column, float) for column in (batch.xs[0], batch.ys, batch.weights))
    u, y = (u - u.mean() * (power == degree)) / np.ptp(u), (y - y[0]) / np.ptp(y)
    root = np.sqrt(w / w.max())
    design = np.vander(u, degree + 1, increasing=True) * root[:, None]

    def left(columns: Array) -> float:
        misses = y * root - columns @ np.linalg.lstsq(columns, y * root, rcond=None)[0]
        return float(misses @ misses)

    return (left(np.delete(design, power, 1)) - left(design)) / left(design[:, :1])
