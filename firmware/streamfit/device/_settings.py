"""A monitor's settings: their file, their defaults, and the checks that the command shares."""

import json

from .._exact.numbers import real, shown, whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

DEFAULTS = {
    "pin": None,
    "divider": 1,
    "atten": 11,
    "period_ms": 100,
    "average": 1,
    "noise": None,
    "near_zero": 0.02,
    "near_one": 0.9,
    "window_s": None,
    "unit": None,
    "model": "line",
    "name": None,
    "robust": True,
    "since_change": True,
    "valid": None,
    "battery": None,
    "cells": 1,
    "shape": "line",
    "alarms": None,
    "log_s": None,
}


def settings_in(path: str) -> "dict[str, Any]":
    try:
        with open(path) as file:
            text = file.read().lstrip("\ufeff").strip()
    except (OSError, UnicodeError):
        raise ValueError("the file is missing or not UTF-8: `streamfit flash` writes one")
    if text[:1] + text[-1:] != "{}":  # MicroPython 1.25 accepts an object that is cut short
        raise ValueError('it must hold one JSON object, like {"pin": 26}')
    return json.loads(text)


def checked(given: "Mapping[str, Any]") -> "dict[str, Any]":
    """Return every setting, or raise an error that names the bad one."""
    settings: dict[str, Any] = dict(DEFAULTS)
    for key, value in given.items():
        if key not in DEFAULTS:
            known = ", ".join(sorted(DEFAULTS))
            raise ValueError("there is no setting %s: there are %s" % (shown(key), known))
        if value is not None or DEFAULTS[key] is not None:
            settings[key] = _checked(key, value)
    near = settings["near_zero"], settings["near_one"]
    if not 0 <= near[0] < near[1] <= 1:
        raise ValueError("need 0 <= near_zero < near_one <= 1, not %g and %g" % near)
    if settings["noise"] and settings["average"] < 2:
        raise ValueError("noise needs an average of 2 or more, to see how steady a sample is")
    if settings["battery"] and settings["shape"] != "line":
        raise ValueError("a battery does not settle: leave shape as line")
    if settings["cells"] != 1 and not settings["battery"]:
        raise ValueError("cells needs a battery, such as li-ion")
    span = settings["window_s"], settings["period_ms"]
    if span[0] and round(span[0] * 1000) < 3 * span[1]:
        raise ValueError("window_s of %g holds under 3 samples at a period_ms of %d" % span)
    return settings


def _checked(key: str, value: "Any") -> "Any":
    if key in ("model", "shape", "unit", "name"):
        _check_text(key, value)
        return value
    if key == "alarms":
        return _checked_rules(value)
    if key in ("robust", "since_change"):
        if value not in (False, True):
            raise ValueError("%s must be true or false, not %s" % (key, shown(value)))
        return bool(value)
    if key == "battery":
        from .._trend.battery import checked_battery

        return checked_battery(value)
    if key == "valid":
        if not (isinstance(value, (list, tuple)) and len(value) == 2):
            raise TypeError("valid must be a list like [-40, 80], not " + shown(value))
        low, high = real(value[0], "valid's low end"), real(value[1], "valid's high end")
        if low >= high:
            raise ValueError("valid needs its low end first, not " + shown(value))
        return [low, high]
    if isinstance(value, bool):
        raise TypeError("%s must be a number, not %s" % (key, value))
    limits = {"pin": (0, 63), "period_ms": (1, 86_400_000), "average": (1, 256), "cells": (1, 1000)}
    if key in limits:
        return whole(value, key, *limits[key])
    value = real(value, key)
    if key == "atten" and value not in (0, 2.5, 6, 11):
        raise ValueError("atten must be 0, 2.5, 6 or 11 (dB), not " + shown(value))
    if key == "log_s" and not 1 <= value <= 86_400:
        raise ValueError("log_s must be from 1 to 86400, not " + shown(value))
    if key in ("divider", "noise", "window_s") and not 0 < value < 1e12:
        raise ValueError("%s must be above 0 and below 1e12, not %s" % (key, shown(value)))
    return value


def _checked_rules(rules: "Any") -> "list[dict[str, Any]]":
    from ._rules import MOST_ALARMS, Rule

    if not (isinstance(rules, (list, tuple)) and all(isinstance(rule, dict) for rule in rules)):
        raise TypeError('alarms must be a list like [{"below": 3.3}], not ' + shown(rules))
    if len(rules) > MOST_ALARMS:
        raise ValueError("a monitor takes at most %d alarms" % MOST_ALARMS)
    for rule in rules:
        Rule(rule)
    return list(rules)


def _check_text(key: str, value: "Any") -> None:
    if key == "model":
        if value == "line":  # the default needs no table of kinds
            return
        from .._models.kinds import check_name

        if check_name(value, calibrating=True) > 10:
            raise ValueError("model %s is past a board's limit, poly10" % value)
    elif key == "shape":
        if value not in ("line", "settling"):
            raise ValueError("shape must be line or settling, not " + shown(value))
    elif not isinstance(value, str) or not 0 < len(value) <= 24:
        raise ValueError("%s must be 1 to 24 characters, not %s" % (key, shown(value)))
    elif key == "name" and any(c not in "abcdefghijklmnopqrstuvwxyz0123456789_-" for c in value):
        raise ValueError("name takes only a-z, 0-9, _ and -, not " + shown(value))
