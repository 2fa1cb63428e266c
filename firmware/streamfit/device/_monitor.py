"""A sensor, sampled in the background into an exact trend."""

from .._exact.dyadic import real, shown, whole
from .._model import Model
from . import _release, _timers, _trend
from ._calibration import Calibration
from ._sensor import Sensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._fit import Fit
    from ._settle import Settled
    from ._status import Status

    # The trend, the clock at its end, the last value, why that was not learned, and how many
    # samples in a row were not.
    State = tuple[_trend.Trend, int, float | None, str | None, int]


class Monitor:
    """Learns read() against time. `read` is an ADC pin's number, or a function of no arguments.

    Every update builds a new `_state` and stores it in one assignment, and a reader takes one
    reference to it. So neither the timer, Ctrl-C nor a MemoryError can show half a sample.
    """

    _state: "State"

    def __init__(self, read: "int | Callable[[], float] | None" = None, **settings: "Any") -> None:
        from ._settings import checked

        if read is not None and settings.get("pin") is not None:
            raise ValueError("give either read or pin, not both")
        if callable(read) and type(read).__name__ != "Pin":  # calling a Pin gives 0 or 1
            self._settings = checked(settings)
            self._sensor = Sensor(read, self._settings)
        else:
            pin = settings["pin"] = settings.get("pin") if read is None else read
            if type(pin) not in (int, float):
                raise TypeError("pin must be a number, or read a function, not " + shown(pin))
            from ._adc import open_adc

            self._settings = checked(settings)
            self._sensor = open_adc(self._settings)
        settings = self._settings
        self._rules = Model(near_zero=settings["near_zero"], near_one=settings["near_one"])
        self._window_ms = settings["window_s"] and round(settings["window_s"] * 1000)
        self._ticker = _timers.Ticker(settings["period_ms"], self._serve)
        self._busy = False
        self.reset()
        self.calibration = Calibration(self)
        _release()

    def start(self) -> None:
        """Take a sample every period_ms, from a Timer."""
        if self not in _timers.running:
            if self._state[0] is _trend.EMPTY:
                self._state = _trend.EMPTY, _timers.ticks_ms(), None, None, 0
            self._ticker.start()
            _timers.running.append(self)

    def stop(self) -> None:
        if self in _timers.running:
            self._ticker.stop()
            _timers.running.remove(self)

    def reset(self) -> None:
        """Restart the trend and the counts. The calibration stays."""
        self._state = _trend.EMPTY, _timers.ticks_ms(), None, None, 0
        self._ticker.missed = self._errors = 0
        self._input: float | None = None  # the latest that the calibration was given
        self.last_error: Exception | None = None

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
        return self._alone(self._step, dt_ms)

    def raw(self) -> float:
        """Return a new sample as the sensor gives it."""
        return self._sample()[0]

    def read(self) -> float:
        """Return a new sample, calibrated."""
        scale = self.calibration._scale
        self._input = x = scale.input(self.raw())
        return scale.value(x)

    def fit(self) -> "Fit":
        """Return the fit of read() against the seconds since reset()."""
        return _trend.fit_per_second(self._state[0])

    def when(self, y: float) -> "float | None":
        """Return the seconds from now until the trend reaches y, or None if it is heading away."""
        trend, tick = self._state[:2]
        return _trend.seconds_until(trend, y, _ms_since(tick))

    def calibrate(self, reference: float, *, timeout_s: float = 30) -> "Settled":
        """Wait for the reading to settle, then save it as a point that should read `reference`."""
        return self.calibration._measure(real(reference, "reference"), timeout_s)

    def tare(self, *, timeout_s: float = 30) -> "Settled":
        """Wait for the reading to settle, then move the offset so that it reads 0."""
        return self.calibration._measure(None, timeout_s)

    def save(self) -> None:
        """Write the trend to flash, for restore() after a deep sleep."""
        from ._storage import save_trend

        save_trend(self.calibration, _trend.unpacked(self._state[0]))
        _release()

    def restore(self) -> bool:
        """Continue the saved trend. Return False if there is none, or last_error says why not."""
        from ._storage import load_trend

        try:
            trend = load_trend(self.calibration)
        except ValueError as error:
            self.last_error, trend = error, None
        _release()
        if trend:
            self._state = trend, _timers.ticks_ms(), None, None, 0
        return bool(trend)

    @property
    def running(self) -> bool:
        return self in _timers.running

    @property
    def n(self) -> int:
        return _trend.total(self._state[0]).n

    @property
    def skipped(self) -> int:
        return _trend.total(self._state[0]).skipped

    @property
    def clipped(self) -> int:
        trend = self._state[0]
        return trend[-1][1] - trend[0][1]

    @property
    def missed(self) -> int:
        for _ in range(8):  # each jump runs a queued tick, which is late but not missed
            pass
        return max(self._ticker.missed, 0)

    @property
    def errors(self) -> int:
        """How many samples failed. The latest exception is last_error."""
        return self._errors

    @property
    def slope_interval(self) -> "tuple[float, float] | None":
        """The 95% interval of the slope per second. None if the trend is short or curved."""
        return self._status().slope_interval

    @property
    def warnings(self) -> "list[str]":
        return [name for name, _ in self._status().warnings]

    def __repr__(self) -> str:
        return "\n".join(self._status().lines())

    def _status(self) -> "Status":
        from ._status import Status

        _release()
        return Status(self._facts())

    def _facts(self) -> "dict[str, Any]":
        """Return the state as literals. `streamfit watch` reads their repr()."""
        trend, tick, value, unlearned, unlearned_run = self._state
        settings, error = self._settings, self.last_error
        name = settings["name"]
        return {
            "format": 1,
            "label": "%s: %s" % (name, self._sensor.label) if name else self._sensor.label,
            "running": self.running,
            "period_ms": settings["period_ms"],
            "window_s": settings["window_s"],
            "trend": [(ms, clipped, tuple(sums)) for ms, clipped, sums in _trend.unpacked(trend)],
            "age_ms": _ms_since(tick),
            "value": value,
            "unlearned": unlearned,
            "unlearned_run": unlearned_run,
            "missed": self.missed,
            "errors": self._errors,
            "error": error and "%s: %s" % (type(error).__name__, error),
            "unit": self.calibration._scale.unit,
            "calibration": self.calibration._scale.summary,
            "warnings": self.calibration._warnings(self._input),
        }

    def _alone(self, action: "Callable[..., Any]", *arguments: "Any") -> "Any":
        """Run an action with the timer held off."""
        was_busy = self._busy
        try:
            self._busy = True
            return action(*arguments)
        finally:
            self._busy = was_busy

    def _sample(self) -> "tuple[float, float, bool]":
        if self._settings["pin"] is None:  # a driver may not survive a tick in mid-transfer
            return self._alone(self._sensor.sample)
        return self._sensor.sample()

    def _serve(self) -> bool:
        if self._busy:
            return False
        try:
            self._step(None)
        except Exception as error:
            self._fail(error)
        return True

    def _step(self, dt_ms: "int | None") -> "float | None":
        trend, tick, _, _, run = self._state
        now = _timers.ticks_ms()
        if dt_ms is None:
            dt_ms = _timers.ticks_diff(now, tick)
            if dt_ms < 0:
                raise ValueError("the clock ran backwards, or 6 days went by: call reset()")
        time_ms, clipped, sums = trend[-1]
        time_ms += dt_ms
        scale = self.calibration._scale
        value = unlearned = None
        try:
            raw, weight, railed = self._sensor.sample()
            if railed:
                clipped += 1
                unlearned = "clipped"
            else:
                self._input = x = scale.input(raw)
                value = scale.value(x)
                sums = self._rules._updated(sums, time_ms, value, weight, 1)
                if sums.n == trend[-1][2].n:
                    unlearned = "unsteady"
        except Exception as error:  # time still passes
            value, unlearned = None, "failing"
            self._fail(error)
        trend = _trend.extended(trend, (time_ms, clipped, sums), self._window_ms)
        self._state = trend, now, value, unlearned, min(run + 1, 1000) if unlearned else 0
        return value

    def _fail(self, error: Exception) -> None:
        self._errors += 1
        self.last_error = error


def _ms_since(tick: int) -> int:
    return max(_timers.ticks_diff(_timers.ticks_ms(), tick), 0)
