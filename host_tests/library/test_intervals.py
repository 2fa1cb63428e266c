"""Student's t against scipy, and intervals against statsmodels, in both precisions."""

import math

import pytest
from pytest import approx
from scipy import optimize, special, stats

import oracle
from library import catalogue
from library.catalogue import KINDS, new, samples, statsmodels_fit, taught
from streamfit._exact.student import quantile

FREEDOMS = [*range(1, 31), 50, 100, 1000, 10**4, 10**6, 10**9, 10**12]
LEVELS = [1e-30, 1e-6, 0.01, *(k / 20 for k in range(1, 20)), 0.99, 0.999, 1 - 2**-17, 1 - 2**-24]


def scipys_t(level, freedom):
    if level > 0.25:
        return stats.t.isf((1 - level) / 2, freedom)
    share = special.betaincinv(0.5, freedom / 2, level)  # 1 - level would round the level away
    return math.sqrt(freedom * share / (1 - share))


def test_quantiles_on_the_host():
    grid = [(level, freedom) for level in [*LEVELS, 1 - 2**-53] for freedom in FREEDOMS]
    expected = [scipys_t(*pair) for pair in grid]
    assert [quantile(*pair) for pair in grid] == approx(expected, rel=1e-7, abs=0)


def test_quantiles_in_single_precision(ask):
    grid = [(oracle.float32(level), freedom) for level in LEVELS for freedom in FREEDOMS]
    found = ask(
        "from streamfit._exact.student import quantile\n"
        "answer = [quantile(*pair) for pair in grid]",
        grid=grid,
    )
    assert found == approx([scipys_t(*pair) for pair in grid], rel=2e-5, abs=0)


def statsmodels_intervals(name, x, level, w):
    """Return the prediction, then the ends of its confidence and prediction intervals."""
    kind = KINDS[name]
    row = catalogue.row(name, kind.columns(x))
    prediction = statsmodels_fit(name, samples(name)).get_prediction([row], weights=[w])
    to_units = kind.untarget or float
    ends = [sorted(map(to_units, prediction.conf_int(obs, 1 - level)[0])) for obs in (False, True)]
    return [to_units(prediction.predicted_mean[0]), *ends[0], *ends[1]]


def statsmodels_inverse(name, y, level, w):
    """Return x, then the ends of its interval: the prediction's half-width over the gradient."""
    kind, other = KINDS[name], statsmodels_fit(name, samples(name))
    to_x = math.exp if name in ("logarithmic", "power", "steinhart") else float

    def row(u):
        return [catalogue.row(name, kind.columns(to_x(u)))]

    def miss(u):
        return other.predict(row(u))[0] - (kind.target or float)(y)

    u = optimize.brentq(miss, 0.1, 10, xtol=1e-14)
    gradient = (miss(u + 1e-5) - miss(u - 1e-5)) / 2e-5
    low, high = other.get_prediction(row(u), weights=[w]).conf_int(True, 1 - level)[0]
    half = (high - low) / 2 / abs(gradient)
    return [to_x(u), to_x(u - half), to_x(u + half)]


def offsets(values):
    """Measure the ends from the centre, so that a tolerance applies to the width."""
    return [values[0]] + [end - values[0] for end in values[1:]]


@pytest.mark.parametrize(("level", "w"), [(0.95, 1), (0.5, 0.25), (0.999, 3)])
@pytest.mark.parametrize("name", KINDS)
def test_intervals_on_the_host(name, level, w):
    fit = taught(new(name), samples(name)).fit()
    x, y, _ = samples(name, seed=5)[0]
    found = [fit.predict(x), *fit.confidence_interval(x, level)]
    found += fit.prediction_interval(x, level, w)
    assert offsets(found) == approx(offsets(statsmodels_intervals(name, x, level, w)), rel=1e-7)
    if name != "multiple":
        found = [fit.inverse(y), *fit.inverse_interval(y, level, w)]
        assert offsets(found) == approx(offsets(statsmodels_inverse(name, y, level, w)), rel=1e-7)


@pytest.mark.parametrize("name", KINDS)
def test_intervals_in_single_precision(name, ask):
    x, y, _ = samples(name, seed=5)[0]
    found = ask(
        f"""
        model = {catalogue.source(name)}
        for point in points:
            model.learn(*point)
        fit = model.fit()
        answer = (fit.predict(x),) + fit.confidence_interval(x) + fit.prediction_interval(x, w=0.5)
        if not isinstance(x, tuple):
            answer += (fit.inverse(y),) + fit.inverse_interval(y, w=0.5)
        """,
        points=samples(name),
        x=x,
        y=y,
    )
    expected = statsmodels_intervals(name, x, 0.95, 0.5)
    if name != "multiple":
        expected += statsmodels_inverse(name, y, 0.95, 0.5)
    assert found == approx(expected, rel=1e-5)  # Celsius keeps only the digits of kelvin


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_an_interval_scales_with_y_to_the_ends_of_a_floats_range(scale):
    scaled = [(x, y * scale, w) for x, y, w in samples("line")]
    ends = taught(new("line"), scaled).fit().prediction_interval(5)
    assert [end / scale for end in ends] == approx(statsmodels_intervals("line", 5, 0.95, 1)[3:])
