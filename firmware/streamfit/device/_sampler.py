"""The way of one sample: from the sensor, through the calibration, to the trend and the alarms."""

from .._exact import MICROPYTHON
from .._exact.fast import slow_path
from .._exact.sums import Weights
from .._trend.estimate import Estimate, Known, known_of
from .._trend.forecast import Forecaster
from .._trend.trend import ERROR_VALUE, Trend
from . import _board
from ._loading import keep_a_gap
from ._timers import Clock, Ticker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any

    from ._history import History
    from ._sensor import Sensor

FACTS_FORMAT = 4
_SETTINGS = "name", "period_ms", "window_s", "robust", "since_change", "shape", "log_s"  # in facts
_HUNG_MS = 1000  # past two periods
_MOST_RUN = 1000
STUCK = 10  # samples in a row that were not learned


class Sampler:
    """A sample moves the clock first, and is then learned in one step. So the timer, Ctrl-C or a
    MemoryError may cost a sample, but none of them can show half of one.
    """

    scale: "Any"
    trend: Trend
    clock: Clock

    def __init__(self, sensor: "Sensor", settings: "dict[str, Any]") -> None:
        self.sensor, self.settings = sensor, settings
        self.ticker = Ticker(settings["period_ms"], self.step)
        self.alarms: Any = None  # _alarms.Alarms, which reads this sampler
        self.history: History | None = None
        self.refused: list[tuple[str, str]] = []  # a warning for each rule that boot() left out
        self.stepped = False  # the program takes the samples
        self.busy = False
        self.errors = 0
        self.last_error: Exception | None = None
        self._resume: Any = None  # the send() of _samples(), while that lives
        self._untried = settings["pin"] is None  # a function that may never return

    def new_trend(self) -> Trend:
        settings = self.settings
        return Trend(
            Weights(settings["near_zero"], settings["near_one"]),
            settings["window_s"] and round(settings["window_s"] * 1000),
            settings["robust"],
            settings["since_change"],
            settings["shape"] == "settling",
            self._new_forecaster,
        )

    def restart(self, scale: "Any") -> None:
        """Start the trend and the counts again, with this scale."""
        self.alone(self.follow, scale, self.new_trend())
        self.ticker.missed = self.errors = 0
        self.last_error = None

    def follow(self, scale: "Any", trend: Trend) -> None:
        """Go on with this scale, and a trend that is new or restored."""
        self.early: Any = None  # the tick of a sample that start() took, and its value or error
        self.input: float | None = None  # the latest that the calibration was given
        self.value: float | None = None
        self.unlearned: str | None = None  # why the latest sample was not learned
        self.unlearned_run = 0
        self.dead_run = 10  # rises with a sample in the ADC's dead zone, and falls with another
        self.clock, self.scale, self.trend = Clock(trend.end, _board.ticks_ms()), scale, trend
        if self.history:
            self.history.follow(trend, bool(trend.buckets.openings))
        if self.alarms:
            self.alarms.restart()

    def start(self, owner: object) -> None:
        now = _board.ticks_ms()
        if not self.trend.buckets.openings:
            self.clock = Clock(0, now)
        if self._untried:
            # A function that hangs in a timer's callback also stops USB, and so Ctrl-C. Here it
            # stops only the program. So the first sample is taken now, and learned at the tick.
            try:
                self.early = now, self.alone(self.sensor.sample)
            except Exception as error:
                self.early = now, error
            except KeyboardInterrupt:
                self._give_up()
                raise
        self.first_look(0, timed=True)
        self.ticker.start(owner)
        self._untried = self.stepped = False

    def first_look(self, dt_ms: int, timed: bool) -> None:
        """Give new alarms a quick verdict."""
        if self.alarms and self.alarms.wants_look:
            pace_ms = max(dt_ms, self.settings["period_ms"])
            self.alone(self.alarms.first_look, pace_ms, timed)

    def step(self, dt_ms: "int | None" = None) -> bool:
        """Take a sample, unless one is in hand already."""
        if self.busy:
            return False
        try:
            self.busy = True
            (self._resume or self._new_samples())(dt_ms)
            self.busy = False
        except BaseException:
            self.busy, self._resume = False, None  # an exception ends a generator
            raise
        return True

    def alone(self, action: "Callable[..., Any]", *arguments: "Any") -> "Any":
        """Run an action with the timer held off."""
        was_busy = self.busy
        try:
            self.busy = True
            return action(*arguments)
        finally:
            self.busy = was_busy

    def unclipped(self) -> "float | None":
        raw = self.alone(self.sensor.sample)
        return None if self.sensor.railed else raw

    def is_stale(self) -> bool:
        return bool(self.trend.buckets.openings) and self.clock.is_stale(self.settings["period_ms"])

    def estimate(self) -> Estimate:
        return estimate_of(self.known(), self.settings["shape"])

    def known(self) -> Known:
        value, x, share = self.scale.value, self.input, self.sensor.coarseness()
        try:  # to put one count of the ADC in the user's unit
            quantum = abs(value(x * (1 + share)) - value(x)) if x and share else 0
        except ValueError:
            quantum = 0
        stuck = self.unlearned_run >= STUCK  # the trend is of what the sensor last told
        return known_of(self.trend, quantum, self.unlearned if stuck else None)

    def facts(self, running: bool) -> "dict[str, Any]":
        """Return the state as literals. A Status reads them here, or their repr() on a laptop."""
        known, scale, error = self.known(), self.scale, self.last_error
        facts = {key: self.settings[key] for key in _SETTINGS}
        label, history = self.sensor.label, self.history
        facts.update(
            format=FACTS_FORMAT,
            label="%s: %s" % (facts["name"], label) if facts["name"] else label,
            running=running,
            stepped=self.stepped and not running,
            lost_rows=history.lost if history else 0,
            unmarked_rows=history.unmarked if history else 0,
            known=tuple(known),
            age_ms=max(self.clock.now() - known.marks[-1][0], 0),
            value=self.value,
            unlearned=self.unlearned,
            unlearned_run=self.unlearned_run,
            stale=self.is_stale(),
            dead=self.dead_run > 10,
            missed=self.ticker.missed,
            errors=self.errors,
            error=error and "%s: %s" % (type(error).__name__, error),
            unit=scale.unit,
            calibration=scale.summary,
            model=scale.model,
            alarms=self.alarms.facts() if self.alarms else [],
            slow_path=slow_path if MICROPYTHON else None,
            warnings=scale.warnings(self.input) + self.refused,
        )
        for part in self.alarms, history:
            if part:
                facts["warnings"] += part.warnings()
        return facts

    def _new_forecaster(self) -> Forecaster:
        if not self.settings["battery"]:
            return Forecaster()
        from .._trend.battery import BatteryForecaster

        return BatteryForecaster(self.settings["battery"], self.settings["cells"])

    def _new_samples(self) -> "Any":
        samples = self._samples()
        next(samples)
        self._resume = samples.send
        return self._resume

    def _samples(self) -> "Generator[None, int | None, None]":
        """Take a sample for each dt_ms that is sent.

        MicroPython puts a large function's variables on the heap at each call, and finding room
        there can take longer than a sample. A generator finds it once. What it calls is cut small.
        """
        sensor, near_zero = self.sensor, self.settings["near_zero"]
        take, valid = sensor.sample, self.settings["valid"]
        note = self.history.note if self.history and self.settings["robust"] else None
        try:
            while True:
                dt_ms = yield
                if self.early:
                    (tick, value), self.early = self.early, None
                else:
                    tick, value = _board.ticks_ms(), None
                before, trend = self.clock, self.trend
                clock = before.at(tick) if dt_ms is None else before.after(dt_ms, tick)
                if clock is not before:
                    self.clock = clock
                if clock.origin is not trend.origin:
                    keep_a_gap()  # hours have passed, so the heap may have filled
                    trend.move_origin(clock.origin)
                try:
                    if value is None:
                        value = take()
                    elif isinstance(value, Exception):
                        raise value
                    if sensor.railed:
                        trend.add_clipped(clock.time)
                        self._not_learned(None, "clipped", 1)
                    else:
                        scale, weight = self.scale, sensor.weight
                        self.input = value = scale.input(value) if scale.summary else value
                        value = scale.value(value)
                        if valid and not valid[0] <= value <= valid[1]:
                            raise ValueError("%g is outside `valid`" % value)
                        errors = trend.add(clock.time, value, weight)
                        if errors:
                            self._name_error_value(errors)
                        if trend.error_run:
                            self._not_learned(None, ERROR_VALUE, 1)
                        elif weight != 1 and weight <= near_zero:  # the first test is quicker
                            self._not_learned(value, "unsteady", 1)
                        else:
                            self.value = value
                            if note:
                                note(clock.origin + clock.time, value)
                            if self.unlearned:
                                self.unlearned_run, self.unlearned = 0, None
                except Exception as error:
                    self._fail(error, 1)
                    trend.add(clock.time, None)  # time still passes
                if sensor.dead or self.dead_run:
                    self.dead_run = min(self.dead_run + (1 if sensor.dead else -1), 20)
                if self.alarms:
                    self.alarms.check(clock.step)
        except Exception as error:  # the clock's, or no memory
            self._fail(error, 1)
            raise
        except KeyboardInterrupt:
            clock = self.clock
            if clock.now() - clock.origin - clock.time > _HUNG_MS + 2 * self.settings["period_ms"]:
                self._give_up()
            raise

    def _not_learned(self, value: "float | None", why: str, count: int) -> None:
        self.value, self.unlearned = value, why
        self.unlearned_run = min(self.unlearned_run + count, _MOST_RUN)

    def _name_error_value(self, count: int) -> None:
        self.errors += count
        values = " and ".join(["%g" % value for value in self.trend.latest.errors])
        self.last_error = ValueError("the sensor gives %s as an error value" % values)

    def _fail(self, error: Exception, count: int) -> None:
        self.errors += 1
        self.last_error = error
        self._not_learned(None, "failing", count)

    def _give_up(self) -> None:
        self.ticker.stop()
        self._untried = True
        self._fail(OSError("the sensor function did not return: mend it, then start()"), _MOST_RUN)


def estimate_of(known: Known, shape: str) -> Estimate:
    if known.battery:
        from .._trend.battery import BatteryEstimate

        return BatteryEstimate(known)
    if shape == "line":
        return Estimate(known)
    from .._trend.settling_estimate import SettlingEstimate

    return SettlingEstimate(known)
