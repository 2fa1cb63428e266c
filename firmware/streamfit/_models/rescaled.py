"""The fit of a line's sums, in other units than those that they were kept in."""

from .._exact.sums import Sums
from .basis import Basis
from .fit import Fit


def fit_of_sums(sums: Sums, scales: "tuple[int, int, int]" = (1, 1, 1)) -> Fit:
    """Return a line's fit, after its columns 1, x and y are multiplied exactly by the scales."""
    factors = [a * b for i, a in enumerate(scales) for b in scales[i:]]
    values = [value * factor for value, factor in zip(sums.values, factors)]
    return Fit(Basis(), Sums(*sums[:4], values), factors[0])
