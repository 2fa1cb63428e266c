"""Alarms, which change only on sure evidence, and only on evidence newer than their last change.

A level or a rate is judged by the trend's lines, the shortest first, and the first that is sure
decides. `within_s` asks the same Estimate as the status does.
"""

from .._trend.ladder import SURE, error_at
from .._trend.outlook import Outlook, stretches_of
from .._trend.trend import FEWEST, MOVED
from ._pins import Output
from ._rules import FUNCTION_GAP_MS, MOST_ALARMS, Evidence, Rule, proven_past

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from .._trend.ladder import Stretch
    from .._trend.trend import Trend
    from ._rules import Reading
    from ._sampler import Sampler

_SURE_SLOPE = 7  # standard errors: a step in the middle of a line gives it a slope of 6.5
_SAMPLES_A_VERDICT, _FASTEST_MS, _SLOWEST_MS = 4, 750, 10_000  # between verdicts
_MOST_TOO_DEEP = 8
_NEVER = -(1 << 60)
_LATE_SHARE = 32  # a forecast may be a 32nd of `within_s` out of date
_LEAST_LIFE_S, _IDLE_S = 20, 1800  # of an Outlook; and of a verdict, while the level rests


class Alarm:
    """What monitor.alarm() returns, and its callback is given."""

    def __init__(self, alarms: "Alarms", state: "AlarmState") -> None:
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


class AlarmState:
    """The rule holds while the level or the rate is `past` its limit, or the level is `coming`."""

    alarm: Alarm
    output: "Output | None" = None
    new = True  # it has had no sample, no first look and no saved state
    active = announced = False  # the second is what the callback last saw
    past = coming = False
    known = False  # some line has been sure since the samples began
    foreseen = True  # a settling curve has nothing to say against the level's verdict
    times_on = 0
    since = _NEVER  # the start of the line that last changed `past`, in ms
    held_ms = 0  # for how long the rule has been seen to hold
    clear_until, clear_level = _NEVER, 0.0  # the forecast was well clear of the limit, from there

    def __init__(self, rule: Rule) -> None:
        self.rule = rule

    def turn_on(self, now: int) -> None:
        """On evidence that the lines do not have, so only later samples can turn it back."""
        self.known = True
        if not self.past:
            self.since, self.past = now, True
        self.settle()

    def judge(self, lines: "Iterable[Stretch]", quantum: float) -> None:
        rule, latest = self.rule, None
        for line in lines:
            if line.start < self.since:
                break
            if rule.on_rate:  # one count of a coarse sensor can tilt a line
                past = line.slope - rule.limit
                sure = abs(past) > _SURE_SLOPE * line.slope_error + quantum / (2 * line.age or 1)
            else:
                past, error = line.level - rule.limit, error_at(line, 0)
                mean = past - line.slope * line.age  # twice as well known as the line's end
                sure = abs(past) > SURE * error or (mean * past > 0 and abs(mean) > 4 * line.error)
                # A long line's level rests on the size of every step that was taken out of it.
                latest = latest or (past, error)
                sure = sure and (latest[0] * past > 0 or abs(latest[0]) < latest[1])
            if sure:
                self.known = True
                if self.past != (rule.sign * past > 0):
                    self.since, self.past = line.start, not self.past
                break

    def is_coming(self, outlook: Outlook, age_s: float) -> "bool | None":
        rule = self.rule
        return outlook.crosses(rule.sign, rule.limit, age_s, rule.within_s)

    def rest(self, outlook: Outlook, now: int) -> None:
        """Ask no more for a while, if the forecast is clear of the limit for that much longer."""
        rule = self.rule
        idle_s = min(outlook.run_s / 4, max(rule.within_s / 5, _IDLE_S))
        age_s = (now - outlook.end) / 1000
        if outlook.crosses(rule.sign, rule.limit, age_s, rule.within_s + idle_s) is False:
            self.clear_until, self.clear_level = now + round(1000 * idle_s), outlook.present

    def is_idle(self, now: int, level: float) -> bool:
        """Whether the level has moved too little since it was clear to reach the limit in time."""
        move, distance = level - self.clear_level, self.rule.limit - self.clear_level
        return now < self.clear_until and _LATE_SHARE * abs(move) < abs(distance)

    def settle(self) -> None:
        if not (self.past or self.coming):
            self.held_ms = 0
        on = (self.past or self.coming) and self.held_ms >= 1000 * self.rule.for_s
        self.times_on += on and not self.active
        self.active = on


class Alarms:
    """A sampler's alarms."""

    def __init__(self, sampler: "Sampler") -> None:
        self._sampler, self.evidence = sampler, Evidence(sampler)
        self.wants_look = False  # some alarm is new
        self.states: list[AlarmState] = []  # replaced whole, since a callback may add or cancel
        self._resume: Any = None  # gives its saved state to an alarm that is set after restore()
        self.samples = self.waited_ms = 0  # since the last verdict
        self._outlook: Any = None
        self._moves = 0  # the trend's count of moves and restarts, when that outlook was made
        self._too_deep = 0  # tries in a row at a new outlook

    def add(self, given: "dict[str, Any]") -> Alarm:
        state = AlarmState(Rule(given))
        pin = state.rule.pin
        if len(self.states) == MOST_ALARMS:
            raise ValueError("a monitor takes at most %d alarms" % MOST_ALARMS)
        if pin is not None:
            state.output = Output(pin, self._sampler.settings["pin"])
        state.alarm = Alarm(self, state)
        if self._resume:
            self._resume(state)
        if not self.evidence.blind():
            self._judge([state])
        self.states, self.wants_look = self.states + [state], True
        self._act()
        return state.alarm

    def remove(self, state: AlarmState) -> None:
        self.states = [other for other in self.states if other is not state]
        state.active = state.announced = False
        output, state.output = state.output, None
        if output:
            output.release()

    def first_look(self, pace_ms: int, timed: bool) -> None:
        """Turn on the new alarms whose level is past already, without waiting for five samples.

        A function that step() drives may be replaying a log, so only a pin is worth more calls.
        """
        new = [state for state in self.states if state.new]
        rules = [s.rule for s in new if not (s.rule.on_rate or s.known)]
        if self._sampler.settings["pin"] is None:
            rules = [r for r in rules if pace_ms > FUNCTION_GAP_MS and (timed or r.pin is not None)]
        if not self.evidence.unit_doubt():
            rules = self.evidence.surely_past(rules)
            for state in new:
                if state.rule in rules:
                    state.turn_on(self._sampler.trend.end)
        for state in new:
            state.new = False
        self.wants_look = False
        self._act()

    def check(self, dt_ms: int) -> None:
        """Take note of the monitor's latest sample."""
        bound = self.evidence.bound()
        if bound:
            self._take_bound(bound)
        if self._sampler.unlearned:
            return
        self.samples += 1
        self.waited_ms += dt_ms
        trend, wait_ms = self._sampler.trend, _SLOWEST_MS
        if self.samples >= _SAMPLES_A_VERDICT:
            wait_ms = _FASTEST_MS if trend.gate else 0
        # The first samples and the held ones get a verdict as soon as they are enough.
        enough = trend.held and (MOVED if trend.gate else FEWEST) <= len(trend.held) <= MOVED
        if enough or self.waited_ms >= wait_ms:
            self._give_verdicts()

    def restart(self) -> None:
        """Forget the samples. Each alarm keeps its state until new ones are sure."""
        self._outlook, self._resume, self.evidence.rail_run = None, None, 0
        uncalibrated = self.evidence.is_uncalibrated()  # no sample could turn them off
        for state in self.states:
            state.known, state.since, state.clear_until = False, _NEVER, _NEVER
            if uncalibrated:
                state.past = state.coming = False
                state.settle()
        if uncalibrated:
            self._act()

    def doubt(self, state: AlarmState) -> "str | None":
        if state not in self.states:
            return "cancelled"
        return self.evidence.blind() or (None if state.known and state.foreseen else "not sure yet")

    def warnings(self, only: "Alarm | None" = None) -> "list[tuple[str, str]]":
        found = []
        for state in self.states:
            if only in (None, state.alarm):
                found.append(("limit out of reach", self.evidence.out_of_reach(state.rule)))
                found.append(("risky pin", state.output.risk if state.output else None))
        return [(name, why) for name, why in found if why]

    def facts(self) -> "list[dict[str, Any]]":
        return [
            {
                "name": state.alarm.name,
                "rule": state.rule.text,
                "active": state.active,
                "cannot_tell": self.doubt(state),
                "times_on": state.times_on,
            }
            for state in self.states
        ]

    def restore(self, resume: "Callable[[AlarmState], None]", counts: "tuple[int, ...]") -> None:
        self.restart()
        self._resume, (self.evidence.rail_run, self.samples, self.waited_ms) = resume, counts
        for state in self.states:
            resume(state)
        self._act()

    def _take_bound(self, bound: "Reading") -> None:
        for state in self.states:
            if proven_past(state.rule, bound) > 0:
                state.turn_on(self._sampler.trend.end)
        self._act()

    def _give_verdicts(self) -> None:
        waited_ms, self.samples, self.waited_ms = self.waited_ms, 0, 0
        if not self.evidence.blind():
            for state in self.states:
                if state.rule.for_s and (state.past or state.coming):
                    state.held_ms += waited_ms
            self._judge(self.states)
            self._act()

    def _judge(self, states: "list[AlarmState]") -> None:
        trend = self._sampler.trend
        for state in states:
            state.judge(stretches_of(trend), trend.quantum.size)
            # While a few samples are held, nobody knows yet whether they are spikes.
            if state.rule.within_s and not (trend.gate and 0 < len(trend.held) < MOVED):
                self._foresee(state, trend)
            state.settle()

    def _foresee(self, state: AlarmState, trend: "Trend") -> None:
        """An Estimate takes a Pico many samples' time. So its outlook serves for a while, but no
        alarm changes without a new one.
        """
        now, moves, gate = trend.end, trend.moves + trend.restarts, trend.gate
        if gate and moves == self._moves and state.is_idle(now, gate.height):
            return
        outlook, coming = self._outlook, None
        age_s = (now - outlook.end) / 1000 if outlook else 0
        stale = not outlook or moves != self._moves
        life_s = max(state.rule.within_s / _LATE_SHARE, _LEAST_LIFE_S)
        stale = stale or age_s > min(outlook.run_s / 3, life_s)
        if not stale:
            coming = state.is_coming(outlook, age_s)
        if stale or (age_s and coming is not None and coming != state.coming):
            try:
                estimate = self._sampler.estimate()
                outlook = Outlook(estimate, estimate.course())
            except RuntimeError:  # the interrupted program has left too little stack, for now
                self._too_deep += 1
                if self._too_deep > _MOST_TOO_DEEP:
                    raise
                return
            self._outlook, self._moves, self._too_deep = outlook, moves, 0
            coming = state.is_coming(outlook, 0)
        if coming is not None:
            state.coming, state.known = coming, state.known or coming
        state.clear_until = _NEVER
        state.foreseen = coming is not None or state.past or outlook.confirms
        if gate and coming is False:
            state.rest(outlook, now)

    def _act(self) -> None:
        for state in self.states:
            if state.output:  # every time, so that Ctrl-C cannot leave a pin behind its alarm
                state.output.set(state.active, tentative=state.new and not state.known)
        for state in self.states:
            if state.announced != state.active:
                state.announced = state.active
                try:
                    if state.rule.callback:
                        state.rule.callback(state.alarm)
                except Exception as error:
                    self._sampler.last_error = error
