"""The way of one sample: from the sensor, through the calibration, to the trend and the alarms."""

from .._exact.weights import Weights
from .._trend.trend import Trend
from . import _board
from ._timers import Clock, Ticker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._alarms import Alarms
    from ._history import History
    from ._sensor import Sensor

_HUNG_MS = 1000  # past two periods
_MOST_RUN = 1000


class Sampler:
    """A sample moves the clock first, and is then learned in one step. So the timer, Ctrl-C or a
    MemoryError may cost a sample, but none of them can show half of one.
    """

    scale: "Any"
    trend: Trend
    clock: Clock

    def __init__(self, sensor: "Sensor", settings: "dict[str, Any]") -> None:
        self.sensor, self.settings = sensor, settings
        self.ticker = Ticker(settings["period_ms"], self._serve)
        self.alarms: Alarms | None = None
        self.history: History | None = None
        self.busy = False
        self.errors = 0
        self.last_error: Exception | None = None
        self._near_zero = settings["near_zero"]
        self._untried = settings["pin"] is None  # a function that may never return

    def new_trend(self) -> Trend:
        settings = self.settings
        return Trend(
            Weights(settings["near_zero"], settings["near_one"]),
            settings["window_s"] and round(settings["window_s"] * 1000),
            settings["robust"],
            settings["since_change"],
            settings["shape"] == "settling",
        )

    def restart(self, scale: "Any") -> None:
        """Start the trend and the counts again, with this scale."""
        self.alone(self.follow, scale, self.new_trend())
        self.ticker.missed = self.errors = 0
        self.last_error = None

    def follow(self, scale: "Any", trend: Trend) -> None:
        """Go on with this scale, and a trend that is new or restored."""
        self._first: Any = None  # the tick and the outcome of a sample that start() took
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
                self._first = now, self.alone(self.sensor.sample)
            except Exception as error:
                self._first = now, error
            except KeyboardInterrupt:
                self._give_up()
                raise
        self.ticker.start(owner)
        self._untried = False

    def step(self, dt_ms: "int | None") -> "float | None":
        """Take a sample in the foreground."""
        if self.busy:
            self.ticker.missed += 1
            return None
        self._first = None
        self.alone(self._serve, dt_ms, True)
        return self.value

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

    def _serve(self, dt_ms: "int | None" = None, foreground: bool = False) -> bool:
        if self.busy and not foreground:
            return False
        tick, raw = self._first or (_board.ticks_ms(), None)
        self._first = clock = None
        try:
            clock = self.clock.at(tick) if dt_ms is None else self.clock.after(dt_ms, tick)
            self.clock = clock
            if clock.origin != self.trend.origin:
                self.trend.move_origin(clock.origin)
            if isinstance(raw, Exception):
                raise raw
            self._learn(self.sensor.sample() if raw is None else raw, clock.time)
        except Exception as error:
            if foreground and not clock:
                raise
            self._fail(error, 1)
            if clock and clock.origin == self.trend.origin:
                self.trend.add(clock.time, None)  # time still passes
        except KeyboardInterrupt:
            took = _board.ticks_diff(_board.ticks_ms(), tick)
            if raw is None and took > _HUNG_MS + 2 * self.settings["period_ms"]:
                self._give_up()
            raise
        if self.alarms and clock:
            blind = self.unlearned or self.sensor.dead
            self.alarms.check(clock.step, None if blind else self.value)
        return True

    def _learn(self, raw: float, time: int) -> None:
        sensor = self.sensor
        if sensor.railed:
            self.trend.add_clipped(time)
            return self._not_learned(None, "clipped", 1)
        self.input = raw = self.scale.input(raw)
        value = self.scale.value(raw)
        self.trend.add(time, value, sensor.weight)
        if sensor.dead:
            self.dead_run = min(self.dead_run + 1, 20)
        elif self.dead_run:
            self.dead_run -= 1
        if sensor.weight <= self._near_zero:
            return self._not_learned(value, "unsteady", 1)
        self.value, self.unlearned, self.unlearned_run = value, None, 0

    def _not_learned(self, value: "float | None", why: str, count: int) -> None:
        self.value, self.unlearned = value, why
        self.unlearned_run = min(self.unlearned_run + count, _MOST_RUN)

    def _fail(self, error: Exception, count: int) -> None:
        self.errors += 1
        self.last_error = error
        self._not_learned(None, "failing", count)

    def _give_up(self) -> None:
        self.ticker.stop()
        self._untried = True
        self._fail(OSError("the sensor function did not return: mend it, then start()"), _MOST_RUN)
