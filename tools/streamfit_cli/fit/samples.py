"""Has moved to logs/."""

from ..logs.samples import Batch, Choice, Sample, Samples

__all__ = ["Batch", "Choice", "Sample", "Samples"]
