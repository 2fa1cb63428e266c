"""What an alarm watches for, and the evidence that a monitor has for it.

That evidence is the trend, and what the sensor tells with no help from that: whether readings count
at all, whether they can reach a limit, what a rail proves, and what a few quick readings show.
"""

from collections import namedtuple

from .._exact.numbers import real, shown, whole
from .._trend.ladder import LARGEST
from .._trend.trend import ERROR_VALUE, MOVED
from . import _board
from ._words import duration, rate_unit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._sampler import Sampler

MOST_ALARMS = 8
_KINDS = ("below", "above", "slope_below", "slope_above")
_KEYS = _KINDS + ("within_s", "for_s", "pin", "callback", "name")
# The level is `value`, or with a `side` of 1 or -1 it is at least or at most that.
Reading = namedtuple("Reading", ("value", "side"))

_UNCALIBRATED = "not calibrated"
FUNCTION_GAP_MS = 1000  # between quick readings: a driver may need a rest, or time to convert
_ADC_GAP_MS = 4  # so that they span a cycle of mains hum
_QUICK_READINGS = 5
_RAIL_SAMPLES = 8
_REACH_STEPS = 16


class Rule:
    """The arguments of monitor.alarm(). `sign` * (a value - `limit`) is above 0 once it is past."""

    def __init__(self, given: "dict[str, Any]") -> None:
        for key, value in given.items():
            if key not in _KEYS:
                raise ValueError("an alarm has no %s: it has %s" % (shown(key), ", ".join(_KEYS)))
            if isinstance(value, bool):
                raise TypeError("an alarm's %s cannot be %s" % (key, value))
        kinds = [kind for kind in _KINDS if given.get(kind) is not None]
        if len(kinds) != 1:
            raise ValueError("an alarm needs exactly one of " + ", ".join(_KINDS))
        kind = kinds[0]
        self.kind, self.limit = kind, real(given[kind], kind)
        if abs(self.limit) > LARGEST:
            raise ValueError("%s must be within 1e15 of 0" % kind)
        self.sign = -1 if "below" in kind else 1
        self.on_rate = "slope" in kind
        self.within_s, self.for_s = _seconds(given, "within_s"), _seconds(given, "for_s")
        if self.within_s and self.on_rate:
            raise ValueError("within_s goes with below or above, not " + kind)
        self.text = "%s %.7g" % (kind, self.limit)
        if self.on_rate:
            seconds, unit = rate_unit(self.limit)
            self.text = "%s %.5g/%s" % (kind.replace("_", " "), self.limit * seconds, unit)
        for word, span in ("within", self.within_s), ("for", self.for_s):
            if span:
                self.text += " %s %s" % (word, duration(span))
        pin, callback, name = given.get("pin"), given.get("callback"), given.get("name")
        self.pin = pin if pin in (None, "LED") else whole(pin, "an alarm's pin", 0, 63)
        if not (callback is None or callable(callback)):
            raise TypeError("callback must be a function, not " + shown(callback))
        if not (name is None or isinstance(name, str) and 0 < len(name) <= 24):
            raise ValueError("an alarm's name must be 1 to 24 characters, not " + shown(name))
        self.callback, self.name = callback, name


def _seconds(given: "dict[str, Any]", key: str) -> float:
    seconds = 0 if given.get(key) is None else real(given[key], key)
    if not 0 <= seconds <= 1e9:
        raise ValueError("%s must be from 0 to 1e9, not %s" % (key, shown(seconds)))
    return seconds


class Evidence:
    def __init__(self, sampler: "Sampler") -> None:
        self._sampler = sampler
        self.rail_run = 0  # samples in a row on the top rail, or minus those on the bottom one
        self._reach: Any = None, None  # a scale, and its lowest and highest value

    def blind(self) -> "str | None":
        """Return why the latest sample is no evidence, or None."""
        sampler, doubt = self._sampler, self.unit_doubt()
        trend, why = sampler.trend, sampler.unlearned
        if doubt == _UNCALIBRATED:
            return doubt
        if sampler.sensor.dead:
            return "clipped"
        if why != ERROR_VALUE and (why or sampler.value is None):
            return why or "no sample yet"
        if doubt or trend.fault():
            return doubt or trend.fault()
        if sampler.is_stale():
            return "stale"
        return "not sure yet" if trend.since_outage < MOVED else None

    def unit_doubt(self) -> "str | None":
        """Return why the readings are not in a limit's unit, or None."""
        sampler = self._sampler
        for name, _ in sampler.scale.warnings(None):
            return name
        unit = sampler.settings["unit"]
        in_volts = sampler.scale.unit == sampler.sensor.unit
        if unit and in_volts and unit.lower() not in ("v", "volt", "volts"):
            return _UNCALIBRATED
        return None

    def is_uncalibrated(self) -> bool:
        return self.unit_doubt() == _UNCALIBRATED

    def bound(self) -> "Reading | None":
        """Count the latest sample. Return its bound, once enough in a row were on that rail.

        A value that the sensor is stuck on is one too, as it cannot be told from a real level.
        """
        sensor = self._sampler.sensor
        if not (sensor.railed or sensor.dead):
            self.rail_run, stuck = 0, self._sampler.trend.stuck_at
            return None if stuck is None or self.unit_doubt() else Reading(stuck, 0)
        side = sensor.bound()[1]
        run = min(max(self.rail_run * side, 0) + 1, _RAIL_SAMPLES)
        self.rail_run = run * side
        return self._bound() if run == _RAIL_SAMPLES and not self.unit_doubt() else None

    def surely_past(self, rules: "list[Rule]") -> "list[Rule]":
        """Return the level rules that a few readings are past. The trend sees none of them."""
        is_pin = self._sampler.settings["pin"] is not None
        readings: list[Reading | None] = []
        while rules and len(readings) < _QUICK_READINGS:
            _board.sleep_ms(_ADC_GAP_MS if is_pin else FUNCTION_GAP_MS)
            readings.append(self._read())
            # One reading may be a spike, or fail.
            rules = [r for r in rules if sum([proven_past(r, each) <= 0 for each in readings]) < 2]
        found = []
        for rule in rules:
            _, low, _, high, _ = sorted([proven_past(rule, each) for each in readings])
            if low > high - low:  # further past than the readings are apart
                found.append(rule)
        return found

    def out_of_reach(self, rule: Rule) -> "str | None":
        """Return a warning if the ADC cannot measure the rule's limit."""
        sampler = self._sampler
        scale = sampler.scale
        if rule.on_rate or sampler.settings["pin"] is None or self.unit_doubt():
            return None
        if self._reach[0] is not scale:
            self._reach = scale, _extremes(scale, *scale.inputs(*sampler.sensor.span))
        ends = self._reach[1]
        if not ends or ends[0] < rule.limit < ends[1]:
            return None
        span = ("%.4g to %.4g %s" % (ends[0], ends[1], scale.unit)).rstrip()
        return "%s is outside the %s that the input measures; %s" % (
            rule.text,
            span,
            "check the limit, `divider` and the calibration",
        )

    def _read(self) -> "Reading | None":
        sensor, scale = self._sampler.sensor, self._sampler.scale
        try:
            raw = sensor.sample()
            if sensor.railed or sensor.dead:
                return self._bound()
            value, valid = scale.value(scale.input(raw)), self._sampler.settings["valid"]
            return None if valid and not valid[0] <= value <= valid[1] else Reading(value, 0)
        except Exception:  # the samples to come will count and name it
            return None

    def _bound(self) -> "Reading | None":
        try:
            return Reading(*self._sampler.scale.bound(*self._sampler.sensor.bound()))
        except (ValueError, ArithmeticError):  # the calibration has no value there
            return None


def proven_past(rule: Rule, reading: "Reading | None") -> float:
    """Return how far past the limit a reading proves the level to be. 0 or less proves nothing."""
    if not reading or rule.on_rate or reading.side == -rule.sign:
        return 0
    return rule.sign * (reading.value - rule.limit)


def _extremes(scale: "Any", low: float, high: float) -> "tuple[float, float] | None":
    try:  # a curve may turn between its ends
        step = (high - low) / _REACH_STEPS
        values = [scale.value(low + i * step) for i in range(_REACH_STEPS + 1)]
    except (ValueError, ArithmeticError):  # it runs off to infinity
        return None
    return min(values), max(values)
