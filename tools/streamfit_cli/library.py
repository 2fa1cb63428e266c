"""The library's private mathematics, as far as the command needs it.

No other file of the command imports it, so a move inside the library changes this file alone.
"""

from streamfit._exact.student import quantile
from streamfit._exact.sums import Sums, empty, limit_bits, merged
from streamfit._models.basis import Basis
from streamfit._models.equation import centred, equation_of
from streamfit._models.fit import Fit
from streamfit._models.kinds import check_name, model_named, names_in_words
from streamfit._models.model import Model
from streamfit._models.parts import absorb, basis_of, parts_of, sums_of
from streamfit._models.polynomial import MOST_BOARD_DEGREE
from streamfit._models.table import MOST_BOARD_POINTS
from streamfit._models.transformed import DomainError
from streamfit._trend.buckets import Mark
from streamfit._trend.changes import find_change
from streamfit._trend.settling_fit import TOO_FAST, TOO_STRAIGHT, Projections, SettlingFit

__all__ = [
    "MOST_BOARD_DEGREE",
    "MOST_BOARD_POINTS",
    "TOO_FAST",
    "TOO_STRAIGHT",
    "Basis",
    "DomainError",
    "Fit",
    "Mark",
    "Model",
    "Projections",
    "SettlingFit",
    "Sums",
    "absorb",
    "basis_of",
    "centred",
    "check_name",
    "empty",
    "equation_of",
    "find_change",
    "limit_bits",
    "merged",
    "model_named",
    "names_in_words",
    "parts_of",
    "quantile",
    "sums_of",
]
