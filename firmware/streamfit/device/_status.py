"""A monitor's status, worked out from its plain facts: on the board, or in double on a laptop."""

from math import log

from .._exact import FitError
from .._trend.estimate import Known
from .._trend.trend import ERROR_VALUE
from ._sampler import STUCK, estimate_of
from ._words import duration, rate_unit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._trend.estimate import Crossing
    from .._trend.path import Band

_HEAVY_CLIPPING = 0.05  # of the samples
_STILL_MS = 15_000  # any sensor may stay on one count for less than this
_LATE_MS = 5000  # past the period
_HORIZONS = 2_592_000, 604_800, 86_400, 21_600, 3600, 600, 60, 10  # seconds
_EXPLANATIONS = {
    "changed": "this slope spans a step or a turn; the trend starts again there once it is sure",
    "other shape": "the readings do not follow one settling curve",
    "curved": "this slope is not the present one; set a shorter window_s",
    "wraps": "the readings wrap round, as a counter or an angle does; unwrap them in a function",
    "wrong battery": "these volts cannot be that battery's; check `cells` and `divider`",
    "pulses": "many spikes are left out; if they are the signal, set robust to false",
    "clipped": "readings sit on the ADC's rail; check the wiring and divider",
    "unsteady": "samples are too noisy to learn; check the wiring or `noise`",
    "failing": "the sensor gives only errors, so the trend is an old one",
    "unchanging": "the sensor is stuck, or too coarse to show this change",
    "stale": "the last sample is long past; start() or step() takes more",
}


class Status:
    """`horizon_s` is how far ahead it gives a forecast: a round time, up to a third of the run."""

    def __init__(self, facts: "dict[str, Any]") -> None:
        self.facts, self._age_s = facts, facts["age_ms"] / 1000
        self._settles = facts["shape"] == "settling"
        estimate: Any = estimate_of(Known(*facts["known"]), facts["shape"])
        self.estimate, self.n, self.skipped = estimate, estimate.n, estimate.line.sums.skipped
        self.clipped, self.spikes = estimate.clipped, estimate.spikes
        self.since_change = estimate.since_change
        self.start_s, self.end_s = estimate.start / 1000, estimate.end / 1000
        self.horizon_s = ([s for s in _HORIZONS if 3 * s <= estimate.run_s] + [1])[0]
        self.slope: Any = None
        self.slope_interval: tuple[float, float] | None = None
        try:
            self.slope, half = estimate.slope(), estimate.slope_half()
            if half is not None:
                self.slope_interval = self.slope - half, self.slope + half
        except FitError as error:
            self._why_no_fit = str(error).replace("x has no spread: it is constant", "no time yet")
        # Each is a fixed name, and an explanation.
        self.warnings = [(name, _EXPLANATIONS[name]) for name, holds in self._doubts() if holds]
        self.warnings += facts["warnings"]

    def forecast(self, seconds: float) -> "Band | None":
        return self.estimate.forecast(self._age_s + seconds)

    def when(self, y: float) -> "float | None":
        try:
            return self.estimate.when(y, self._age_s)
        except FitError:
            return None

    def when_interval(self, y: float) -> "Crossing":
        return self.estimate.when_interval(y, self._age_s)

    def predict(self, seconds: float) -> float:
        """Return the trend's own height at a time of the run."""
        return self.estimate.level(round(1000 * seconds) - self.estimate.end)

    def document(self) -> "dict[str, Any]":
        facts, band = self.facts, self.forecast(self.horizon_s)
        document = {
            "n": self.n,
            "value": facts["value"],
            "unit": facts["unit"],
            "slope": self.slope,
            "slope_interval": self.slope_interval and list(self.slope_interval),
            "clipped": self.clipped,
            "skipped": self.skipped,
            "missed": facts["missed"],
            "warnings": [name for name, _ in self.warnings],
            "spikes": self.spikes,
            "span_s": (self.estimate.end - self.estimate.start) / 1000,
            "since_change": self.since_change,
            "age_s": facts["age_ms"] / 1000,
            "alarms": facts["alarms"],
            "forecast": band
            and dict(zip(("seconds", "value", "low", "high"), (self.horizon_s,) + band)),
            "charge": None if facts["value"] is None else self.estimate.charge,
            "daily_swing": self.estimate.daily_swing,
            "lost_rows": facts["lost_rows"],
        }
        for key in "errors", "error", "running", "name", "slow_path":
            document[key] = facts[key]
        if self._settles:
            curve = self._curve()[0]
            document.update(final=curve and curve.final, tau=curve and curve.tau)
        return document

    def lines(self) -> "list[str]":
        facts = self.facts
        heading = [facts["label"], "driven by step()"]
        if not facts["stepped"]:
            period = "every " + duration(facts["period_ms"] / 1000)
            heading[1:] = "running" if facts["running"] else "stopped", period
        if facts["window_s"]:
            heading.append("window " + duration(facts["window_s"]))
        counts = "%d sample%s over %s%s; %d clipped, %d skipped, %s%d missed" % (
            self.n,
            "" if self.n == 1 else "s",
            duration((self.estimate.end - self.estimate.start) / 1000),
            ", since a change" if self.since_change else "",
            self.clipped,
            self.skipped,
            "%d spike%s, " % (self.spikes, "s" * (self.spikes != 1)) if facts["robust"] else "",
            facts["missed"],
        )
        if facts["errors"]:
            counts += ", %d failed" % facts["errors"]
        rows = [self._reading(), ("trend", self._rate()), self._ahead()]
        if self._settles:
            rows.append(("settles", self._curve()[1]))
        for alarm in facts["alarms"]:
            state = "on" if alarm["active"] else "off"
            if alarm["cannot_tell"]:
                state = "cannot tell (%s), stays %s" % (alarm["cannot_tell"], state)
            name = "" if alarm["name"] == alarm["rule"] else alarm["name"] + ", "
            rows.append(("alarm", "%s%s: %s" % (name, alarm["rule"], state)))
        rows += [("scale", facts["calibration"]), ("error", facts["error"])]
        if facts["slow_path"]:
            rows.append(("speed", "the slow path is in use: " + facts["slow_path"]))
        rows += [("warning", "%s: %s" % tuple(warning)) for warning in self.warnings]
        return ["  ".join(heading), counts] + ["%-8s %s" % row for row in rows if row[1]]

    def _doubts(self) -> "list[tuple[str, Any]]":
        """Return each warning's name, and whether it holds."""
        facts, estimate = self.facts, self.estimate
        stuck = facts["unlearned"] if facts["unlearned_run"] >= STUCK else None
        seen, span_ms = self.n + self.skipped + self.clipped, estimate.end - estimate.start
        still = estimate.line.unmoved and self.n > 5 and span_ms >= _STILL_MS
        curved = estimate.is_curved() and not estimate.fault
        other_shape = curved and self._settles and self._curve()[0]
        return [
            ("changed", estimate.is_changed() and not estimate.fault),
            ("other shape", other_shape),
            ("curved", curved and not other_shape),
            ("wraps", estimate.fault == "wraps"),
            ("wrong battery", estimate.wrong_battery),
            ("pulses", estimate.near_pulses),
            (
                "clipped",
                self.clipped > _HEAVY_CLIPPING * seen or stuck == "clipped" or facts["dead"],
            ),
            ("unsteady", self.skipped > max(self.n, STUCK) or stuck == "unsteady"),
            ("failing", stuck == "failing" or estimate.fault == ERROR_VALUE),
            ("unchanging", still or estimate.fault == "unchanging"),
            ("stale", facts["stale"]),
        ]

    def _ahead(self) -> "tuple[str, str | None]":
        label, band = "in " + duration(self.horizon_s), self.forecast(self.horizon_s)
        return label, band and _with_interval(band[0], band[1:], " " + self.facts["unit"], "")

    def _curve(self) -> "tuple[Any, str]":
        """Return the settling curve if there is one, and what to say of it."""
        try:
            curve = self.estimate.curve()
        except FitError as error:
            return None, str(error)
        final = _with_interval(curve.final, curve.final_interval(), " " + self.facts["unit"])
        return curve, "at %s, with a time constant of %s" % (final, duration(curve.tau))

    def _reading(self) -> "tuple[str, str | None]":
        facts = self.facts
        value, reading = facts["value"], facts["unlearned"]
        if value is not None:
            reading = ("%.*g %s" % (_digits(value, 4), value, facts["unit"])).rstrip()
        swing, charge = self.estimate.daily_swing, self.estimate.charge
        if value is not None and charge is not None:
            reading += ", %.0f%% charged" % charge
        if value is not None and swing:
            reading += (
                "; swings %.*g %s" % (_digits(swing, 2), swing, facts["unit"])
            ).rstrip() + " a day"
        if reading and facts["age_ms"] > facts["period_ms"] + _LATE_MS:
            return "last", "%s, %s ago" % (reading, duration(facts["age_ms"] / 1000))
        return "now", reading

    def _rate(self) -> str:
        if self.slope is None:
            return "none: " + self._why_no_fit
        seconds, per = rate_unit(self.slope)
        ends = self.slope_interval and [end * seconds for end in self.slope_interval]
        return _with_interval(self.slope * seconds, ends, " %s/%s" % (self.facts["unit"], per))


def _with_interval(value: float, ends: "Any", unit: str, kind: str = "95%: ") -> str:
    digits, interval = _digits(value, 3), ""
    if ends:
        low, high = ends
        if high > low and value:  # enough digits to tell the ends apart
            digits = max(digits, min(int(log(abs(value) / (high - low)) / log(10)) + 2, 7))
        interval = "  (%s%.*g to %.*g)" % (kind, digits, low, digits, high)
    return "%.*g%s%s" % (digits, value, unit.rstrip(), interval)


def _digits(value: float, least: int) -> int:
    """Return how many digits keep %g from turning 1234 into 1.23e+03."""
    return max(least, len("%.0f" % abs(value))) if abs(value) < 1e9 else least
