"""The one point of a short table that is probably mistyped.

The suspect is the point whose absence lets some family fit best. It is named only if that fit is
far better than any family manages with every point, so a wrong model alone accuses nobody.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import geometric_mean

from .choosing import (
    FAMILIES,
    Candidate,
    Point,
    as_point,
    assess,
    beats,
    coefficient_count,
    learned,
    outside,
    rank,
    weight,
)

LEAST_POINTS, MOST_POINTS = 5, 100
_HARMLESS = 0.002  # of y's range: a miss this small is the rounding of the last digit
_WORST_TRIED = 3
_CLOSELY = 0.006  # of y's range
_SUPPLE = ("poly4", "poly5", "poly6")  # for a table that no simple family follows


@dataclass(frozen=True)
class Suspect:
    index: int
    expected: float  # the y that the other points give at its x


def mistyped(points: Sequence[Sequence[float]], model: str | None = None) -> Suspect | None:
    """Return the suspect, if there is one. `model` is tried beside the usual families."""
    n = len(points)
    if not LEAST_POINTS <= n <= MOST_POINTS:
        return None
    table = [as_point(point) for point in points]
    usual = list(FAMILIES)
    if model not in (None, "table", "settling", *FAMILIES):
        usual.append(str(model))
    supple = [name for name in _SUPPLE if 2 * coefficient_count(name) < n and name not in usual]

    trials = []
    for name in usual + supple:
        if coefficient_count(name) <= n - 3 and (index := _most_in_the_way(name, table)) >= 0:
            trial = assess(name, table[:index] + table[index + 1 :])
            if trial.score is not None:
                trials.append((trial.score, index, trial))
    if not trials:
        return None
    _, index, without = min(trials, key=lambda trial: trial[0])

    size = coefficient_count(without.name)
    rivals = [name for name in usual if coefficient_count(name) <= n - 2]
    rivals += [name for name in supple if coefficient_count(name) <= size + 1]
    level = 1 - 0.1 / n**2  # a longer table has more points, and more families, to be unlucky with
    if not beats(without, min(assess(name, table).rss for name in rivals), level):
        return None
    if not beats(without, _rss_if_noise_grows(table), level):
        return None
    return _suspect(table, index, without)


def _rss_if_noise_grows(table: list[Point]) -> float:
    """Return the least RSS if noise is a share of y, on the scale of an RSS with even noise."""
    ys = [y for _, y, _ in table]
    if not 0 < 3 * min(ys) < max(ys) < 1e12 * min(ys):
        return math.inf
    middle = geometric_mean(ys)  # at which the two likelihoods can be compared
    relative = [(x, y, w * (middle / y) ** 2) for x, y, w in table]
    scale = sum(w for _, _, w in relative) / sum(w for _, _, w in table)
    return scale * min(assess(name, relative).rss for name in ("line", "exp", "power"))


def _most_in_the_way(name: str, table: list[Point]) -> int:
    """Return the index of the point without which this family fits best, or -1."""
    misfits = [i for i, (x, y, _) in enumerate(table) if outside(name, x, y)]
    if misfits:
        return misfits[0]
    scatters = {}
    try:
        model = learned(name, table)
        fit = model.fit()
        misses = [(w * (y - fit.predict(x)) ** 2, i) for i, (x, y, w) in enumerate(table)]
        # A point at an end pulls the curve to itself, so its own miss may be small.
        ends = table.index(min(table)), table.index(max(table))
        for i in sorted({*ends, *(i for _, i in sorted(misses)[-_WORST_TRIED:])}):
            x, y, w = table[i]
            model.forget(x, y, w * weight(name, y))
            scatters[i] = model.fit().residual_sd or 0
            model.learn(x, y, w * weight(name, y))
    except (ValueError, OverflowError):  # too few distinct x, or numbers past a limit
        return -1
    return min(scatters, key=scatters.__getitem__)


def _suspect(table: list[Point], index: int, without: Candidate) -> Suspect | None:
    (x, y, _), others = table[index], table[:index] + table[index + 1 :]
    try:
        expected = learned(without.name, others).fit().predict(x)
    except ValueError:  # the curve of the others does not reach this x
        return None
    miss = abs(y - expected)
    if miss <= _HARMLESS * _range_of_y(others):
        return None
    slipped_point = min(abs(y * 10 - expected), abs(y / 10 - expected)) < miss / 10
    if not slipped_point and _carries_on(table[index], others) and not _extrapolates(others):
        return None  # real curves often end in a knee, or flatten where the ADC saturates
    return Suspect(index, expected)


def _carries_on(point: Point, others: list[Point]) -> bool:
    """Whether the point lies at one end of the others, and does not turn back."""
    first, last = min(others), max(others)
    end, far_end = (first, last) if point[0] <= first[0] else (last, first)
    is_inside = first[0] < point[0] < last[0]
    return not is_inside and (point[1] - end[1]) * (end[1] - far_end[1]) >= 0


def _extrapolates(points: list[Point]) -> bool:
    """Whether a simple family follows these points closely, and leaves only noise."""
    best = rank(points)[0]
    if best.left_out or best.rss > best.freedom * (_CLOSELY * _range_of_y(points)) ** 2:
        return False
    fit = learned(best.name, points).fit()
    errors = [y - fit.predict(x) for x, y, _ in sorted(points)]
    if max(map(abs, errors)) < _HARMLESS / 10 * _range_of_y(points):
        return True
    # Durbin and Watson's ratio of these two is about 2 for noise, and small for a smooth wave.
    return sum((a - b) ** 2 for a, b in pairwise(errors)) > 1.3 * sum(e * e for e in errors)


def _range_of_y(points: list[Point]) -> float:
    return max(y for _, y, _ in points) - min(y for _, y, _ in points)
