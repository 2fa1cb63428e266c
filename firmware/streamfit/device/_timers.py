"""A monitor's time: a clock that never wraps, and a ticker that counts the turns it misses."""

from . import _board

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_LONGEST_MS = 1 << 24  # from a clock's origin; this leaves six days before ticks_diff() fails
_MOST_LATE = 8  # turns, as many as MicroPython's own queue holds
_CATCH_UP_MS = 25  # and any turn this recent is taken, since a collection can hold them up for 13
_HUM_PERIOD_MS = 100  # from here up, each turn comes early by chance
_MOST_EARLY_MS = 35

running: "dict[Any, int]" = {}  # each started monitor's timer id; an unreferenced Timer would stop


class Clock:
    """The last sample came `time` milliseconds after `origin`, and `step` after the one before.

    `time` stays a small int, which needs no heap and suits the kernel, however long the run.
    """

    def __init__(self, origin: int, tick: int, time: int = 0, step: int = 0) -> None:
        self.origin, self.time, self.step = origin, time, step
        self._zero = _board.ticks_add(tick, -time)

    def at(self, tick: int) -> "Clock":
        """Return the clock of a sample at this tick."""
        time = _board.ticks_diff(tick, self._zero)
        if time < self.time:
            raise ValueError("the clock ran backwards, or 6 days went by: call reset()")
        if time >= _LONGEST_MS:
            return self.after(time - self.time, tick)
        self.time, self.step = time, time - self.time
        return self

    def after(self, step: int, tick: int) -> "Clock":
        """Return the clock of a sample this long after the last, whatever the ticks say."""
        time = self.time + step
        if time >= _LONGEST_MS:
            return Clock(self.origin + time, tick, 0, step)
        return Clock(self.origin, tick, time, step)

    def now(self) -> int:
        time = _board.ticks_diff(_board.ticks_ms(), self._zero)
        return self.origin + (time if time >= 0 else time + (1 << 30))

    def is_stale(self, period_ms: int) -> bool:
        """Whether the next sample is long overdue. step() may keep another pace than the period."""
        return self.now() - self.origin - self.time > 3 * max(period_ms, self.step) + 10_000


class Ticker:
    """Calls `serve` once a period. `serve` returns False if it could not take its turn.

    Samples at a steady period see mains hum as a slow swing. So each comes early by up to a cycle
    of 50 Hz plus one of 60 Hz, at random. Both, and their harmonics, then look like white noise.
    """

    def __init__(self, period_ms: int, serve: "Callable[[], bool]") -> None:
        self.missed = 0
        self._period_ms, self._serve = period_ms, serve
        self._most_early = _MOST_EARLY_MS if period_ms >= _HUM_PERIOD_MS else 0
        self._timer: Any = None
        self._callback = self._tick  # bound once, since binding allocates
        self._slot = self._chance = 0
        self._rest = 0  # the turns to let pass
        self._waits = 0  # for room on the stack

    def start(self, owner: object) -> None:
        self._owner = owner
        running[owner], self._timer = _board.timer(running.values())
        self._slot, self._rest = _board.ticks_ms(), 0
        self._chance = self._chance or self._slot % 65536
        self._arm(self._period_ms)

    def stop(self) -> None:
        if self._timer:
            self._timer.deinit()
            self._timer = None
            del running[self._owner]

    def _arm(self, wait_ms: int) -> None:
        # Periodic, so that a tick that is lost or cut short is followed by another.
        self._timer.init(mode=self._timer.PERIODIC, period=max(wait_ms, 1), callback=self._callback)

    def _tick(self, _: object) -> None:
        try:
            self._take_turns()
        except BaseException:  # Ctrl-C can land here, and a traceback would garble the REPL
            self.missed += 1

    def _take_turns(self) -> None:
        now = _board.ticks_ms()
        # The queue drops ticks silently, and delivers late ones in a bunch, so go by the clock.
        owed = (_board.ticks_diff(now, self._slot) + self._most_early) // self._period_ms
        if owed < 1 or owed <= self._rest or not self._timer:  # ticks stay queued after stop()
            return
        if _board.stack_is_deep() and self._waits < _MOST_LATE - 2:  # as in a nested import
            self._waits += 1
            if self._most_early:
                self._arm(_CATCH_UP_MS)
            return
        self._slot = _board.ticks_add(self._slot, owed * self._period_ms)
        self._rest = self._waits = 0
        if self._most_early:
            self._chance = (75 * self._chance + 74) % 65537
            self._arm(self._until_next(now) - self._chance % 20 - self._chance // 20 % 17)
        if owed > 1:
            self._catch_up(now, owed)
        elif not self._serve():
            self.missed += 1

    def _until_next(self, now: int) -> int:
        return _board.ticks_diff(self._slot, now) + self._period_ms

    def _catch_up(self, now: int, owed: int) -> None:
        self.missed += owed - 1
        served = took = 0
        most = min(owed, max(_MOST_LATE, _CATCH_UP_MS // self._period_ms))
        while served < most and took < _CATCH_UP_MS and self._serve():
            served += 1
            took = _board.ticks_diff(_board.ticks_ms(), now)
        self.missed += 1 - served
        if served < owed:  # a sensor slower than its period must leave time for the REPL
            self._rest = 2 * took // self._period_ms
