"""One description of a plot, drawn with characters or as an image."""

from rich.text import Text

from .characters import text
from .description import Plot, Points
from .picture import IMAGE_FORMATS, image

__all__ = ["IMAGE_FORMATS", "Plot", "image", "terminal_plot", "text"]


def terminal_plot(
    points: Points, curve: Points, *, x_label: str, y_label: str, height: int
) -> Text:
    return text(Plot(points, curve=curve, x_label=x_label, y_label=y_label), height)
