"""Points and a curve, drawn with characters."""

import math
from collections.abc import Sequence

from rich.text import Text

from . import terminal

Points = Sequence[tuple[float, float]]

_ASCII_FRAME = str.maketrans("─│┌┐└┘├┤┬┴┼", "-|+++++++++")
_TICK_WIDTH = 10  # the least; equal widths line up two plots that share an x axis


def terminal_plot(
    points: Points, curve: Points, *, x_label: str, y_label: str, height: int
) -> Text:
    """Return `height` lines, as wide as the console, in characters that it can show."""
    import plotext

    points, curve = _finite(points), _finite(curve)
    unicode = terminal.out.encoding.startswith("utf")
    width = min(max(terminal.out.width, 40), 120)
    # Labels go round plotext, which would pass their escape codes on and drop a long one.
    lines = [Text(terminal.printable(y_label))]
    plotext.clear_figure()
    plotext.theme("clear")
    plotext.limit_size(False, False)
    plotext.plot_size(width, max(height - 2, 5))
    if points or curve:
        x_axis, y_axis = (_Axis(values) for values in zip(*points, *curve, strict=True))
        for draw, series, marker, color in (
            (plotext.plot, curve, "braille" if unicode else ".", "cyan"),
            (plotext.scatter, points, "•" if unicode else "o", "default"),
        ):
            if series:
                xs = [x_axis.place(x) for x, _ in series]
                draw(xs, [y_axis.place(y) for _, y in series], marker=marker, color=color)
        plotext.xlim(0, 1)
        plotext.ylim(0, 1)
        plotext.xticks(*x_axis.ticks(5 if width >= 70 else 3))
        places, labels = y_axis.ticks(5 if height >= 14 else 3)
        plotext.yticks(places, [label.rjust(_TICK_WIDTH) for label in labels])
    drawing = plotext.build()
    lines += Text.from_ansi(drawing if unicode else drawing.translate(_ASCII_FRAME)).split()
    lines.append(Text(terminal.printable(x_label).center(width)))
    for line in lines:
        line.truncate(width)
        line.rstrip()
    return Text("\n", no_wrap=True).join(lines)


class _Axis:
    """Maps values onto 0 to 1: plotext spells 1e-300 or a timestamp out in full."""

    def __init__(self, values: Sequence[float]) -> None:
        self._low, self._high = float(min(values)), float(max(values))
        if self._low == self._high:
            margin = abs(self._low) / 100 or 1
            self._low, self._high = self._low - margin, self._high + margin

    def place(self, value: float) -> float:
        return (value - self._low) / (self._high - self._low)

    def ticks(self, count: int) -> tuple[list[float], list[str]]:
        span = self._high - self._low
        places = [step / (count - 1) for step in range(count)]
        size = max(abs(self._low), abs(self._high))
        digits = 3 + max(0, round(math.log10(size / span)))
        if 1 <= size < 1e10:
            digits = max(digits, len(str(round(size))))
        values = [self._low + place * span for place in places]
        return places, [f"{value if abs(value) > span / 1e4 else 0:.{digits}g}" for value in values]


def _finite(points: Points) -> Points:
    """Leave out NaN, and values so large that their range would overflow."""
    return [(x, y) for x, y in points if abs(x) < 1e307 and abs(y) < 1e307]
