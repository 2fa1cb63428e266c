"""Quantiles of Student's t, with every term positive so that single precision is enough.

With g(t) = (1 + t^2/v)^(-(v+1)/2), the areas under g inside and beyond t are t g(t) times a
hypergeometric series and a continued fraction (DLMF 8.17.8 and 15.7.5). Their sum at any one t
scales both to probabilities, so no gamma function is needed.
"""

from math import exp, log

_CROSSOVER = 1.5  # the series converges quickly below this t, and the fraction above it


def quantile(level: float, freedom: int) -> float:
    """Return t such that P(|T| <= t) = level."""
    v = float(min(freedom, 1_000_000_000))
    t = _CROSSOVER
    inside, beyond = _inside(t, v), _beyond(t, v)
    log_whole = log(t * (inside + beyond)) + _log_g(t, v)
    central = level * (inside + beyond) <= inside
    goal = log_whole + log(level if central else 1 - level)
    for _ in range(100):  # Newton's method on ln(area) against ln t, whose gradient is 1 / factor
        factor = _inside(t, v) if central else _beyond(t, v)
        step = (goal - log(t) - log(factor) - _log_g(t, v)) * (factor if central else -factor)
        t *= exp(max(min(step, 1), -30))
        if abs(step) < 1e-5:  # the error left is about the square of the step
            break
    return t


def _log_g(t: float, v: float) -> float:
    z = t * t / v
    if z > 0.1:
        return -(v + 1) / 2 * log(1 + z)
    s = z / (2 + z)  # a board has no log1p: ln(1 + z) = 2 atanh(s)
    return -(v + 1) * sum(s**power / power for power in (9, 7, 5, 3, 1))


def _inside(t: float, v: float) -> float:
    z = t * t / (v + t * t)
    total = term = 1.0
    k = 0
    while term > 1e-13:
        term *= (v + 1 + k) / (3 + k) * z
        total += term
        k += 2
    return total


def _beyond(t: float, v: float) -> float:
    z = v / (t * t)
    fraction = 1.0
    for k in range(12 + int(160 / max(t * t, 1)), 0, -1):
        fraction = 1 + k * (v + (k - 1)) / (v + (2 * k - 2)) * z / (v + 2 * k) / fraction
    return (1 + z) / v / fraction
