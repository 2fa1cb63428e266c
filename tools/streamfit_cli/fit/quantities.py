"""Has moved to logs/."""

from ..logs.quantities import Quantity

__all__ = ["Quantity"]
