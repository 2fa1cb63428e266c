"""What `streamfit watch` shows of a status: a plot with text, one line, or JSON."""

from typing import Any

from rich.text import Text

from streamfit import FitError
from streamfit._exact.dyadic import ratio
from streamfit._exact.sums import merged
from streamfit.device._status import Status, duration
from streamfit.device._trend import seconds_until

from .. import terminal
from ..plot import terminal_plot

_MOST_READINGS = 400


class View:
    def __init__(self, target: float | None) -> None:
        self._target = target
        self._readings: list[tuple[float, float]] = []

    def screen(self, status: Status) -> Text:
        lines = status.lines() + self._when_lines(status)
        text = Text("\n".join(map(terminal.printable, lines)))
        points = self._points(status)
        if not points:
            return text
        ends = [status.trend[0][0] / 1000, status.trend[-1][0] / 1000]
        curve = [(seconds, status.fit.predict(seconds)) for seconds in ends] if status.fit else []
        height = min(max(terminal.out.height - len(lines) - 2, 8), 18)
        unit = status.facts["unit"] or "reading"
        plot = terminal_plot(points, curve, x_label="seconds", y_label=unit, height=height)
        return Text("\n").join([plot, text])

    def line(self, status: Status) -> str:
        """One line for a log, where a screen cannot be redrawn."""
        parts = [" ".join(line.split()) for line in status.lines()[1:] + self._when_lines(status)]
        return "; ".join(part for part in parts if not part.startswith("scale "))

    def document(self, status: Status) -> dict[str, Any]:
        document = {
            "n": status.n,
            "value": status.facts["value"],
            "unit": status.facts["unit"],
            "slope": status.fit.slope if status.fit else None,
            "slope_interval": status.slope_interval,
            "clipped": status.clipped,
            "skipped": status.skipped,
            "missed": status.facts["missed"],
            "warnings": [name for name, _ in status.warnings],
        }
        if self._target is not None:
            document["when"] = _when(status, self._target)
        return document

    def _when_lines(self, status: Status) -> list[str]:
        if self._target is None or not status.fit:
            return []
        seconds = _when(status, self._target)
        target = f"{self._target:g} {status.facts['unit']}".strip()
        if seconds is None:
            return [f"when     not heading for {target}"]
        return [f"when     {target} in {duration(seconds)}, if the trend holds"]

    def _points(self, status: Status) -> list[tuple[float, float]]:
        """The readings seen so far, after the means of the board's buckets from before them."""
        start, now = status.trend[0][0] / 1000, status.trend[-1][0] / 1000
        if self._readings and now < self._readings[-1][0]:
            self._readings = []  # the trend was reset
        readings = [reading for reading in self._readings if start <= reading[0] < now]
        if len(readings) > _MOST_READINGS:
            readings = readings[::2]
        if status.facts["value"] is not None:
            readings.append((now, status.facts["value"]))
        self._readings = readings
        history = []
        for opening, closing in zip(status.trend, status.trend[1:], strict=False):
            bucket = merged(closing[2], opening[2], -1)
            weight, time, level = bucket.values[:3]
            if weight:
                seconds = ratio(time, 1000 * weight, bucket.exponents[1])
                history.append((seconds, ratio(level, weight, bucket.exponents[2])))
        return [mean for mean in history if not readings or mean[0] < readings[0][0]] + readings


def _when(status: Status, target: float) -> float | None:
    try:
        return seconds_until(status.trend, target, status.facts["age_ms"])
    except FitError:
        return None
