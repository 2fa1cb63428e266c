"""The places where a log starts to do something else."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from ..spool import Array, Rows, Selection, Spool
from .jumps import find_jumps
from .noise import Series, rounding_sd, series_of
from .order import Order
from .splits import find_split

_MOST_BINS = 1000
_MOST_SPLITS = 8
_MARGIN_ROWS = 256


class Kind(Enum):
    RESTART = "x falls back"
    JUMP = "y jumps"
    TURN = "the trend changes"
    BEND = "the trend bends"  # smoothly: no fault, but a board would start its trend again


@dataclass(frozen=True)
class Change:
    kind: Kind
    before: int  # the place of the last row above it in the file
    after: int  # and of the first row below it


class ChangeFinder:
    """`flattened` gives rows as one x and one y. `degree` is that of the curve to be fitted."""

    def __init__(
        self,
        spool: Spool,
        order: Order,
        outliers: Array,
        flattened: Callable[[Rows], Rows],
        degree: int,
    ) -> None:
        self._spool, self._order, self._flattened, self._degree = spool, order, flattened, degree
        self._without = np.union1d(outliers, order.misplaced)

    def changes(self) -> list[Change]:
        """Return them from the oldest to the newest. Turns are sought only since the last jump."""
        found = [Change(Kind.RESTART, at - 1, at) for at in self._order.restarts.tolist()]
        found += self._jumps(self.since(self._by_age(found)))
        found = self._by_age(found)
        for _ in range(_MOST_SPLITS):
            split = self._split(self.since(found))
            last = found[-1].kind if found else None
            # After a refill, the trend that is wanted is that of all the rows since.
            if not split or (split.kind is Kind.BEND and last in (Kind.JUMP, Kind.RESTART)):
                break
            if last is Kind.BEND:  # the curve was smooth as a whole
                split = replace(split, kind=Kind.BEND)
            found.append(split)
        return found

    def since(self, changes: list[Change]) -> Selection:
        return since(changes, self._order, Selection(0, self._spool.count, self._without))

    def _by_age(self, changes: list[Change]) -> list[Change]:
        return sorted(changes, key=lambda change: change.after, reverse=self._order.newest_first)

    def _jumps(self, selection: Selection) -> list[Change]:
        low, high = math.inf, -math.inf
        for rows, _ in self._spool.blocks(selection):
            y = self._flattened(rows).y
            low, high = min(low, y.min()), max(high, y.max())
        found = []
        for rows, own in self._spool.blocks(selection, _MARGIN_ROWS):
            for pair in find_jumps(self._series(rows), high - low):
                before, after = rows.places[list(pair)].tolist()
                if own.start <= after < own.stop:
                    found.append(Change(Kind.JUMP, before, after))
        return found

    def _split(self, selection: Selection) -> Change | None:
        size = math.ceil((selection.stop - selection.start) / _MOST_BINS)
        bins, floor = self._binned(selection, size)
        split = len(bins.y) and find_split(series_of(bins.x, bins.y, bins.w), floor, self._degree)
        if not split:
            return None
        after = int(bins.places[split.row])
        if size > 1:
            after = self._to_the_row(selection, after, size)
        return Change(Kind.TURN if split.sharp else Kind.BEND, after - 1, after)

    def _binned(self, selection: Selection, size: int) -> tuple[Rows, float]:
        """Return the means of each `size` rows, as rows, and the sd of y's rounding."""
        totals, floors = np.zeros((3, _MOST_BINS)), []
        for rows, _ in self._spool.blocks(selection):
            rows = self._flattened(rows)
            bins = (rows.places - selection.start) // size
            for total, values in zip(totals, (1, rows.x, rows.y), strict=True):
                total += np.bincount(bins, rows.w * values, _MOST_BINS)
            floors.append(rounding_sd(rows.y))
        filled = np.flatnonzero(totals[0])
        w, x, y = totals[:, filled]
        places = selection.start + size * filled
        return Rows(places, (x / w)[:, None], y / w, w, places), min(floors, default=0)

    def _to_the_row(self, selection: Selection, place: int, size: int) -> int:
        """Carry a line on from each side of a split between bins, and see which suits each row."""
        start, stop = (
            max(place - 20 * size, selection.start),
            min(place + 20 * size, selection.stop),
        )
        rows = self._spool.read(Selection(start, stop, self._without))
        x, y, w = self._series(rows)
        costs = []
        for side in (rows.places < place - size, rows.places >= place + size):
            if not side.any():
                return place
            design = np.vander(x, 2)
            line = np.linalg.lstsq(design[side], y[side], rcond=None)[0]
            costs.append(w * (y - design @ line) ** 2)
        best = int(rows.places[np.argmin(np.cumsum(costs[0] - costs[1]))]) + 1
        return min(max(best, place - size), place + size)

    def _series(self, rows: Rows) -> Series:
        rows = self._flattened(rows)
        return series_of(rows.x, rows.y, rows.w)


def since(changes: list[Change], order: Order, selection: Selection) -> Selection:
    """Return the part of a selection that is newer than the last of these changes."""
    if not changes:
        return selection
    if order.newest_first:
        return Selection(selection.start, changes[-1].before + 1, selection.without)
    return Selection(changes[-1].after, selection.stop, selection.without)
