"""The way of one sample: from the sensor, through the calibration, to the trend and the alarms."""

from collections import namedtuple

from .._exact.weights import Weights
from .._trend.trend import Trend
from . import _board
from ._timers import Clock, ClockError, Ticker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._alarms import Alarms
    from ._history import History
    from ._sensor import Sensor

_Early = namedtuple("_Early", ("tick", "outcome"))  # a sample that start() took, or its error

_HUNG_MS = 1000  # past two periods
_MOST_RUN = 1000


class Sampler:
    """A sample moves the clock first, and is then learned in one step. So the timer, Ctrl-C or a
    MemoryError may cost a sample, but none of them can show half of one.

    MicroPython keeps a small function's variables on the stack. A large one's go on the heap, where
    finding room can take longer than a sample, and `except ... as` makes any function large. So the
    functions that every sample passes through are cut small, and `with self` catches their errors.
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
        self._take = sensor.sample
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
        self._first: Any = None  # an _Early, until the first tick
        self.input: float | None = None  # the latest that the calibration was given
        self.value: float | None = None
        self.unlearned: str | None = None  # why the latest sample was not learned
        self.unlearned_run = 0
        self.dead_run = 10  # rises with a sample in the ADC's dead zone, and falls with another
        clock, bound = Clock(trend.end, _board.ticks_ms()), (scale.input, trend.add)
        self.clock, self.scale, self.trend, (self._input_of, self._add) = clock, scale, trend, bound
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
                self._first = _Early(now, self.alone(self.sensor.sample))
            except Exception as error:
                self._first = _Early(now, error)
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
        with self:
            self._sample(dt_ms)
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

    def __enter__(self) -> None:
        self.busy = True

    def __exit__(self, kind: object, error: "BaseException | None", trace: object) -> bool:
        self.busy = False
        return self.alone(self._finish, error) if error or self.alarms else False

    def _serve(self) -> bool:
        if self.busy:
            return False
        with self:
            self._sample(None)
        return True

    def _sample(self, dt_ms: "int | None") -> None:
        tick = self._first.tick if self._first else _board.ticks_ms()
        self.clock = clock = self.clock.at(tick) if dt_ms is None else self.clock.after(dt_ms, tick)
        if clock.origin != self.trend.origin:
            self.trend.move_origin(clock.origin)
        value = self._earlier() if self._first else self._take()
        if self.sensor.railed:
            self.trend.add_clipped(clock.time)
            return self._not_learned(None, "clipped", 1)
        self.input = value = self._input_of(value)
        value = self.scale.value(value)
        self._add(clock.time, value, self.sensor.weight)
        if self.sensor.dead or self.dead_run:
            self.dead_run = min(self.dead_run + (1 if self.sensor.dead else -1), 20)
        if self.sensor.weight <= self._near_zero:
            return self._not_learned(value, "unsteady", 1)
        self.value, self.unlearned, self.unlearned_run = value, None, 0

    def _finish(self, error: "BaseException | None") -> bool:
        """Deal with a sample's error, if any, and tell the alarms. Return whether all is done."""
        clock = self.clock
        if isinstance(error, Exception):
            self._fail(error, 1)
            if isinstance(error, ClockError) or clock.origin != self.trend.origin:
                return False
            self.trend.add(clock.time, None)  # time still passes
        elif error:  # Ctrl-C
            if clock.now() - clock.origin - clock.time > _HUNG_MS + 2 * self.settings["period_ms"]:
                self._give_up()
            return False
        if self.alarms:
            self.alarms.check(
                clock.step, None if self.unlearned or self.sensor.dead else self.value
            )
        return True

    def _earlier(self) -> float:
        outcome, self._first = self._first.outcome, None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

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
