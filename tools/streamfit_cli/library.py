"""The library's private mathematics, as far as the command needs it.

No other file of the command imports it, so a move inside the library changes this file alone.
"""

from streamfit._fit import Fit
from streamfit._model import Model
from streamfit._models.equation import centred
from streamfit._models.fit import parts_of
from streamfit._names import model_named
from streamfit._student import quantile
from streamfit._trend.settling_fit import TOO_FAST, TOO_STRAIGHT, Projections, SettlingFit

__all__ = [
    "TOO_FAST",
    "TOO_STRAIGHT",
    "Projections",
    "SettlingFit",
    "Fit",
    "Model",
    "centred",
    "model_named",
    "parts_of",
    "quantile",
]
