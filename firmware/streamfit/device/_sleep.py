"""A monitor's trend and alarms, kept on flash across a deep sleep."""

from .._saved.codec import checksum, dump
from .._saved.files import read_or_set_aside, write
from .._trend.records import restore, restore_first_version, trend_record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._trend.trend import Trend
    from ._alarms import Alarms, AlarmState
    from ._rules import Rule
    from ._sampler import Sampler

_VERSION = 2


def save(sampler: "Sampler", stem: str) -> None:
    def fields() -> "list[Any]":
        alarms, history = sampler.alarms, sampler.history
        losses = [history.lost, history.unmarked] if history else [0, 0]
        return [_VERSION, trend_record(sampler.trend), alarms and _alarms_record(alarms), losses]

    record = ["trend", _fingerprints(sampler)[-1]] + sampler.alone(fields)
    write(stem + ".trend", lambda emit: dump(record, emit))


def wake(sampler: "Sampler", stem: str, alarms: "Callable[[], Alarms]") -> bool:
    trend = sampler.new_trend()  # first, as it needs a larger gap in the heap than the rest

    def build(fields: "list[Any]") -> "tuple[Trend, Any, tuple[int, int]] | None":
        if type(fields[0]) is not int:  # the first version gave no number
            restore_first_version(trend, *fields[:2])
            return trend, any(fields[2:]) and _first_alarms(fields[2], trend.end), (0, 0)
        if fields[0] > _VERSION:
            return None
        _, record, saved_alarms, (lost, unmarked) = fields
        restore(trend, record)
        return trend, saved_alarms and _checked_alarms(*saved_alarms), (int(lost), int(unmarked))

    def resume(trend: "Trend", saved_alarms: "Any", losses: "tuple[int, int]") -> None:
        sampler.follow(sampler.scale, trend)
        if sampler.history:
            sampler.history.carry_over(*losses)
        if saved_alarms:
            _restore_alarms(alarms(), *saved_alarms)

    try:
        saved = _load(stem, _fingerprints(sampler), build)
    except ValueError as error:
        sampler.last_error, saved = error, None
    if saved:
        sampler.alone(resume, *saved)
    return bool(saved)


def _load(stem: str, fingerprints: "list[int]", build: "Callable[[list[Any]], Any]") -> "Any":
    """Return build(the saved fields), or None if there is no file. Or raise ValueError."""

    def with_fingerprint(record: "Any") -> "tuple[int, Any]":
        if record[0] != "trend":
            raise ValueError("it is not a trend")
        return record[1], build(record[2:])

    saved = read_or_set_aside(stem + ".trend", with_fingerprint)
    if saved and saved[0] not in fingerprints:
        raise ValueError("the saved trend has another sensor or calibration: this one starts anew")
    if saved and not saved[1]:
        raise ValueError("the saved trend has a newer format: upgrade streamfit")
    return saved and saved[1]


def _alarms_record(alarms: "Alarms") -> "list[Any]":
    states = [
        [_identity(s.rule), s.past, s.coming, s.known, s.since, s.held_ms] for s in alarms.states
    ]
    return [states, alarms.evidence.rail_run, alarms.samples, alarms.waited_ms]


def _restore_alarms(alarms: "Alarms", states: "list[Any]", *counts: int) -> None:
    def resume(state: "AlarmState") -> None:
        for saved in states:
            if _is_same(_identity(state.rule), saved[0]):
                states.remove(saved)
                if not alarms.evidence.is_uncalibrated():
                    state.past, state.coming, state.known = map(bool, saved[1:4])
                    state.since, state.held_ms, times_on = saved[4], saved[5], state.times_on
                    state.settle()
                    state.announced, state.new, state.times_on = state.active, False, times_on
                break

    alarms.restore(resume, counts)


def _identity(rule: "Rule") -> "list[Any]":
    """Return what a rule's saved state is found by. The wording is no part of that."""
    return [rule.kind, rule.limit, rule.within_s, rule.for_s, str(rule.name), str(rule.pin)]


def _is_same(identity: "list[Any]", saved: "list[Any]") -> bool:
    # The first files kept only six or seven digits.
    return all(
        a == b if isinstance(a, str) else abs(a - float(b)) <= 1e-5 * abs(a)
        for a, b in zip(identity, saved)
    )


def _checked_alarms(states: "Any", *counts: "Any") -> "list[Any]":
    rail_run, samples, waited_ms = map(int, counts)
    checked = []
    for (kind, limit, within_s, for_s, name, pin), past, coming, known, since, held_ms in states:
        identity = [kind, float(limit), float(within_s), float(for_s), name, pin]
        checked.append([identity, past, coming, known, int(since), int(held_ms)])
    return [checked, rail_run, samples, waited_ms]


def _first_alarms(record: "Any", end: int) -> "list[Any]":
    """Version 1 named each rule in words, as "below 3.3 within 2 h, name, pin"."""
    now, _, saved = record
    states = []
    for text, active, known, since, _ in saved:
        rule, rest = text.split(", ", 1)
        kind, limit, *within = rule.replace("slope ", "slope_").replace("/s", "").split()
        seconds = float(within[1]) * {"s": 1, "min": 60, "h": 3600}[within[2]] if within else 0
        identity = [kind, limit, seconds, 0] + rest.rsplit(", ", 1)
        states.append(
            [identity, active and not within, active and seconds, known, since - now + end, 0]
        )
    return _checked_alarms(states, 0, 0, 0)


def _fingerprints(sampler: "Sampler") -> "list[int]":
    """Return numbers that change with the meaning of a monitor's values. It saves the last."""
    settings, steps = sampler.settings, sampler.scale.meaning()
    meaning = [sampler.sensor.identity, settings["divider"], settings["model"], steps]
    found = [checksum(meaning)]
    if settings["pin"] is None and settings["unit"]:  # all that tells two functions apart
        found.append(checksum(meaning + [settings["unit"]]))
    return found
