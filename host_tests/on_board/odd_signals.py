"""Seeded mixtures of all that a sensor can do, through a monitor. It runs on any Python."""

import json
import math
import random

from streamfit import FitError
from streamfit.device import Monitor

_SETTINGS = (
    {},
    {},
    {"robust": False, "since_change": False},
    {"window_s": 50_000},
    {"shape": "settling"},
    {"battery": "li-ion"},
)


def _stretch(scale):
    """Yield the readings of one kind of behaviour, with None for a failure."""
    kind, level = random.randrange(10), scale * random.choice((0, 1, 1, 4, -127))
    noise = scale * random.choice((0, 0, 0.001, 0.1))
    for i in range(random.choice((1, 5, 9, 20, 40, 150))):
        y = level + noise * (random.random() - 0.5)
        yield (
            None,
            y,
            y,
            y + scale * i / 100,
            y + scale * (i % 7 < 2),
            y * (random.random() < 0.5),
            scale * (i * 9 % 128),
            scale * round(i / 12),
            y + scale * math.sin(i / 4),
            y + 50 * scale * (random.random() < 0.1),
        )[kind]


def _question(monitor, level):
    status = monitor.status()
    assert "nan" not in json.dumps(status).lower() + repr(monitor), status
    band, ends = monitor.forecast(random.choice((0, 60, 1e6))), monitor.when_interval(level)
    assert band is None or band[1] <= band[0] <= band[2], band
    try:
        when = monitor.when(level)
    except FitError:
        return
    assert when is None or when >= 0
    if ends and ends != (0, 0):
        assert 0 <= ends[0] <= when and (ends[1] is None or when <= ends[1]), (ends, when)


def run(seed):
    """Return the statuses on the way."""
    statuses = []
    random.seed(seed)
    scale, dt_ms = random.choice((1, 1, 1, 1e-9, 1e12)), random.choice((2, 100, 60_000, 3_600_000))
    rules = [{"below": scale / 2, "within_s": 7200}, {"slope_above": scale / 1000, "for_s": 60}]
    settings, reading = dict(random.choice(_SETTINGS), alarms=rules), [0]
    monitor = Monitor(lambda: reading[0], **settings)
    for _ in range(12):
        for reading[0] in _stretch(scale):
            monitor.step(dt_ms * random.choice((1,) * 40 + (0, 3, 500)))
            # Only the sensor may fail, and not the monitor.
            error = monitor.last_error
            assert error is None or "not None" in str(error) or "error value" in str(error), error
        _question(monitor, scale * random.choice((0, 0.5, 3)))
        statuses.append(repr(monitor))
        if random.random() < 0.3:
            monitor.save()
            monitor = Monitor(lambda: reading[0], **settings)
            assert monitor.restore(), monitor.last_error
    return statuses
