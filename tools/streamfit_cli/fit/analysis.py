"""Two passes over the samples, in constant memory: one to learn, one to measure the errors."""

import marshal
import math
import random
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from streamfit import FitError

from ..errors import CommandError
from ..library import Fit, Model
from ..logs.dropped import Dropped, Unusable
from .curvature import is_curved
from .samples import Sample, Samples

MOST_SHOWN = 2000  # samples that are plotted, and tested for curvature
_BATCH = 4096
_LEARNING_SHARE = 0.8  # of the progress bar


@dataclass(frozen=True)
class Analysis:
    fit: Fit
    low: float
    high: float
    worst: Sample
    worst_error: float
    shown: list[Sample]  # all of them, or a random share with the worst
    curved: bool
    turning_points: tuple[float, ...]

    @property
    def warnings(self) -> list[str]:
        return ["curved"] * self.curved + ["turns round"] * bool(self.turning_points)

    def height(self, x: float) -> float:
        return _height(self.fit, x)

    def curve(self, count: int) -> list[tuple[float, float]]:
        xs = (self.low + (self.high - self.low) * step / (count - 1) for step in range(count))
        return [(x, self.height(x)) for x in (min(x, self.high) for x in xs)]


def analyse(samples: Samples, model: Model, progress: Callable[[float], None]) -> Analysis:
    dropped = samples.log.dropped
    learned = _learned(samples.read(lambda done: progress(done * _LEARNING_SHARE)), model, dropped)
    low, high, sizes = math.inf, -math.inf, []
    # The second pass reads this copy: it is quicker, and the logger may still be appending.
    with tempfile.TemporaryFile() as copy:
        while batch := list(islice(learned, _BATCH)):
            sizes.append(copy.write(marshal.dumps(batch)))
            low, high = min(low, min(batch)[0]), max(high, max(batch)[0])
        try:
            fit = model.fit()
        except FitError as error:
            raise CommandError("; ".join([f"no fit: {error}", *dropped.explained()[:2]])) from None
        copy.seek(0)
        picked = set(random.Random(0).sample(range(fit.n), min(fit.n, MOST_SHOWN)))
        shown, worst, worst_error = [], (low, 0.0, 1.0, 0), -1.0
        for done, size in enumerate(sizes):
            if done:
                progress(_LEARNING_SHARE + (1 - _LEARNING_SHARE) * done / len(sizes))
            for at, sample in enumerate(marshal.loads(copy.read(size)), done * _BATCH):
                error_here = abs(sample[1] - _height(fit, sample[0]))
                if error_here > worst_error:
                    worst, worst_error = sample, error_here
                if at in picked:
                    shown.append(sample)
    return Analysis(
        fit,
        low,
        high,
        worst,
        worst_error,
        shown if worst in shown else [*shown, worst],
        is_curved(model, shown, worst_error),
        fit.turning_points(low, high),
    )


def _learned(samples: Iterable[Sample], model: Model, dropped: Dropped) -> Iterator[Sample]:
    for sample in samples:
        x, y, weight, line = sample
        try:
            model.learn(x, y, weight)
        except ValueError as error:
            rule, outside_the_domain, value = str(error).partition(", not ")
            if not outside_the_domain:
                raise CommandError(f"line {line}: {error}") from None
            dropped.add(line, Unusable(rule, value))
        else:
            yield sample


def _height(fit: Fit, x: float) -> float:
    try:
        return fit.predict(x)
    except FitError:  # past a float's range, or below absolute zero
        return math.inf
