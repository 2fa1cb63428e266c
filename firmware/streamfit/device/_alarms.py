"""Alarms, which change only on sure evidence, and only on evidence newer than their last change.

They judge the lines of `_trend.recent`, the shortest first, and the first that is sure decides.
"""

from math import sqrt

from .._exact import FitError
from .._trend.recent import Line, Recent
from . import _board
from ._alarms_rule import MOST_ALARMS, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from .._trend.view import View

    Saved = tuple[int, Recent, dict[str, list[Any]]]  # the time, and each rule's state

# How many standard errors make sure. They are many, as every line is asked again and again, and
# because a step in the middle of a line gives it a slope of 6.5.
_SURE_LEVEL, _SURE_SLOPE = 5, 7
_FASTEST_MS = 50  # a faster monitor's alarms take only some of its samples
_SLOW_MS = 10_000  # samples this far apart are each judged, and not only every fourth


class Alarm:
    """What monitor.alarm() returns, and its callback is given."""

    def __init__(self, alarms: "Alarms", state: "_State") -> None:
        self._alarms, self._state = alarms, state
        self.name = state.rule.name or state.rule.text

    @property
    def active(self) -> bool:
        return self._state.active

    @property
    def cannot_tell(self) -> "str | None":
        """Why `active` may be out of date, or None."""
        return self._alarms.doubt(self._state)

    def cancel(self) -> None:
        """Stop watching, and turn off without a call to the callback."""
        self._alarms.remove(self._state)

    def __repr__(self) -> str:
        doubt = self.cannot_tell
        stays = "cannot tell (%s), stays " % doubt if doubt else ""
        return "%s: %s%s" % (self.name, stays, "on" if self.active else "off")


class _State:
    alarm: Alarm
    output: "Any" = None
    active = announced = False  # the second is what the callback last saw
    known = False  # some line has been sure
    times_on = 0
    since = -(1 << 62)  # the start of the line that last changed it
    approach = 0.0  # that line's slope towards the limit

    def __init__(self, rule: Rule) -> None:
        self.rule = rule

    def judge(
        self, lines: "Iterable[tuple[Line, float]]", now: int, step: float, curve: "Any"
    ) -> None:
        """With a settling `curve`, the lines say only where the level is, and it says the rest."""
        rule, low, high = self.rule, -1e38, 1e38
        ahead = rule.within_s
        forecast = curve and ahead and curve.forecast(rule, now)
        for line, sd in lines:
            # From here on, more is worse, and a level's limit is at 0.
            seconds, slope = (now - line.middle) / 1000, rule.sign * line.slope
            level = rule.sign * (line.mean - (0 if rule.on_rate else rule.limit)) + slope * seconds
            error = _SURE_LEVEL * sd * sqrt(1 / line.count + seconds**2 / line.spread)
            low, high = max(low, level - error - step), min(high, level + error + step)
            if low > high or line.start < self.since:  # a shorter line has seen what this has not
                break
            # One count of a coarse sensor can be all of a line's slope.
            slack = (_SURE_SLOPE * sd + step * sqrt(line.count / 12)) / sqrt(line.spread)
            if rule.on_rate:
                past = slope - rule.sign * rule.limit
                on, off = past > slack, past < -slack
            else:
                # Once the slope is sure, only the moment is in doubt: a long line can be bolder.
                doubt = sd * sqrt(1 / line.count + (seconds + ahead) ** 2 / line.spread)
                coming = slope > slack and level + slope * ahead > (1 + 256 / line.n) * doubt
                worst = slope + slack
                if self.active:  # after a refill, it is enough that the old rate would be safe
                    worst = min(max(self.approach, slope - slack), worst)
                clear = level + error + max(worst, 0) * ahead < 0
                if forecast:
                    coming, clear = forecast
                elif curve and ahead:  # a line overshoots what settles, so it can only say "clear"
                    self.known, coming = self.known and not coming, False
                else:
                    self.known |= level < -error
                on, off = level > error or coming, level < -error and clear
            if on or off:
                self.known = True
                if on != self.active:
                    approach, times_on = slope if slope > slack else 0.0, self.times_on + on
                    self.since, self.approach = line.start, approach
                    self.active, self.times_on = on, times_on
                break


class Alarms:
    """A monitor's alarms. `blind` gives why its latest sample is no evidence, or None."""

    def __init__(
        self,
        settings: "dict[str, Any]",
        view: "Callable[[], View]",
        blind: "Callable[[], str | None]",
        report: "Callable[[Exception], None]",
    ) -> None:
        self._settings, self._view, self._blind, self._report = settings, view, blind, report
        self._states: list[_State] = []  # replaced whole, since a callback may add or cancel
        self._restored: dict[str, list[Any]] = {}  # also for alarms that are set after restore()
        self._recent, self._now, self._turn = Recent(), 0, 0
        self._curve = None
        if settings["shape"] == "settling":
            from ._alarms_settling import SettlingForecast

            self._curve = SettlingForecast(view)

    def add(self, given: "dict[str, Any]") -> Alarm:
        state = _State(Rule(given))
        pin = state.rule.pin
        if len(self._states) == MOST_ALARMS:
            raise ValueError("a monitor takes at most %d alarms" % MOST_ALARMS)
        if pin is not None:
            if pin == self._settings["pin"]:
                raise ValueError("an alarm cannot drive pin %d, which the monitor reads" % pin)
            state.output = _board.output_pin(pin)
        state.alarm = Alarm(self, state)
        if not self._resume(state) and not self._blind():
            recent = self._recent
            state.judge(
                list(recent.lines()) or self._whole_run(), self._now, recent.step, self._curve
            )
        self._states = self._states + [state]
        self._act()
        return state.alarm

    def remove(self, state: _State) -> None:
        self._states = [other for other in self._states if other is not state]
        state.active = state.announced = False
        self._drive(state)

    def check(self, dt_ms: int, value: "float | None") -> None:
        """Take the monitor's sample, which is None if it is no evidence."""
        self._now += dt_ms
        self._turn = (self._turn + 1) % (_FASTEST_MS // self._settings["period_ms"] or 1)
        recent = self._recent
        if value is not None and not self._turn and recent.add(self._now, value, dt_ms >= _SLOW_MS):
            for state in self._states:
                state.judge(recent.lines(), recent.latest, recent.step, self._curve)
            self._act()

    def restart(self) -> None:
        """Forget the samples. Each alarm keeps its state until new ones are sure."""
        self._recent = Recent()
        if self._curve:
            self._curve.forget()
        for state in self._states:
            state.known, state.since, state.approach = False, self._now, 0.0

    def doubt(self, state: _State) -> "str | None":
        if state not in self._states:
            return "cancelled"
        return self._blind() or (None if state.known else "not sure yet")

    def facts(self) -> "list[dict[str, Any]]":
        return [
            {
                "name": state.alarm.name,
                "rule": state.rule.text,
                "active": state.active,
                "cannot_tell": self.doubt(state),
                "times_on": state.times_on,
            }
            for state in self._states
        ]

    def record(self) -> "list[Any]":
        states = [[s.rule.text, s.active, s.known, s.since, s.approach] for s in self._states]
        return [self._now, self._recent.record(), states]

    def parsed(self, record: "Any") -> "Saved":
        now, recent, states = record
        by_rule = {
            rule: [bool(active), bool(known), int(since), float(approach)]
            for rule, active, known, since, approach in states
        }
        return int(now), Recent(recent), by_rule

    def restore(self, saved: "Saved") -> None:
        self.restart()
        self._now, self._recent, self._restored = saved
        for state in self._states:
            if not self._resume(state):
                state.since = _State.since
        self._act()

    def _resume(self, state: _State) -> bool:
        saved = self._restored.get(state.rule.text)
        if saved:
            state.active, state.known, state.since, state.approach = saved
            state.announced = state.active
        return bool(saved)

    def _whole_run(self) -> "list[tuple[Line, float]]":
        """Return the monitor's own line, if it is sound: a first alarm has seen no samples."""
        view = self._view()
        span = view.end - view.start
        try:
            half, curved = view.judge()
            if view.n < 5 or curved or view.spiked or view.changed():
                return []
            spread = view.n * (span / 1000) ** 2 / 12
            sd = max(view.scatter() or 0, (half or 0) / 2 * sqrt(spread))
            start, mean = self._now - span, view.level(-span // 2)
            return [
                (Line(start, start + span // 2, view.n, mean, view.slope(), 0, view.n, spread), sd)
            ]
        except FitError:
            return []

    def _act(self) -> None:
        for state in self._states:
            self._drive(state)  # every time, so that Ctrl-C cannot leave a pin behind its alarm
        for state in self._states:
            if state.announced != state.active:
                state.announced = state.active
                try:
                    if state.rule.callback:
                        state.rule.callback(state.alarm)
                except Exception as error:
                    self._report(error)

    def _drive(self, state: _State) -> None:
        if state.output:
            pin = state.rule.pin
            state.output.value(any(other.active for other in self._states if other.rule.pin == pin))
