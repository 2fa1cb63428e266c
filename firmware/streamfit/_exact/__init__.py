"""Integer sums, their solution and the one rounding. Nothing here knows a model."""

import sys

MICROPYTHON = sys.implementation.name == "micropython"


class FitError(ValueError):
    """The samples do not define what was asked for. The message says why."""
