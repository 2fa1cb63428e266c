"""Seeded scenarios with their true values. Standard library only, and no method code.

Each function returns Case(x, y, truth). For the trends x is seconds, and the noise has a standard
deviation of 1 unless told otherwise. The same arguments always give the same case.
"""

import math
import random
from collections import namedtuple

Case = namedtuple("Case", "x y truth")

NOISES = ("white", "ar", "pink")
SPIKES = ("clean", "ar", "5%", "20%", "sags", "small sags", "bursts", "early", "steep", "uneven",
          "flicker", "constant", "step")  # fmt: skip
CHANGES = {"step 30": (30, 0), "step 8": (8, 0), "step 3": (3, 0), "turn 0.2": (0, 0.2),
           "turn 0.02": (0, 0.02)}  # fmt: skip
SAMPLINGS = ("even", "uneven", "gap")
CURVES = {  # name: (the lowest x, the highest x, the curve)
    "line": (200, 3800, lambda x: 0.25 * x + 20),
    "poly2": (200, 3800, lambda x: 20 + 0.25 * x - 1.5e-5 * x * x),
    "poly3": (200, 3800, lambda x: 500 + 0.2 * (x - 1800) + 2e-8 * (x - 1800) ** 3),
    "exp": (200, 3800, lambda x: 5 * math.exp(x / 1200)),
    "log": (200, 3800, lambda x: 30 * math.log(x) - 120),
    "power": (80, 550, lambda x: 12_000 * x**-1.05),
    "steinhart": (700, 33_000, lambda x: 1 / _per_kelvin(math.log(x)) - 273.15),
    "none": (200, 3800, lambda x: 100 * x / (x + 1500)),  # in no family
}


def _per_kelvin(ln_ohms: float) -> float:
    return 1.129148e-3 + 2.34125e-4 * ln_ohms + 8.76741e-8 * ln_ohms**3


def _random(*key: object) -> random.Random:
    return random.Random(repr(key))


def _autoregressive(rng: random.Random, n: int, correlation: float) -> list[float]:
    kick, value, values = math.sqrt(1 - correlation**2), rng.gauss(0, 1), []
    for _ in range(n):
        value = correlation * value + rng.gauss(0, kick)
        values.append(value)
    return values


def _noise(rng: random.Random, n: int, kind: str) -> list[float]:
    """'ar' has a lag-1 correlation of 0.9. 'pink' is close to 1/f, up to the length of the run."""
    if kind != "pink":
        return _autoregressive(rng, n, {"white": 0, "ar": 0.9}[kind])
    memories = [0.5 * 4**k for k in range(12) if 0.5 * 4**k <= n]
    parts = [_autoregressive(rng, n, math.exp(-1 / memory)) for memory in memories]
    return [sum(values) / math.sqrt(len(parts)) for values in zip(*parts, strict=True)]


def _times(rng: random.Random, n: int, sampling: str) -> list[float]:
    """From 0 to n - 1: evenly, at random, or with nothing from 20% to 45% of the way."""
    if sampling == "uneven":
        return [0, *sorted(round(rng.uniform(0, n - 1), 3) for _ in range(n - 2)), n - 1]
    return [t for t in range(n) if sampling == "even" or not 0.2 * n < t < 0.45 * n]


def spikes(kind: str, seed: int, n: int = 300) -> Case:
    """A line with outliers. Truth: `slope`, and `bad`, the set of the outliers' indices."""
    rng = _random("spikes", kind, seed)
    slope = {"steep": 50, "flicker": 0.002, "constant": 0}.get(kind, 0.02)
    x = _times(rng, n, "uneven" if kind == "uneven" else "even")
    noise = _noise(rng, n, "ar" if kind == "ar" else "white")
    sd = {"flicker": 0.2, "constant": 0}.get(kind, 1)
    y = [1000 + slope * t + sd * e for t, e in zip(x, noise, strict=True)]
    if kind == "bursts":
        starts = [start + rng.randrange(25) for start in range(20, n - 40, 50)]
        bad = {start + i for start in starts for i in range(rng.randint(3, 8))}
    elif kind == "early":
        bad = {0, *rng.sample(range(1, 6), 2)}
    else:
        share = {"clean": 0, "ar": 0, "20%": 0.2, "sags": 0.2, "small sags": 0.1}.get(kind, 0.05)
        bad = {i for i in range(n) if rng.random() < share}
    for i in sorted(bad):
        size = rng.uniform(3, 6) if kind == "small sags" else rng.uniform(8, 50)
        y[i] += -size if kind in ("sags", "small sags", "bursts") else rng.choice((-size, size))
    if kind in ("flicker", "constant"):  # whole counts, so most neighbours are equal
        y = [float(round(value)) for value in y]
    if kind == "step":
        y[n // 2 :] = [value + 100 for value in y[n // 2 :]]
    return Case(x, y, {"slope": slope, "bad": bad})


def steady(noise: str, seed: int, n: int = 10_000, swing: float = 0) -> Case:
    """No sudden change: a line, plus a sine of amplitude `swing` and period 5,000 s.

    Truth: `slopes` at each sample, and the line's `intercept`.
    """
    rng = _random("steady", noise, seed)
    phase, rate = rng.uniform(0, 2 * math.pi), 2 * math.pi / 5000
    errors = _noise(rng, n, noise)
    y = [1000 - 0.05 * t + swing * math.sin(rate * t + phase) + e for t, e in enumerate(errors)]
    slopes = [-0.05 + swing * rate * math.cos(rate * t + phase) for t in range(n)]
    return Case(list(range(n)), y, {"slopes": slopes, "intercept": 1000})


def change(kind: str, noise: str, seed: int, after: int = 400) -> Case:
    """A falling line that jumps or turns. Truth: `at`, the first new sample, and its `slope`."""
    rng = _random("change", kind, noise, seed)
    (jump, turn), at = CHANGES[kind], rng.randrange(500, 700)
    errors = _noise(rng, at + after, noise)
    y = [1000 - 0.05 * t + (t >= at) * (jump + turn * (t - at)) + e for t, e in enumerate(errors)]
    return Case(list(range(len(y))), y, {"at": at, "slope": turn - 0.05})


def approach(
    taus: float,
    seed: int,
    sampling: str = "even",
    noise: str = "white",
    sd: float = 0.3,
    n: int = 300,
) -> Case:
    """y = 20 + 60 exp(-t / tau), seen for `taus` time constants. 0 gives a straight line."""
    rng = _random("approach", taus, sampling, noise, seed)
    x = _times(rng, n, sampling)
    tau = (n - 1) / taus if taus else None
    clean = [20 + 60 * math.exp(-t / tau) if tau else 80 - 20 * t / n for t in x]
    y = [value + sd * e for value, e in zip(clean, _noise(rng, len(x), noise), strict=True)]
    return Case(x, y, {"tau": tau, "final": 20 if tau else None})


def crossing(noise: str, seed: int, n: int = 300, fall: float = 10, ahead: float = 1) -> Case:
    """A line that falls by `fall` over the run. Truth: it reaches `level` at time `when`."""
    rng = _random("crossing", noise, n, seed)
    y = [100 - fall * t / n + e for t, e in enumerate(_noise(rng, n, noise))]
    truth = {"level": 100 - fall * (1 + ahead), "when": n * (1 + ahead)}
    return Case(list(range(n)), y, truth)


def calibration(name: str, points: int, seed: int, sd: float = 0.003, typo: bool = False) -> Case:
    """Points spread over y, with noise of `sd` times its range. Truth: `curve`, and `typo`'s index.

    A typo is a slipped decimal point, or a miss of 5% to 20% of the range.
    """
    rng = _random("calibration", name, points, seed)
    low, high, curve = CURVES[name]
    grid = [low * (high / low) ** (i / 200) for i in range(201)]
    heights, span = [curve(u) for u in grid], curve(high) - curve(low)
    x = []
    for i in range(points):
        goal = heights[0] + span * (i + rng.uniform(-0.3, 0.3)) / (points - 1)
        x.append(min(zip(grid, heights, strict=True), key=lambda pair: abs(pair[1] - goal))[0])
    y = [curve(u) + rng.gauss(0, sd * abs(span)) for u in x]
    wrong = rng.randrange(points) if typo else None
    if wrong is not None and rng.random() < 0.3:
        y[wrong] *= rng.choice((0.1, 10))
    elif wrong is not None:
        y[wrong] += rng.choice((-1, 1)) * rng.uniform(0.05, 0.2) * span
    return Case(x, y, {"curve": curve, "typo": wrong})
