"""A sensor, sampled in the background: sensor, calibration, trend, then alarms and history."""

from .._exact import MICROPYTHON
from .._exact.dyadic import real, shown, whole
from .._exact.fast import slow_path
from .._exact.weights import Weights
from .._trend.buckets import total
from .._trend.trend import Trend
from . import _board
from ._calibration import Calibration, Calibrator
from ._sensor import Sensor
from ._settings import checked
from ._timers import Clock, Ticker, running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._models.fit import Fit
    from .._trend.settling_fit import SettlingFit
    from .._trend.view import Crossing, View
    from ._alarms import Alarm, Alarms
    from ._settle import Settled
    from ._status import Status

_HUNG_MS = 1000


class Monitor:
    """Learns read() against time. `read` is an ADC pin's number, or a function of no arguments.

    A sample moves the clock first, and is then learned in one step. So the timer, Ctrl-C or a
    MemoryError may cost a sample, but none of them can show half of one.
    """

    def __init__(self, read: "int | Callable[[], float] | None" = None, **settings: "Any") -> None:
        if read is not None and settings.get("pin") is not None:
            raise ValueError("give either read or pin, not both")
        if callable(read) and type(read).__name__ != "Pin":  # calling a Pin gives 0 or 1
            settings = checked(settings)
            self._sensor = Sensor(read, settings)
        else:
            pin = settings["pin"] = settings.get("pin") if read is None else read
            if type(pin) not in (int, float):
                raise TypeError("pin must be a number, or read a function, not " + shown(pin))
            from ._adc import open_adc

            settings = checked(settings)
            self._sensor = open_adc(settings)
        self._settings = settings
        self._near_zero = settings["near_zero"]
        self._ticker = Ticker(settings["period_ms"], self._serve)
        self._busy = False
        self._untried = settings["pin"] is None  # the function may never return
        self._alarms: Alarms | None = None
        self._history = None
        if settings["log_s"]:
            from ._history import History

            self._history = History(settings["name"], settings["log_s"], self._described)
        self._calibrator = Calibrator(self._sensor, settings, self._unclipped, self._switch)
        self.calibration = Calibration(self._calibrator)
        self._switch(self._calibrator.scale)
        for rule in settings["alarms"] or ():
            self.alarm(**rule)

    def start(self) -> None:
        """Take a sample every period_ms, from a Timer."""
        if self.running:
            return
        if not self._trend.buckets.openings:
            self._clock = Clock(self._clock.origin, _board.ticks_ms())
        if self._untried:
            # A function that hangs in a timer's callback also stops USB, and so Ctrl-C. Here it
            # only stops the program, so the first sample is taken now and learned at the first tick.
            self._first = _board.ticks_ms(), self._alone(self._take)
        self._ticker.start(self)
        self._untried = False

    def stop(self) -> None:
        if self.running:
            self._ticker.stop(self)

    def reset(self) -> None:
        """Restart the trend and the counts. The calibration stays."""
        self._switch(self._scale)

    def step(self, dt_ms: "int | None" = None) -> "float | None":
        """Take one sample, `dt_ms` after the last or else by the clock. Return it, or None."""
        if dt_ms is not None:
            if real(dt_ms, "dt_ms") < 0:
                raise ValueError("time cannot run backwards: dt_ms is " + shown(dt_ms))
            dt_ms = whole(dt_ms, "dt_ms", 0, 1 << 50)
            if self.running:
                raise ValueError("the Timer keeps the time: call stop() before step(dt_ms)")
        if self._busy:
            self._ticker.missed += 1
            return None
        self._first = None
        return self._alone(self._step, dt_ms)

    def raw(self) -> float:
        """Return a new sample as the sensor gives it."""
        if self._settings["pin"] is None:  # a driver may not survive a tick in mid-transfer
            return self._alone(self._sensor.sample)
        return self._sensor.sample()

    def read(self) -> float:
        """Return a new sample, calibrated."""
        scale = self._scale
        self._input = x = scale.input(self.raw())
        return scale.value(x)

    def fit(self) -> "Fit":
        """Return the line of read() against the seconds since reset()."""
        from .._models.fit import fit_of_sums

        return fit_of_sums(total(self._trend.marks()), (1000, 1, 1000))

    def settling(self) -> "SettlingFit":
        """Return the curve that the readings settle along, or raise FitError: cannot tell yet."""
        from .._trend.buckets import parts
        from .._trend.settling import fit_settling

        marks = self._trend.marks()
        return fit_settling(parts(marks), marks[0].time, marks[-1].time, 1000)

    def when(self, y: float) -> "float | None":
        """Return the seconds from now until the trend reaches y, or None if it is heading away."""
        view = self._view()
        return view.seconds_until(y, max(self._clock.now() - view.end, 0))

    def when_interval(self, y: float) -> "Crossing":
        """Return the soonest and the latest of when(y), if this rate holds.

        The latest is None for "perhaps never", and both are 0 once the trend has crossed y. The
        result is None if the trend is heading away, or has no interval.
        """
        return self._status().when_interval(y)

    def status(self) -> "dict[str, Any]":
        """Return what the monitor knows, ready for json.dumps()."""
        return self._status().document()

    def calibrate(self, reference: float, *, timeout_s: float = 30) -> "Settled":
        """Wait for the reading to settle, then save it as a point that should read `reference`."""
        return self._calibrator.editor().point(reference, timeout_s)

    def tare(self, *, timeout_s: float = 30) -> "Settled":
        """Wait for the reading to settle, then move the offset so that it reads 0."""
        return self._calibrator.editor().tare(timeout_s)

    def alarm(self, **rule: "Any") -> "Alarm":
        """Watch for one of below, above, slope_below and slope_above. See docs/alarms.md."""
        return self._alone(self._alarm_set().add, rule)

    def poll(self) -> None:
        """From a program's own loop: write the history, and answer `streamfit watch`."""
        from ._link import poll

        poll(self, list(running))

    def serve(self) -> None:
        """Call poll() for ever. Ctrl-C gives the REPL."""
        from ._link import serve

        serve(self, running)  # type: ignore[arg-type]

    def save(self) -> None:
        """Write the trend and the alarms' state to flash, for restore() after a deep sleep."""
        from .._trend.records import trend_record
        from ._storage import save_trend

        def fields() -> "list[Any]":
            return trend_record(self._trend) + [self._alarms and self._alarms.record()]

        save_trend(self._calibrator.stem, self._fingerprints(), self._alone(fields))

    def restore(self) -> bool:
        """Continue the saved trend. Return False if there is none, or last_error says why not."""
        from .._trend.records import restore
        from ._storage import load_trend

        def build(fields: "list[Any]") -> "tuple[Trend, Any]":
            trend = self._new_trend()
            restore(trend, *fields[:2])
            return trend, any(fields[2:]) and self._alarm_set().parsed(fields[2])

        try:
            saved = load_trend(self._calibrator.stem, self._fingerprints(), build)
        except ValueError as error:
            self.last_error, saved = error, None
        if saved:
            self._alone(self._follow, self._scale, *saved)
        return bool(saved)

    @property
    def running(self) -> bool:
        return self in running

    @property
    def log_s(self) -> "float | None":
        return self._settings["log_s"]

    @property
    def n(self) -> int:
        return total(self._trend.marks()).n

    @property
    def skipped(self) -> int:
        return total(self._trend.marks()).skipped

    @property
    def clipped(self) -> int:
        marks = self._trend.marks()
        return marks[-1].clipped - marks[0].clipped

    @property
    def spikes(self) -> int:
        """How many wild samples `robust` has kept out of the trend."""
        marks = self._trend.marks()
        return marks[-1].spikes - marks[0].spikes

    @property
    def missed(self) -> int:
        return self._ticker.missed

    @property
    def errors(self) -> int:
        """How many samples failed. The latest exception is last_error."""
        return self._errors

    @property
    def slope_interval(self) -> "tuple[float, float] | None":
        """The 95% interval of the slope per second. None if the trend is short, or not to be trusted."""
        return self._status().slope_interval

    @property
    def warnings(self) -> "list[str]":
        return [name for name, _ in self._status().warnings]

    def __repr__(self) -> str:
        return "\n".join(self._status().lines())

    def _status(self) -> "Status":
        from ._status import Status

        return Status(self._facts())

    def _view(self) -> "View":
        from .._trend.shapes import view_of

        return view_of(self._snapshot(), self._settings["shape"])

    def _snapshot(self) -> "tuple[Any, ...]":
        value, x, share = self._scale.value, self._input, self._sensor.coarseness()
        try:  # to put one count of the ADC in the user's unit
            quantum = abs(value(x * (1 + share)) - value(x)) if x and share else 0
        except ValueError:
            quantum = 0
        return self._trend.snapshot(quantum)

    def _facts(self) -> "dict[str, Any]":
        """Return the state as literals. `streamfit watch` reads their repr()."""
        snapshot, scale, error = self._snapshot(), self._scale, self.last_error
        keys = "name", "period_ms", "window_s", "robust", "since_change", "shape", "log_s"
        facts = {key: self._settings[key] for key in keys}
        label = self._sensor.label
        facts.update(
            format=2,
            label="%s: %s" % (facts["name"], label) if facts["name"] else label,
            running=self.running,
            trend=[
                (time, clipped, tuple(sums), spikes) for time, clipped, spikes, sums in snapshot[0]
            ],
            notes=snapshot[1:],
            age_ms=max(self._clock.now() - snapshot[0][-1].time, 0),
            value=self._value,
            unlearned=self._unlearned,
            unlearned_run=self._unlearned_run,
            stale=self._is_stale(),
            dead=self._sensor.is_dead(),
            missed=self.missed,
            errors=self._errors,
            error=error and "%s: %s" % (type(error).__name__, error),
            unit=scale.unit,
            calibration=scale.summary,
            model=scale.model,
            alarms=self._described()[1],
            slow_path=slow_path if MICROPYTHON else None,
            warnings=scale.warnings(self._input)
            + (self._history.warnings() if self._history else []),
        )
        return facts

    def _described(self) -> "tuple[str, list[dict[str, Any]]]":
        return self._scale.unit, self._alarms.facts() if self._alarms else []

    def _fingerprints(self) -> "Any":
        from ._storage import fingerprints

        return fingerprints(self._sensor, self._settings, self._scale.in_force)

    def _alarm_set(self) -> "Alarms":
        if not self._alarms:
            from ._alarms import Alarms

            self._alarms = Alarms(self._settings, self._view, self._blindness, self._report)
        return self._alarms

    def _blindness(self) -> "str | None":
        """Return why the latest sample says nothing about now, if it does not."""
        if self._unlearned or self._sensor.is_dead():
            return self._unlearned or "clipped"
        return "stale" if self._is_stale() else None

    def _is_stale(self) -> bool:
        has_begun = bool(self._trend.buckets.openings)
        return has_begun and self._clock.is_stale(self._settings["period_ms"])

    def _new_trend(self) -> Trend:
        settings = self._settings
        return Trend(
            Weights(settings["near_zero"], settings["near_one"]),
            settings["window_s"] and round(settings["window_s"] * 1000),
            settings["robust"],
            settings["since_change"],
            settings["shape"] == "settling",
        )

    def _switch(self, scale: "Any") -> None:
        self._alone(self._follow, scale, self._new_trend(), None)
        self._ticker.missed = self._errors = 0
        self.last_error: Exception | None = None

    def _follow(self, scale: "Any", trend: Trend, saved_alarms: "Any") -> None:
        """Go on with this scale and this trend, which is new or restored."""
        self._first: Any = None
        self._input: float | None = None  # the latest that the calibration was given
        self._value: float | None = None
        self._unlearned: str | None = None  # why the latest sample was not learned
        self._unlearned_run = 0
        self._clock, self._scale, self._trend = Clock(trend.end, _board.ticks_ms()), scale, trend
        if self._history:
            self._history.follow(trend, bool(trend.buckets.openings))
        if self._alarms and saved_alarms:
            self._alarms.restore(saved_alarms)
        elif self._alarms:
            self._alarms.restart()

    def _alone(self, action: "Callable[..., Any]", *arguments: "Any") -> "Any":
        """Run an action with the timer held off."""
        was_busy = self._busy
        try:
            self._busy = True
            return action(*arguments)
        finally:
            self._busy = was_busy

    def _unclipped(self) -> "float | None":
        raw = self._alone(self._sensor.sample)
        return None if self._sensor.railed else raw

    def _serve(self) -> bool:
        if self._busy:
            return False
        try:
            self._step(None)
        except Exception as error:
            self._fail(error)
        return True

    def _take(self) -> "float | Exception":
        """Return a sample from the sensor, or why there is none."""
        started = _board.ticks_ms()
        try:
            return self._sensor.sample()
        except Exception as error:
            return error
        except KeyboardInterrupt:
            took = _board.ticks_diff(_board.ticks_ms(), started)
            if self._untried or took > _HUNG_MS + 2 * self._settings["period_ms"]:
                self.stop()
                self._untried, self._unlearned, self._unlearned_run = True, "failing", 1000
                self._fail(OSError("the sensor function did not return: mend it, then start()"))
            raise

    def _step(self, dt_ms: "int | None") -> "float | None":
        first, self._first = self._first, None
        self._clock = clock = self._clock.at(first[0] if first else _board.ticks_ms(), dt_ms)
        raw = first[1] if first else self._take()
        sensor, trend = self._sensor, self._trend
        value = unlearned = None
        try:
            if isinstance(raw, Exception):
                raise raw
            if sensor.railed:
                trend.add_clipped(clock.time, clock.origin)
                unlearned = "clipped"
            else:
                scale, weight = self._scale, sensor.weight
                self._input = x = scale.input(raw)
                value = scale.value(x)
                trend.add(clock.time, value, weight, clock.origin)
                if weight <= self._near_zero:
                    unlearned = "unsteady"
        except Exception as error:
            value, unlearned = None, "failing"
            self._fail(error)
            trend.add(clock.time, None, 1, clock.origin)  # time still passes
        self._value, self._unlearned = value, unlearned
        self._unlearned_run = min(self._unlearned_run + 1, 1000) if unlearned else 0
        if self._alarms:
            self._alarms.check(clock.step, None if unlearned or sensor.is_dead() else value)
        return value

    def _fail(self, error: Exception) -> None:
        self._errors += 1
        self.last_error = error

    def _report(self, error: Exception) -> None:
        self.last_error = error
