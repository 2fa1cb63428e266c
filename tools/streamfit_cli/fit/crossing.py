"""Where the curve reaches a given y."""

from dataclasses import dataclass

from ..errors import CommandError
from .analysis import Analysis


@dataclass(frozen=True)
class Crossing:
    y: float
    x: float
    interval: tuple[float, float] | None
    weight: float  # that the interval takes a new reading to have


def find_crossing(analysis: Analysis, y: float) -> Crossing:
    try:
        x = analysis.fit.inverse(y)
    except ValueError as error:
        raise CommandError(f"--when {y:g}: {error}") from None
    # Weights are relative, so a new reading is taken to be as good as its neighbour.
    weight = min(analysis.shown, key=lambda sample: abs(sample[0] - x))[2]
    try:
        interval = None if analysis.curved else analysis.fit.inverse_interval(y, 0.95, weight)
    except ValueError:  # the curve is level there, or an end is past a float's range
        interval = None
    return Crossing(y, x, interval, weight)
