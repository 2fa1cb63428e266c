"""Integer sums, their solver and the one rounding. Nothing here knows a model."""

import sys

MICROPYTHON = sys.implementation.name == "micropython"


class FitError(ValueError):
    """The samples do not define what was asked for. The message says why."""


TYPE_CHECKING = False
if TYPE_CHECKING:

    class DomainError(ValueError):
        """A model cannot take this x or y: `name` is which, and `rule` what it must be."""

        name: str
        rule: str
        value: object

else:  # to a user it is the ValueError that the docs promise, by name too
    DomainError = type("ValueError", (ValueError,), {"__qualname__": "DomainError"})
