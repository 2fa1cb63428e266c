"""The outliers of a whole log or table."""

import numpy as np

from ..mistyped import mistyped
from ..spool import Array, Rows, Selection, Spool
from .jumps import find_jumps
from .noise import LARGEST, outlier_sds, rounding_sd, series_of, spread
from .order import Order
from .spikes import FEWEST_ROWS, find_spikes

_MARGIN_ROWS = 2048  # the longest dropout that is sure to be seen whole
_SHORT_TABLE = 40
_FASTEST_DECAY = 50  # the ratio of one step to the next


def find_outliers(spool: Spool, order: Order, known: Array, model: str | None) -> Array:
    """Return their places in order, with those `known`. `model` names the curve, if one is set."""
    found = [order.strays, known]
    others = Selection(0, spool.count, np.union1d(order.misplaced, known))
    for rows, own in spool.blocks(others, _MARGIN_ROWS):
        if rows.inputs.shape[1] > 1:
            far = off_the_plane(rows, spool.count)[0]
        else:
            if not order.is_log:
                rows = rows.take(np.argsort(rows.x, kind="stable"))
            elif order.newest_first:
                rows = rows.take(slice(None, None, -1))
            far = find_spikes(series_of(rows.x, rows.y, rows.w), spool.count)
            if spool.count <= _SHORT_TABLE and not len(order.restarts):
                far = _with_mistyped(rows, far, model) & ~_fast_decay(rows.y)
        found.append(rows.places[far & own.holds(rows.places)])
    return np.unique(np.concatenate(found))


def _with_mistyped(rows: Rows, far: Array, model: str | None) -> Array:
    """A short table has too few neighbours to go by, so ask what curve the other rows follow."""
    rest = np.flatnonzero(~far)
    series = series_of(rows.x, rows.y, rows.w).take(rest)
    if find_jumps(series, np.ptp(series.y)):
        return far  # no curve follows a jump, and the one that tries blames a row beside it
    points = np.column_stack([rows.x[rest], rows.y[rest], series.w]).tolist()
    suspect = mistyped(points, model)
    if not suspect or abs(points[suspect.index][1] - suspect.expected) < 5 * rounding_sd(rows.y):
        return far
    return far | (np.arange(len(far)) == rest[suspect.index])


def _fast_decay(y: Array) -> Array:
    """Pick out two rows at an end that fall by ever smaller steps to a level rest."""
    steep = np.zeros(len(y), bool)
    if len(y) >= FEWEST_ROWS:
        for way in (slice(None), slice(None, None, -1)):
            first, second = np.diff(y[way][:3])
            is_level = abs(second) > max(np.ptp(y[way][2:]), 5 * rounding_sd(y))
            steep[way][:2] = is_level and 2 < first / second < _FASTEST_DECAY
    return steep


def off_the_plane(rows: Rows, total: int) -> tuple[Array, Array]:
    """With several inputs no row has neighbours. Return those far from the fit, and its slopes."""
    y, w = np.clip(rows.y, -LARGEST, LARGEST), np.clip(rows.w / np.median(rows.w), 1e-12, 1e12)
    inputs = rows.inputs / 2 - rows.inputs[0] / 2
    scales = np.maximum(abs(inputs).max(0), 1e-300)
    design = np.column_stack([np.ones(len(y)), inputs / scales]) * np.sqrt(w)[:, None]
    floor, target = rounding_sd(y), y * np.sqrt(w)
    far = np.zeros(len(y), bool)
    while True:
        rest = np.flatnonzero(~far)
        inverse = np.linalg.pinv(design[rest])
        solution = inverse @ target[rest]
        freedom = len(rest) - design.shape[1] - 1
        if freedom < 2 or far.mean() > 0.3:
            break
        unforced = np.maximum(1 - np.einsum("ij,ji->i", design[rest], inverse), 1e-9)
        misses = target[rest] - design[rest] @ solution
        sizes = abs(misses) / np.sqrt(unforced)
        if len(rest) > _SHORT_TABLE:
            sd = spread(sizes, floor)
        else:  # the sd of the fit without the worst
            sd = np.sqrt(max(misses @ misses - sizes.max() ** 2, 0) / freedom + floor**2)
        worst = sizes > max(outlier_sds(total, freedom) * sd, 0.9 * sizes.max() / len(rest) ** 0.5)
        if len(rest) <= _SHORT_TABLE:
            worst &= sizes == sizes.max()
        if not worst.any():
            break
        far[rest[worst]] = True
    return far, solution[1:] / scales / 2
