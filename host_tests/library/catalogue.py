"""One of each model, with the columns and the target that its equation implies."""

import math
import random
from collections import namedtuple
from fractions import Fraction

import oracle
import streamfit

Kind = namedtuple("Kind", "source columns curve target untarget", defaults=(None, None))


def _hinges(x):
    return tuple(max(Fraction(x) - point, 0) for point in (0, 4, Fraction(13, 2)))


def _thermistor(x):
    return 1 / (3e-3 + 2e-4 * math.log(x) + 9e-6 * math.log(x) ** 3) - 273.15


KINDS = {
    "line": Kind("LinearRegression(%s)", lambda x: (x,), lambda x: 3 + 2 * x),
    "origin": Kind("LinearRegression(through_origin=True, %s)", lambda x: (x,), lambda x: 2 * x),
    "cubic": Kind(
        "PolynomialRegression(3, %s)", lambda x: oracle.powers([x], 3)[0], lambda x: x + x**3 / 20
    ),
    "quadratic-origin": Kind(
        "PolynomialRegression(2, through_origin=True, %s)",
        lambda x: oracle.powers([x], 2)[0],
        lambda x: x + x * x / 4,
    ),
    "multiple": Kind("MultipleRegression(3, %s)", tuple, lambda x: 1 + x[0] - 2 * x[1] + x[2]),
    "piecewise": Kind(
        "PiecewiseRegression([4, 6.5], %s)", _hinges, lambda x: x + 2 * max(x - 4, 0)
    ),
    "logarithmic": Kind(
        "LogarithmicRegression(%s)", lambda x: (math.log(x),), lambda x: 2 + 5 * math.log(x)
    ),
    "exponential": Kind(
        "ExponentialRegression(%s)", lambda x: (x,), lambda x: 40 * 0.8**x, math.log, math.exp
    ),
    "power": Kind(
        "PowerRegression(%s)", lambda x: (math.log(x),), lambda x: 3 * x**1.5, math.log, math.exp
    ),
    "steinhart": Kind(
        "SteinhartHart(%s)",
        lambda x: (math.log(x), Fraction(math.log(x)) ** 3),
        _thermistor,
        lambda y: 1 / (y + 273.15),
        lambda target: 1 / target - 273.15,
    ),
}
WITHOUT_LOGARITHMS = list(KINDS)[:6]
ONE_INPUT = [name for name in KINDS if name != "multiple"]


def source(name, options=""):
    return "streamfit." + KINDS[name].source % options


def new(name, options=""):
    return eval(source(name, options), {"streamfit": streamfit})


def samples(name, count=24, seed=0):
    """Return noisy (x, y, w) on the model's curve, for x in 1..10, that fit single precision."""
    draw = random.Random(seed).uniform
    made = []
    for _ in range(count):
        inputs = tuple(oracle.float32(draw(1, 10)) for _ in range(3))
        x = inputs if name == "multiple" else inputs[0]
        y = KINDS[name].curve(x) + draw(-0.1, 0.1)
        made.append((x, oracle.float32(y), oracle.float32(draw(0.1, 1))))
    return made


def taught(model, points):
    for point in points:
        model.learn(*point)
    return model


def design(name, points):
    """Return the linear problem: its columns, targets and weights."""
    kind = KINDS[name]
    xs, ys, ws = zip(*points, strict=True)
    return [kind.columns(x) for x in xs], list(map(kind.target or (lambda y: y), ys)), ws


def exact_fit(name, points):
    return oracle.fit(*design(name, points), through_origin="origin" in name)


def statsmodels_fit(name, points):
    import numpy
    import statsmodels.api

    columns, targets, ws = design(name, points)
    rows = numpy.array([row(name, values) for values in columns])
    return statsmodels.api.WLS(targets, rows, weights=ws).fit(method="qr")


def row(name, columns):
    return [1.0] * ("origin" not in name) + list(map(float, columns))
