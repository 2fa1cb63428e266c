"""What the demo feeds its board, and what it makes of the answers."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from streamfit import linear_regression

from ..board.connection import Board
from ..board.device import Status, duration
from ..plot import Plot
from .background import Readings
from .signals import Battery, Replay

PERIOD_MS = 100


class Story:
    signal: Callable[[float], float]
    settings: dict[str, Any]
    introduction: str
    run_s: int  # of the board's time
    prelude = ""  # runs on the board, just before the monitor starts

    def news(self, status: Status, board: Board) -> Iterator[str]:
        """Yield a line for each thing that happened since the last call."""
        yield from ()

    def plot(self, status: Status, readings: Readings) -> Plot:
        ends = (status.start_s, status.end_s) if status.slope is not None else ()
        curve = [(seconds, status.predict(seconds)) for seconds in ends]
        return Plot(readings, curve=curve, y_label="V", x_label="time", time="elapsed")

    def conclusion(self, slope: float, status: Status, readings: Readings) -> str:
        raise NotImplementedError


class ReplayStory(Story):
    settings = {"average": 8}  # neither robust nor since_change: the truth is every row's line
    run_s = 12

    def __init__(self, log: Replay) -> None:
        self.signal = self._log = log
        log.speed = log.length_s / self.run_s
        change = "compressed" if log.speed > 1 else "stretched"
        self.introduction = (
            f"Replaying {duration(log.length_s)} of log in {self.run_s} s. "
            f"Time is {change}: the board sees {log.speed:.4g} times the slope."
        )

    def conclusion(self, slope: float, status: Status, readings: Readings) -> str:
        slopes = {"fitted": slope / self._log.speed}
        return "Slope, in the log's own time:\n" + _compared(self._log.slope, slopes)


class BatteryStory(Story):
    _LOW_VOLTS, _NOTICE_S = 2.2, 5

    # One reading to a sample, so that the plain regression is given the very same numbers.
    settings = {"robust": True, "since_change": True, "average": 1}
    run_s = 21
    introduction = (
        "A noisy battery drains, sags whenever a radio sends, and is recharged at "
        f"{Battery.RECHARGE_S} s.\nThe board is to warn once it is sure that {_LOW_VOLTS} V "
        f"is under {_NOTICE_S} s away."
    )
    prelude = (
        "warned_ms = []\n"
        f"monitor.alarm(below={_LOW_VOLTS}, within_s={_NOTICE_S}, "
        "callback=lambda _: warned_ms.append(time.ticks_diff(time.ticks_ms(), start_ms)))\n"
        f"start_ms = time.ticks_add(time.ticks_ms(), {PERIOD_MS})"
    )

    def __init__(self) -> None:
        self.signal = self._battery = Battery()
        self._told_of_spikes = False
        self._start_s = 0.0
        self._warned_s: float | None = None

    def news(self, status: Status, board: Board) -> Iterator[str]:
        if status.spikes and not self._told_of_spikes:
            self._told_of_spikes = True
            yield _event(status.end_s, f"spikes dropped so far: {status.spikes}")
        if status.since_change and status.start_s != self._start_s:
            self._start_s = status.start_s
            yield _event(status.start_s, "a change: the trend starts again from here")
        if self._warned_s is None and status.facts["alarms"][0]["active"]:
            self._warned_s = board.evaluate("warned_ms[-1]") / 1000
            yield _event(self._warned_s, f"the alarm goes on: {status.facts['alarms'][0]['rule']}")

    def plot(self, status: Status, readings: Readings) -> Plot:
        sags = self._sags(readings)
        others = [reading for reading in readings if reading not in sags]
        crossing = None
        if status.slope and self._warned_s is not None:
            gap_volts = self._LOW_VOLTS - status.predict(status.end_s)
            crossing = (status.end_s + gap_volts / status.slope, self._LOW_VOLTS)
        return replace(
            super().plot(status, [row for row in others if row[0] >= self._start_s]),
            unused=[row for row in others if row[0] < self._start_s],
            outliers=sags,
            changes=[self._start_s] if self._start_s else [],
            crossing=crossing,
        )

    def conclusion(self, slope: float, status: Status, readings: Readings) -> str:
        crossed_s = self._battery.reaches(self._LOW_VOLTS)
        alarm = "No alarm came."
        if self._warned_s is not None:
            alarm = f"The alarm came {crossed_s - self._warned_s:.1f} s before."
        plain = linear_regression(*zip(*readings, strict=True)).slope
        return (
            f"The battery fell to {self._LOW_VOLTS} V at {crossed_s:.1f} s. {alarm}\n"
            f"Slope, by streamfit and by a plain regression on the same {len(readings)} samples:\n"
            + _compared(Battery.SLOPE, {"streamfit": slope, "plain": plain})
        )

    def _sags(self, readings: Readings) -> Readings:
        """The board counts what it drops but keeps no list, so these are the signal's own."""
        depth = 10 * Battery.NOISE_VOLTS
        return [row for row in readings if row[1] < self._battery.true_volts(row[0]) - depth]


def _event(seconds: float, what: str) -> str:
    return f"  {seconds:4.1f} s  {what}"


def _compared(true_slope: float, slopes: dict[str, float]) -> str:
    lines = [f"  {'true':<11}{true_slope:+.5e} V/s"]
    for name, slope in slopes.items():
        error = f"  ({abs(slope / true_slope - 1):.2%} off)" if true_slope else ""
        lines.append(f"  {name:<11}{slope:+.5e} V/s{error}")
    return "\n".join(lines)
