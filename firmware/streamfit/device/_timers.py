"""A monitor's time: a clock that never wraps, and a ticker that counts the turns it misses."""

from . import _board

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_LONGEST_MS = 1 << 24  # from a clock's origin; this leaves six days before ticks_diff() fails
_MOST_LATE = 8  # turns, as many as MicroPython's own queue holds
_CATCH_UP_MS = 25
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

    def at(self, tick: int, dt_ms: "int | None") -> "Clock":
        """Return the clock of a sample at this tick, or else `dt_ms` after the last."""
        time = _board.ticks_diff(tick, self._zero) if dt_ms is None else self.time + dt_ms
        step = time - self.time
        if step < 0:
            raise ValueError("the clock ran backwards, or 6 days went by: call reset()")
        if time >= _LONGEST_MS:
            return Clock(self.origin + time, tick, 0, step)
        if dt_ms is not None:
            return Clock(self.origin, tick, time, step)
        self.time, self.step = time, step
        return self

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
        self._slot = self._rested = self._chance = 0

    def start(self, owner: object) -> None:
        running[owner], self._timer = _board.timer(running.values())
        self._slot = self._rested = _board.ticks_ms()
        self._chance = self._chance or self._slot % 65536
        self._arm(self._period_ms)

    def stop(self, owner: object) -> None:
        self._timer.deinit()
        self._timer = None
        del running[owner]

    def _arm(self, wait_ms: int) -> None:
        # Periodic, so that a tick that is lost or cut short is followed by another.
        self._timer.init(mode=self._timer.PERIODIC, period=wait_ms, callback=self._callback)

    def _tick(self, _: object) -> None:
        owed = served = 0
        try:
            now, period = _board.ticks_ms(), self._period_ms
            if not self._timer or _board.ticks_diff(now, self._rested) < 0:
                return  # ticks stay queued after stop()
            # The queue drops ticks silently, and delivers late ones in a bunch, so go by the clock.
            owed = (_board.ticks_diff(now, self._slot) + self._most_early) // period
            self._slot = _board.ticks_add(self._slot, owed * period)
            if owed and self._most_early:
                self._chance = chance = (75 * self._chance + 74) % 65537
                wait = _board.ticks_diff(self._slot, now) + period - chance % 20 - chance // 20 % 17
                self._arm(max(wait, 1))
            self._rested = now
            took = 0
            while served < owed and served < _MOST_LATE and took < _CATCH_UP_MS and self._serve():
                served += 1
                if owed > 1:
                    took = _board.ticks_diff(_board.ticks_ms(), now)
            if served < owed:  # a sensor slower than its period must leave time for the REPL
                self._rested = _board.ticks_add(now, 2 * took)
        except BaseException:  # Ctrl-C can land here, and a traceback would garble the REPL
            pass
        self.missed += owed - served
