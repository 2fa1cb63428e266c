"""One pass over the fitted rows: their range, the worst error, and some of them to plot."""

import math
import random
from dataclasses import dataclass

import numpy as np

from .fitting import Fitted
from .spool import Rows, Sample, Selection, Spool, among, joined

MOST_SHOWN = 2000  # samples that are plotted, and tested for curvature


@dataclass(frozen=True)
class Residuals:
    low: float  # of x, as it was read
    high: float
    worst: Sample
    worst_error: float
    lingering: float  # the correlation of each error with the one before
    shown: Rows  # all of them, or a random share with the worst


def measure(spool: Spool, selection: Selection, curve: Fitted) -> Residuals:
    lowest = highest = worst = (-math.inf, selection.start)  # a size, and minus its place
    squares = products = 0.0
    for rows, _ in spool.blocks(selection):
        errors = rows.y - curve.heights(rows.inputs, spool.origins)
        lowest, highest, worst = (
            max(best, (sizes.max(), -rows.places[sizes.argmax()]))
            for best, sizes in ((lowest, -rows.x), (highest, rows.x), (worst, abs(errors)))
        )
        with np.errstate(all="ignore"):
            errors *= np.sqrt(rows.w)
            squares, products = squares + errors @ errors, products + errors[1:] @ errors[:-1]
    low, high, far = (spool.sample(-place) for _, place in (lowest, highest, worst))
    error = abs(far.y - curve.height(far.inputs if len(far.inputs) > 1 else far.inputs[0]))
    lingering = float(products) / float(squares) if 0 < squares < math.inf else 0
    shown = some_of(spool, selection, MOST_SHOWN, also=-worst[1])
    return Residuals(low.inputs[0], high.inputs[0], far, error, lingering, shown)


def some_of(spool: Spool, selection: Selection, count: int, also: int | None = None) -> Rows:
    """Return about `count` rows of a selection that is not empty, at random and in order."""
    places = range(selection.start, selection.stop)
    picked = random.Random(0).sample(places, min(len(places), count))
    wanted = np.unique(picked + [also] * (also is not None))
    parts = [rows.take(among(rows.places, wanted)) for rows, _ in spool.blocks(selection)]
    return joined(parts)
