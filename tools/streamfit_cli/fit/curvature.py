"""Whether the residuals bend: would one or two more powers of x explain more than chance?"""

import math
from collections.abc import Sequence

from streamfit import PolynomialRegression

from ..library import Model, quantile
from .samples import Sample

_LEVEL = 0.995  # for each of two tests, so that about 1 sound fit in 100 is called curved
_ROUNDING = 1e-12  # an error this small beside y is the rounding of floats


def is_curved(model: Model, samples: Sequence[Sample], worst_error: float) -> bool:
    if worst_error <= _ROUNDING * max(abs(y) for _, y, _, _ in samples):
        return False
    # Test where the model is a polynomial and its noise is taken to be even: after any logarithm.
    points = [(_number(model._input(x)), _number(model._target(y)), w) for x, y, w, _ in samples]
    lacking = [power for power in range(2, 25) if power not in model._powers][:2]
    return any(_matters(points, max(power, *model._powers), power) for power in lacking)


def _number(pair: tuple[int, int]) -> float:
    mantissa, exponent = pair
    return math.ldexp(mantissa, exponent) if exponent else mantissa


def _matters(points: list[tuple[float, float, float]], degree: int, power: int) -> bool:
    freedom = len(points) - degree - 1
    if freedom < 2:  # with less, readings rounded to a few digits often fit by chance
        return False
    try:
        richer = PolynomialRegression(degree, max_weight=None)
        for point in points:
            richer.learn(*point)
        fit = richer.fit()
        return abs(fit.coefficients[power]) > quantile(_LEVEL, freedom) * (fit.stderrs[power] or 0)
    except ValueError:  # too few distinct x, or past the library's limits: nothing to judge by
        return False
