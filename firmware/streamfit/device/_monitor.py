"""The monitor as users see it. It only joins its parts, and loads each when it is first used."""

import os

from .._exact import FitError
from .._exact.numbers import real, shown, whole
from .._trend.marks import parts, total
from . import _board
from ._calibrator import Calibrator
from ._loading import compactly, keep_a_gap, load, make_room, unload
from ._sampler import Sampler
from ._sensor import Adc, Function
from ._timers import running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from typing_extensions import Unpack

    from .._models.fit import Fit
    from .._trend.estimate import Crossing, Estimate
    from .._trend.path import Band
    from .._trend.settling_fit import SettlingFit
    from ._alarms import Alarm, Alarms
    from ._calibration import Calibration
    from ._keywords import MonitorKeywords, RuleKeywords
    from ._sensor import Sensor
    from ._settle import Settled
    from ._status import Status


class Monitor:
    """Learns read() against time. `read` is an ADC pin's number, or a function of no arguments."""

    def __init__(
        self, read: "int | Callable[[], float] | None" = None, **given: "Unpack[MonitorKeywords]"
    ) -> None:
        make_room("device._settings")
        from ._settings import checked

        unload("device._settings")  # its checks and their messages take 4 KB
        if read is not None and given.get("pin") is not None:
            raise ValueError("give either read or pin, not both")
        if callable(read) and type(read).__name__ != "Pin":  # calling a Pin gives 0 or 1
            settings = checked(given)
            sensor: Sensor = Function(read, settings)
        else:
            pin: Any = given.get("pin") if read is None else read
            if type(pin) not in (int, float):
                raise TypeError("pin must be a number, or read a function, not " + shown(pin))
            given["pin"] = pin
            settings = checked(given)
            sensor = _adc_sensor(settings)
        self._sampler = sampler = Sampler(sensor, settings)
        if settings["shape"] == "settling":  # now, as an alarm in the timer's callback must not
            load("_trend.settling_estimate")
        if settings["log_s"]:
            from ._history import History

            sampler.history = History(settings["name"], settings["log_s"], self._described)
        self._history = sampler.history
        self._calibrator = Calibrator(sensor, settings, sampler.unclipped, sampler.restart)
        sampler.restart(self._calibrator.scale)
        self._set_alarms()
        keep_a_gap()

    def start(self) -> None:
        """Take a sample every period_ms, from a Timer."""
        if not self.running:
            self._sampler.start(self)

    def stop(self) -> None:
        self._sampler.ticker.stop()

    def reset(self) -> None:
        """Restart the trend and the counts. The calibration stays."""
        self._sampler.restart(self._sampler.scale)

    def step(self, dt_ms: "int | None" = None) -> "float | None":
        """Take one sample, `dt_ms` after the last or else by the clock. Return it, or None."""
        if dt_ms is not None:
            if type(dt_ms) is not int or dt_ms >> 29:  # the usual kind needs no slow checks
                if real(dt_ms, "dt_ms") < 0:
                    raise ValueError("time cannot run backwards: dt_ms is " + shown(dt_ms))
                dt_ms = whole(dt_ms, "dt_ms", 0, 1 << 50)
            if self in running:
                raise ValueError("the Timer keeps the time: call stop() before step(dt_ms)")
        sampler = self._sampler
        sampler.early, sampler.stepped = None, True
        if sampler.step(dt_ms):
            if sampler.alarms and sampler.alarms.wants_look:
                sampler.first_look(dt_ms or 0, timed=False)
            return sampler.value
        sampler.ticker.missed += 1
        return None

    def raw(self) -> float:
        """Return a new sample as the sensor gives it."""
        sampler = self._sampler
        if sampler.settings["pin"] is None:  # a driver may not survive a tick in mid-transfer
            return sampler.alone(sampler.sensor.sample)
        return sampler.sensor.sample()

    def read(self) -> float:
        """Return a new sample, calibrated."""
        scale = self._sampler.scale
        self._sampler.input = x = scale.input(self.raw())
        return scale.value(x)

    def fit(self) -> "Fit":
        """Return the line of read() against the seconds since reset()."""
        make_room("_models.fit")
        from .._models.fit import fit_of_sums

        return fit_of_sums(total(self._sampler.trend.marks()), (1000, 1, 1000))

    def settling(self) -> "SettlingFit":
        """Return the curve that the readings settle along, or raise FitError: cannot tell yet."""
        make_room("_trend.settling")
        from .._trend.settling import fit_settling

        trend = self._sampler.trend
        marks = trend.marks()
        if trend.restarts and not trend.settling:
            raise FitError('cannot tell: since_change has cut the curve up; set shape="settling"')
        return fit_settling(parts(marks), marks[0].time, marks[-1].time, 1000)

    def forecast(self, seconds: float) -> "Band | None":
        """Return the reading this long from now and its 95% band, as (value, low, high).

        The result is None while it cannot tell.
        """
        if not 0 <= real(seconds, "seconds") <= 1e10:
            raise ValueError("seconds must be from 0 to 1e10, not " + shown(seconds))
        estimate, age_s = self._estimate()
        return estimate.forecast(age_s + seconds)

    def when(self, y: float) -> "float | None":
        """Return the seconds from now until the forecast reaches y, or None if it does not."""
        estimate, age_s = self._estimate()
        return estimate.when(y, age_s)

    def when_interval(self, y: float) -> "Crossing":
        """Return the soonest and the latest of when(y), as the forecast's band reaches y.

        The latest is None for "perhaps never", and both are 0 if the readings have crossed y in
        this trend. The result is None if the forecast does not reach y, or has no band.
        """
        estimate, age_s = self._estimate()
        return estimate.when_interval(y, age_s)

    def status(self) -> "dict[str, Any]":
        """Return what the monitor knows, ready for json.dumps()."""
        return self._status().document()

    def calibrate(self, reference: float, *, timeout_s: float = 30) -> "Settled":
        """Wait for the reading to settle, then save it as a point that should read `reference`."""
        return self._calibrator.editor().point(reference, timeout_s)

    def tare(self, *, timeout_s: float = 30) -> "Settled":
        """Wait for the reading to settle, then move the offset so that it reads 0."""
        return self._calibrator.editor().tare(timeout_s)

    def alarm(self, **rule: "Unpack[RuleKeywords]") -> "Alarm":
        """Watch for one of below, above, slope_below and slope_above. See docs/monitor.md."""
        sampler, alarms = self._sampler, self._alarms()
        alarm = sampler.alone(alarms.add, rule)
        if not sampler.busy:  # a callback must neither print nor wait
            for warning in alarms.warnings(alarm):
                print("warning  %s: %s" % warning)
            if self.running:
                sampler.first_look(0, timed=True)
        return alarm

    def poll(self) -> None:
        """From a program's own loop: write the history, and answer `streamfit watch`."""
        make_room("device._link")
        from ._link import poll

        poll(self, running)

    def serve(self) -> None:
        """Call poll() for ever. Ctrl-C gives the REPL."""
        make_room("device._link")
        from ._link import serve

        serve(self, running)

    def save(self) -> None:
        """Write the trend and the alarms' state to flash, for restore() after a deep sleep."""
        make_room("device._sleep")
        from ._sleep import save

        save(self._sampler, self._calibrator.stem)

    def restore(self) -> bool:
        """Continue the saved trend. Return False if there is none, or last_error says why not."""
        make_room("device._sleep")
        from ._sleep import wake

        return compactly(wake, self._sampler, self._calibrator.stem, self._alarms)

    @property
    def calibration(self) -> "Calibration":
        from ._calibration import Calibration

        return Calibration(self._calibrator)

    @property
    def running(self) -> bool:
        return self in running

    @property
    def log_s(self) -> "float | None":
        return self._sampler.settings["log_s"]

    @property
    def n(self) -> int:
        return total(self._sampler.trend.marks()).n

    @property
    def skipped(self) -> int:
        return total(self._sampler.trend.marks()).skipped

    @property
    def clipped(self) -> int:
        marks = self._sampler.trend.marks()
        return marks[-1].clipped - marks[0].clipped

    @property
    def spikes(self) -> int:
        """How many wild samples `robust` has kept out of the trend."""
        marks = self._sampler.trend.marks()
        return marks[-1].spikes - marks[0].spikes

    @property
    def missed(self) -> int:
        return self._sampler.ticker.missed

    @property
    def errors(self) -> int:
        """How many samples failed. The latest exception is last_error."""
        return self._sampler.errors

    @property
    def last_error(self) -> "Exception | None":
        return self._sampler.last_error

    @last_error.setter
    def last_error(self, error: "Exception | None") -> None:
        self._sampler.last_error = error

    @property
    def slope_interval(self) -> "tuple[float, float] | None":
        """The 95% interval of the slope per second. None if it is short, or in doubt."""
        return self._status().slope_interval

    @property
    def warnings(self) -> "list[str]":
        return [name for name, _ in self._status().warnings]

    def __repr__(self) -> str:
        return "\n".join(self._status().lines())

    def _set_alarms(self) -> None:
        for rule in self._sampler.settings["alarms"] or ():
            self.alarm(**rule)
        lower_abandoned_pins()

    def _estimate(self) -> "tuple[Estimate, float]":
        """Return what is believed, and the seconds since its last sample."""
        estimate = self._sampler.estimate()
        return estimate, max(self._sampler.clock.now() - estimate.end, 0) / 1000

    def _status(self) -> "Status":
        make_room("device._status")
        from ._status import Status

        return Status(self._facts())

    def _facts(self) -> "dict[str, Any]":
        """`streamfit watch` calls this."""
        return self._sampler.facts(self.running)

    def _described(self) -> "tuple[str, list[dict[str, Any]], Estimate]":
        sampler = self._sampler
        return (
            sampler.scale.unit,
            sampler.alarms.facts() if sampler.alarms else [],
            sampler.estimate(),
        )

    def _alarms(self) -> "Alarms":
        sampler = self._sampler
        if not sampler.alarms:
            make_room("device._alarms")
            from ._alarms import Alarms

            sampler.alarms = Alarms(sampler)
        return sampler.alarms


def _adc_sensor(settings: "dict[str, Any]") -> Adc:
    if _board.PLATFORM == "rp2":
        return Adc(settings)
    from ._sensor_esp32 import Esp32Adc

    return Esp32Adc(settings)


def lower_abandoned_pins() -> None:
    try:
        os.stat(_board.PINS_FILE)
    except OSError:  # no alarm has had a pin, so that code need not load
        return
    from ._pins import lower_abandoned

    lower_abandoned()
