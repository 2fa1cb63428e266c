"""Least squares for y = c + a exp(-k t) over every sample of a log, with t from 0 to 1.

A board fits summaries of its samples. Here they wait in a temporary file, and are read again for
each k that is tried, so the fit is the true least one and memory stays flat. How far to trust it
is judged as on a board.
"""

import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO

import numpy as np
from numpy.typing import NDArray

from streamfit import FitError

from ..library import TOO_FAST, TOO_STRAIGHT, Projections, SettlingFit

Array = NDArray[np.float64]

_BATCH = 8192
_LN_RATES = [math.log(2) * power for power in range(-4, 15)]  # 1/16 to 16,384 time constants
_BUCKETS = 12
_TAUS_TO_SETTLE = 6


class LogFit(SettlingFit):
    """A settling fit with what a report asks of any other fit."""

    @property
    def coefficients(self) -> tuple[float, ...]:
        return self.final, self.amplitude, self.tau

    @property
    def stderrs(self) -> tuple[float, ...]:
        tau_error = self._stderr(0, 0, 1) * self.tau / abs(self.amplitude)
        return self._stderr(1, 0, 0), self._stderr(0, 1, 0), tau_error

    def turning_points(self, low: float, high: float) -> tuple[float, ...]:
        return ()

    def equation(self, x_name: str, y_name: str) -> str:
        return self._equation(x_name, y_name)


class _Run:
    """The samples as columns t, y and w: y spans 1 about its mean, and w adds up to 1."""

    def __init__(self, samples: Iterator[Sequence[float]], file: IO[bytes]) -> None:
        self._file = file
        self.n, self.weight, y_sum = 0, 0.0, 0.0
        self.start, self.end, lowest, highest = math.inf, -math.inf, math.inf, -math.inf
        while batch := [sample[:3] for sample in islice(samples, _BATCH)]:
            rows = np.array(batch, dtype=float)
            file.write(rows.tobytes())
            x, y, w = rows.T
            self.n, self.weight, y_sum = self.n + len(x), self.weight + w.sum(), y_sum + w @ y
            self.start, self.end = min(self.start, x.min()), max(self.end, x.max())
            lowest, highest = min(lowest, y.min()), max(highest, y.max())
        if self.n < 5 or self.start == self.end:
            raise FitError("cannot tell yet: there are too few samples")
        if lowest == highest:
            raise FitError(TOO_STRAIGHT)
        self.span, self.unit = float(self.end - self.start), float(highest - lowest)
        self.mean = float(y_sum / self.weight)
        if not math.isfinite(self.span + self.unit + self.mean + self.weight):
            raise FitError("the numbers are too large for a float: rescale x or y")

    def __iter__(self) -> Iterator[tuple[Array, Array, Array]]:
        self._file.seek(0)
        while data := self._file.read(_BATCH * 3 * 8):
            x, y, w = np.frombuffer(data).reshape(-1, 3).T
            yield (x - self.start) / self.span, (y - self.mean) / self.unit, w / self.weight


def fit_log(samples: Iterable[Sequence[float]]) -> LogFit:
    """Fit (x, y, w) in any order, or raise FitError to say why that cannot be told yet."""
    with tempfile.TemporaryFile() as file, np.errstate(over="ignore", invalid="ignore"):
        run = _Run(iter(samples), file)
        k = math.exp(_search(run))
        products = _products(run, k)
        (c, a), _ = _solved(products, 2)
        seen, rss = _projections(run, k, c, a)
    return LogFit(
        seen,
        n=run.n,
        start=int(run.start) if run.start % 1 == 0 else float(run.start),
        span=run.span,
        tau=run.span / k,
        final=run.mean + c * run.unit,
        amplitude=a * run.unit,
        unit=run.unit,
        rss=rss,
        variance=float(products[-1, -1]),
        weight=float(run.weight),
    )


def _search(run: _Run) -> float:
    """Return the best ln k: from a grid, then by Gauss-Newton steps that stay in a bracket."""
    scores = [_solved(_products(run, math.exp(ln_k)), 2)[1] for ln_k in _LN_RATES]
    best = scores.index(min(scores))
    if best in (0, len(scores) - 1):
        raise FitError(TOO_FAST if best else TOO_STRAIGHT)
    low, ln_k, high = _LN_RATES[best - 1 : best + 2]
    for _ in range(60):
        products = _products(run, math.exp(ln_k))
        a = _solved(products, 2)[0][1]
        step = _solved(products, 3)[0][2] / a if a else 0.0
        if min(abs(step), high - low) < 1e-9:
            break
        low, high = (ln_k, high) if step > 0 else (low, ln_k)
        ln_k = ln_k + step if low < ln_k + step < high else (low + high) / 2
    return ln_k


def _columns(t: Array, k: float) -> list[Array]:
    """Return 1, exp(-k t), and its derivative by ln k."""
    decay = np.exp(-k * t)
    return [np.ones_like(t), decay, -k * t * decay]


def _products(run: _Run, k: float) -> Array:
    total = np.zeros((4, 4))
    for t, y, w in run:
        columns = np.array([*_columns(t, k), y])
        total += (columns * w) @ columns.T
    return total


def _solved(products: Array, count: int) -> tuple[list[float], float]:
    """Return the coefficients of the first `count` columns, and the RSS that they leave."""
    along = products[:count, -1]
    solution = np.linalg.lstsq(products[:count, :count], along, rcond=None)[0]
    return solution.tolist(), float(products[-1, -1] - solution @ along)


def _edges(run: _Run, k: float) -> Array:
    """Return where buckets of equal counts open, with more in a brief rise, and one at a gap."""
    times = np.sort(np.concatenate([t[:: 1 + run.n // _BATCH].copy() for t, _, _ in run]))
    shares = np.arange(1, _BUCKETS + 1) / _BUCKETS
    edges = [0.0, *np.quantile(times, shares[:-1])]
    rise = times[times < _TAUS_TO_SETTLE / k]
    if 0 < 2 * len(rise) < len(times):
        edges = [0.0, *np.quantile(rise, shares[1::2])]
        edges += [*np.quantile(times[times > edges[-1]], shares[1:-1:2])]
    steps = np.diff(times)
    if steps.max() > 1 / _BUCKETS:
        edges.append(times[steps.argmax()] + steps.max() / 2)
    return np.unique(edges)


def _projections(run: _Run, k: float, c: float, a: float) -> tuple[Projections, float]:
    """Return each function's mean and rise in every bucket, and the RSS of the whole fit."""
    edges = _edges(run, k)
    sums = np.zeros((len(edges), 6, 6))
    for t, y, w in run:
        places = np.searchsorted(edges, t, side="right") - 1
        ones, decay, by_rate = _columns(t, k)
        columns = np.array([ones, decay, by_rate, t, y - c - a * decay, t - edges[places]])
        for place in np.unique(places):
            inside = columns[:, places == place]
            sums[place] += (inside * w[places == place]) @ inside.T
    rows = []
    for bucket in sums[sums[:, 0, 0] > 0]:
        means = bucket[0] / math.sqrt(bucket[0, 0])
        rises = bucket[-1] - means[-1] * means
        rises[0] = 0
        rows.append(means)
        if rises[-1] > 1e-10 * bucket[-1, -1]:  # else its samples share one x
            rows.append(rises / math.sqrt(rises[-1]))
    ones, decay, by_rate, times, misses, _ = np.array(rows).T
    rss = float(sums[:, 4, 4].sum())
    noise = max(rss - float(misses @ misses), 0)
    vectors = [column.tolist() for column in (ones, decay, by_rate, times, misses)]
    return Projections._make([*vectors, len(rows), noise, run.n - len(rows)]), rss
