"""A monitor's status, worked out from its plain facts: on the board, or in double on a laptop."""

from math import log

from .._exact import FitError
from .._exact.sums import Sums
from ._honesty import judge
from ._trend import fit_per_second, total

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._fit import Fit

_HEAVY_CLIPPING = 0.05  # of the samples
_STUCK = 10  # samples in a row that were not learned
_STALE_MS = 5000  # past the period


class Status:
    def __init__(self, facts: "dict[str, Any]") -> None:
        self.facts = facts
        trend = tuple((ms, clipped, Sums(*sums)) for ms, clipped, sums in facts["trend"])
        self.trend = trend
        self.n, self.skipped = total(trend)[:2]
        self.clipped = trend[-1][1] - trend[0][1]
        self.fit: Fit | None = None
        self.slope_interval = None
        self.warnings: list[tuple[str, str]] = []  # each a fixed name, and an explanation
        try:
            fit = fit_per_second(trend)
            half, curved = judge(trend)
            slope = fit.slope
            self.fit = fit
        except FitError as error:
            self._why_no_fit = str(error).replace("x has no spread: it is constant", "no time yet")
        else:
            if half is not None:
                self.slope_interval = slope - half, slope + half
            if curved:
                self._warn("curved", "this slope is not the present one; set a shorter window_s")
        seen = self.n + self.skipped + self.clipped
        stuck = facts["unlearned"] if facts["unlearned_run"] >= _STUCK else None
        if self.clipped > _HEAVY_CLIPPING * seen or stuck == "clipped":
            self._warn("clipped", "readings sit on the ADC's rail; check the wiring and divider")
        if self.skipped > max(self.n, _STUCK) or stuck == "unsteady":
            self._warn("unsteady", "samples are too noisy to learn; check the wiring or `noise`")
        if stuck == "failing":
            self._warn("failing", "the sensor gives only errors, so the trend is an old one")
        self.warnings += facts["warnings"]

    def _warn(self, name: str, explanation: str) -> None:
        self.warnings.append((name, explanation))

    def lines(self) -> "list[str]":
        facts = self.facts
        heading = [facts["label"], "running" if facts["running"] else "stopped"]
        heading.append("every " + duration(facts["period_ms"] / 1000))
        if facts["window_s"]:
            heading.append("window " + duration(facts["window_s"]))
        counts = "%d sample%s over %s; %d clipped, %d skipped, %d missed" % (
            self.n,
            "" if self.n == 1 else "s",
            duration((self.trend[-1][0] - self.trend[0][0]) / 1000),
            self.clipped,
            self.skipped,
            facts["missed"],
        )
        if facts["errors"]:
            counts += ", %d failed" % facts["errors"]
        lines = ["  ".join(heading), counts]
        value = facts["value"]
        reading = facts["unlearned"]
        if value is not None:
            reading = ("%.*g %s" % (_digits(value, 4), value, facts["unit"])).rstrip()
        if reading and facts["age_ms"] > facts["period_ms"] + _STALE_MS:
            lines.append("last     %s, %s ago" % (reading, duration(facts["age_ms"] / 1000)))
        elif reading:
            lines.append("now      " + reading)
        lines.append("trend    " + self._rate())
        if facts["calibration"]:
            lines.append("scale    " + facts["calibration"])
        if facts["error"]:
            lines.append("error    " + facts["error"])
        return lines + ["warning  %s: %s" % tuple(warning) for warning in self.warnings]

    def _rate(self) -> str:
        if not self.fit:
            return "none: " + self._why_no_fit
        slope = self.fit.slope
        for seconds, per in ((1, "s"), (60, "min"), (3600, "h")):  # noqa: B007
            if abs(slope) * seconds >= 0.1:
                break
        digits, interval = _digits(slope * seconds, 3), ""
        if self.slope_interval:
            low, high = self.slope_interval
            if high - low > 0 and slope:  # enough digits to tell the ends apart
                digits = max(digits, min(int(log(abs(slope) / (high - low)) / log(10)) + 2, 7))
            interval = "  (95%%: %.*g to %.*g)" % (digits, low * seconds, digits, high * seconds)
        return "%.*g %s/%s%s" % (digits, slope * seconds, self.facts["unit"], per, interval)


def duration(seconds: float) -> str:
    if seconds < 1:
        return "%d ms" % round(seconds * 1000)
    for size, name, below in ((1, "s", 120), (60, "min", 120), (3600, "h", 72)):
        if seconds < size * below:
            return "%.3g %s" % (seconds / size, name)
    return "%.4g days" % (seconds / 86400)


def _digits(value: float, least: int) -> int:
    """Return how many digits keep %g from turning 1234 into 1.23e+03."""
    return max(least, len("%.0f" % abs(value))) if abs(value) < 1e9 else least
