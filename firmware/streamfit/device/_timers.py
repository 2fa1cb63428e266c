"""A monitor's time: a clock that never wraps, and turns on the one timer that all monitors share.

Samples at a steady period see mains hum as a slow swing. So each moves by up to a cycle of 50 Hz
plus one of 60 Hz, at random. Both, and their harmonics, then look like white noise.
"""

from . import _board

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_LONGEST_MS = 1 << 24  # from a clock's origin; this leaves six days before ticks_diff() fails
_MOST_LATE = 8  # turns, as many as MicroPython's own queue holds
_CATCH_UP_MS = 40  # and any turn this recent is taken, since a collection can hold them up for 20
_HUM_PERIOD_MS = 100  # from here up, each turn comes early by chance
_MOST_EARLY_MS = 35
# A callback runs on the stack of the code that it interrupts, such as a nested import.
_DEEP_STACK = 4300  # bytes of an RP2040's 7,936: past this, a sample may not fit

_FINE_TICK_MS = 5  # steps of this size still spread a sample over the hum's cycle
_COARSE_TICKS_MS = 1000, 100
_FREE_INITS = 16  # of an ESP32's timer

running: "dict[Any, Ticker]" = {}  # by monitor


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

    `due` is the tick of its next turn.
    """

    def __init__(self, period_ms: int, serve: "Callable[[], bool]") -> None:
        self.missed = self.due = 0
        self.period_ms, self._serve = period_ms, serve
        self._most_early = _MOST_EARLY_MS if period_ms >= _HUM_PERIOD_MS else 0
        self._owner: object = None  # while it runs
        self._slot = 0  # when the last turn was due, had it not come early
        self._rest = 0  # the turns to let pass
        self._waits = 0  # for room on the stack

    def start(self, owner: object) -> None:
        _timer.take()
        self._slot, self._rest = _board.ticks_ms(), 0
        self.due = _board.ticks_add(self._slot, self.period_ms)
        self._owner, running[owner] = owner, self
        _timer.serve(tuple(running.values()))

    def stop(self) -> None:
        owner, self._owner = self._owner, None
        if running.pop(owner, None):
            _timer.serve(tuple(running.values()))

    def take_turns(self, tick_ms: int) -> None:
        """Take the turns that cannot wait for the next tick."""
        # The queue drops ticks silently, and delivers late ones in a bunch, so go by the clock.
        now, period_ms = _board.ticks_ms(), self.period_ms
        owed = (_board.ticks_diff(now, self._slot) + self._most_early) // period_ms
        if owed <= self._rest or self._owner is None:  # ticks stay queued after stop()
            return
        if _board.ticks_diff(self.due, now) >= tick_ms and not self._waits:  # the next tick will do
            return
        if _board.stack_use() > _DEEP_STACK and self._waits < _MOST_LATE - 2:
            self._waits += 1
            self.due = _board.ticks_add(now, min(period_ms, _CATCH_UP_MS))
            return
        if self._most_early and tick_ms < _HUM_PERIOD_MS:
            period_ms -= _timer.random_ms()
        # Ctrl-C lands only at a jump, so it cannot part these three lines.
        self._slot = slot = _board.ticks_add(self._slot, owed * self.period_ms)
        self.due = _board.ticks_add(slot, period_ms)
        self._rest = self._waits = 0
        if tick_ms >= _HUM_PERIOD_MS:
            _timer.dodge_hum()
        if owed > 1:
            self._catch_up(_board.ticks_ms(), owed)
        elif not self._serve():
            self.missed += 1

    def _catch_up(self, now: int, owed: int) -> None:
        self.missed += owed - 1
        served = took = 0
        most = min(owed, max(_MOST_LATE, _CATCH_UP_MS // self.period_ms))
        while served < most and took < _CATCH_UP_MS and self._serve():
            served += 1
            took = _board.ticks_diff(_board.ticks_ms(), now)
        self.missed += 1 - served
        if served < owed:  # a sensor slower than its period must leave time for the REPL
            self._rest = 2 * took // self.period_ms
            self.due = _board.ticks_add(self.due, self._rest * self.period_ms)


class SharedTimer:
    """A Pico's timer is set anew for each turn. An ESP32's cannot be: under MicroPython 1.26 to
    1.28, the 255th init() resets its whole group. So that one ticks steadily, and each turn takes
    the last tick before it is due.
    """

    def __init__(self) -> None:
        self._timer: Any = None
        self._tickers: tuple[Ticker, ...] = ()
        self._callback = self._tick  # bound once, since binding allocates
        self._tick_ms = 0  # while it ticks steadily
        self._inits = self._chance = self._armed_ms = 0
        self._dodged = False  # in this tick
        self._in_turn: Ticker | None = None

    def take(self) -> None:
        """Raise OSError if the board has no timer to give."""
        self._timer = self._timer or _board.new_timer()
        self._chance = self._chance or _board.ticks_ms() % 65536

    def serve(self, tickers: "tuple[Ticker, ...]") -> None:
        self._tickers = tickers
        periods = [ticker.period_ms for ticker in tickers]
        if _board.PLATFORM == "esp32" and self._inits >= _FREE_INITS:
            # A program that starts and stops all day leaves it running, and it only gets finer.
            tick_ms = min(periods + [_FINE_TICK_MS])
            if periods and _steady_tick_ms(periods) != self._tick_ms and tick_ms < self._tick_ms:
                self._tick_steadily(tick_ms)
        elif not tickers:
            self._tick_ms = 0
            self._timer.deinit()
        elif _board.PLATFORM == "esp32" or periods[0] < _HUM_PERIOD_MS and len(periods) == 1:
            if _steady_tick_ms(periods) != self._tick_ms:
                self._tick_steadily(_steady_tick_ms(periods))
        else:
            self._tick_ms = 0
            self._arm_for_next_turn()

    def random_ms(self) -> int:
        self._chance = chance = (75 * self._chance + 74) % 65537
        return chance % 20 + chance // 20 % 17

    def dodge_hum(self) -> None:
        """Coarse ticks offer no choice of moment, so wait a little, once for all the monitors."""
        if not self._dodged:
            self._dodged = True
            _board.sleep_ms(self.random_ms())

    def _tick_steadily(self, tick_ms: int) -> None:
        self._tick_ms = tick_ms
        self._inits += 1
        self._arm(tick_ms)

    def _arm_for_next_turn(self) -> None:
        wait_ms = _LONGEST_MS
        for ticker in self._tickers:
            own_ms = _board.ticks_diff(ticker.due, _board.ticks_ms())
            if own_ms < wait_ms:  # a board's min() is slow
                wait_ms = own_ms if own_ms > 0 else 1
        self._arm(wait_ms)

    def _arm(self, wait_ms: int) -> None:
        # Periodic, so that a tick that is lost or cut short is followed by another.
        timer, self._armed_ms = self._timer, wait_ms
        timer.init(mode=timer.PERIODIC, period=wait_ms, callback=self._callback)

    def _tick(self, _: object) -> None:
        try:
            self._give_turns()
        except BaseException:  # Ctrl-C can land here, and a traceback would garble the REPL
            self._count_lost_turn()

    def _count_lost_turn(self) -> None:
        ticker, self._in_turn = self._in_turn, None
        if ticker:
            ticker.missed += 1

    def _give_turns(self) -> None:
        # Apart from _tick(), as MicroPython would put one larger function's variables on the heap.
        tick_ms = self._tick_ms
        if tick_ms:
            self._dodged = False
        elif self._armed_ms < _HUM_PERIOD_MS // 2 and self._tickers:
            self._arm(_HUM_PERIOD_MS)  # a short wait would fill the queue during the samples
        for ticker in self._tickers:
            self._in_turn = ticker
            ticker.take_turns(tick_ms or 1)
        self._in_turn = None
        if self._tickers and not self._tick_ms:
            self._arm_for_next_turn()


def _steady_tick_ms(periods: "list[int]") -> int:
    """Return the longest tick that serves all these periods."""
    fastest = min(periods)
    for tick_ms in _COARSE_TICKS_MS:  # the wait against hum must be a small share of the time
        if fastest >= 20 * tick_ms and not any([period % tick_ms for period in periods]):
            return tick_ms
    if max(periods) < _HUM_PERIOD_MS and not any([period % fastest for period in periods]):
        return fastest
    return min(fastest, _FINE_TICK_MS)


_timer = SharedTimer()
