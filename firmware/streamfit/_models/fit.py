from .._exact.sums import Sums
from .._fit import Fit as Fit
from .._model import Model


def fit_of_sums(sums: Sums, scales: "tuple[int, int, int]" = (1, 1, 1)) -> Fit:
    factors = [a * b for i, a in enumerate(scales) for b in scales[i:]]
    values = [value * factor for value, factor in zip(sums.values, factors)]
    return Model()._fit(Sums(*sums[:4], values), factors[0])
