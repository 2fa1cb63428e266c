"""The clock, and a periodic Timer that counts the ticks it misses."""

import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# CPython has only the fallbacks.
ticks_ms = getattr(time, "ticks_ms", lambda: time.monotonic_ns() // 1_000_000)  # type: ignore
ticks_diff = getattr(time, "ticks_diff", lambda new, old: new - old)
ticks_add = getattr(time, "ticks_add", lambda ticks, delta: ticks + delta)
sleep_ms = getattr(time, "sleep_ms", lambda ms: time.sleep(ms / 1000))

PLATFORM = sys.platform
MACHINE_NAME = getattr(sys.implementation, "_machine", "")

running: "list[Any]" = []  # the started monitors; a Timer that nothing refers to is collected


class Ticker:
    """Calls `serve` every period. `serve` returns False if it could not take its turn."""

    def __init__(self, period_ms: int, serve: "Callable[[], bool]") -> None:
        self.missed = 0
        self._period_ms = period_ms
        self._serve = serve
        self._timer: Any = None
        self._timer_id = -1
        self._slot = self._rested = self._slow_turns = 0

    def start(self) -> None:
        if PLATFORM not in ("rp2", "esp32"):
            raise OSError("%s has no Timer: call step() to take each sample" % PLATFORM)
        from machine import Timer

        if PLATFORM == "esp32":
            # Programs usually take the low ids.
            ids = (1, 0) if "ESP32C" in MACHINE_NAME.replace("-", "") else (3, 2, 1, 0)
            free = [i for i in ids if all(other._ticker._timer_id != i for other in running)]
            if not free:
                raise OSError("all %d timers are taken: call step() for this sensor" % len(ids))
            self._timer_id = free[0]
        self._slot = ticks_ms()
        self._slow_turns = 0
        self._timer = timer = Timer(self._timer_id)
        timer.init(mode=Timer.PERIODIC, period=self._period_ms, callback=self._tick)

    def stop(self) -> None:
        self._timer.deinit()
        self._timer = None

    def _tick(self, _: object) -> None:
        try:
            now = ticks_ms()
            # Ticks stay queued after stop(). And a sensor slower than its period would starve the
            # REPL, so it rests; one slow turn is only the garbage collector.
            if not self._timer or (self._slow_turns > 1 and ticks_diff(now, self._rested) < 0):
                return
            if self._serve():
                # The queue drops ticks silently, so count periods. Late ones come in a bunch.
                periods = ticks_diff(now, self._slot) // self._period_ms
                self._slot = ticks_add(self._slot, periods * self._period_ms)
                self.missed += periods - 1
                took = ticks_diff(ticks_ms(), now)
                self._slow_turns = self._slow_turns + 1 if took >= self._period_ms else 0
                self._rested = ticks_add(now, 2 * took)
        except BaseException:  # Ctrl-C can land here, and a traceback would garble the REPL
            pass
