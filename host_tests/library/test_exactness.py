"""Every reported number is the exact answer, rounded once, whatever route the samples took."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
import streamfit
from library.catalogue import KINDS, WITHOUT_LOGARITHMS, exact_fit, new, samples, taught

every_model = pytest.mark.parametrize("name", KINDS)
few = settings(max_examples=12)

positive = st.floats(2**-20, 2**20) | st.integers(1, 2**45)
signed = positive | positive.map(lambda value: -value) | st.just(0)
weights = st.floats(2**-20, 1) | st.just(1)


def points(name, least=0):
    value = signed if name in WITHOUT_LOGARITHMS and name != "piecewise" else positive
    x = st.tuples(value, value, value) if name == "multiple" else value
    return st.lists(st.tuples(x, value, weights), min_size=least, max_size=9)


@pytest.mark.parametrize("name", WITHOUT_LOGARITHMS)
@settings(max_examples=30)
@given(data=st.data())
def test_any_samples_give_the_exact_fit_or_are_singular(name, data):
    chosen = data.draw(points(name, least=2))
    model = taught(new(name), chosen)
    try:
        exact = exact_fit(name, chosen)
    except oracle.Singular:
        with pytest.raises(streamfit.FitError):
            model.fit()
    else:
        assert oracle.statistics(model.fit()) == exact.rounded()


@pytest.mark.parametrize("name", [*WITHOUT_LOGARITHMS, "logarithmic", "steinhart"])
def test_noisy_samples_give_the_exact_fit(name):
    chosen = samples(name)
    assert oracle.statistics(taught(new(name), chosen).fit()) == exact_fit(name, chosen).rounded()


@every_model
@few
@given(data=st.data())
def test_order_merging_batching_and_forgetting_change_nothing(name, data):
    kept, others = data.draw(points(name, least=1)), data.draw(points(name))
    expected = taught(new(name), kept).to_bytes()
    assert taught(new(name), data.draw(st.permutations(kept))).to_bytes() == expected

    cut = data.draw(st.integers(0, len(kept)))
    merged = taught(new(name), kept[:cut])
    merged.merge(taught(new(name), kept[cut:]))
    assert merged.to_bytes() == expected

    batch = new(name)
    batch.learn_many(*map(iter, zip(*kept, strict=True)))
    assert batch.to_bytes() == expected

    forgetful = taught(new(name), others + kept)
    for point in others:
        forgetful.forget(*point)
    assert forgetful.to_bytes() == expected


@every_model
@few
@given(data=st.data())
def test_weight_one_is_no_weight_zero_is_nothing_and_two_halves_are_one(name, data):
    pairs = [point[:2] for point in data.draw(points(name)) + samples(name, 12)]
    plain = taught(new(name), pairs)
    assert taught(new(name), [(*pair, 1.0) for pair in pairs]).to_bytes() == plain.to_bytes()

    ignored = [(*point[:2], 0) for point in data.draw(points(name))]
    padded = taught(new(name), ignored + pairs)
    assert (padded.n, padded.skipped) == (len(pairs), len(ignored))
    halved = taught(new(name), [(*pairs[0], 0.5)] * 2 + pairs[1:])
    for other in padded, halved:
        assert (other.fit().slope, other.fit().r2) == (plain.fit().slope, plain.fit().r2)


@every_model
def test_shortcuts_and_the_cap_replace_the_weight_and_are_counted(name):
    given_weights = [-1, 0.05, 0.1, 0.11, 0.89, 0.9, 1, 1.5, 2, 7]
    used = [0.11, 0.89, 1, 1, 1.5, 2, 2]
    pairs = [point[:2] for point in samples(name, 10, seed=1)]
    weighted = [(*pair, w) for pair, w in zip(pairs, given_weights, strict=True)]
    model = taught(new(name, "near_zero=0.1, near_one=0.9, max_weight=2"), weighted)
    exact = exact_fit(name, [(*pair, w) for pair, w in zip(pairs[3:], used, strict=True)]).rounded()
    assert (model.n, model.skipped, model.clamped) == (7, 3, 1)
    assert (model.fit().slope, model.fit().residual_sd) == (exact[0][1], exact.residual_sd)
    for point in weighted:
        model.forget(*point)
    assert model.to_bytes() == new(name, "near_zero=0.1, near_one=0.9, max_weight=2").to_bytes()


@pytest.mark.parametrize("start", [1_788_500_000, 1_788_500_000_000, 10**30])
def test_timestamps_lose_nothing(start):
    draw = random.Random(1)
    xs = [start + 100 * i for i in range(200)]
    ys = [4 - i / 900 + draw.gauss(0, 0.01) for i in range(200)]
    fit, exact = taught(new("line"), zip(xs, ys, strict=True)).fit(), oracle.fit(xs, ys)
    assert oracle.statistics(fit) == exact.rounded()
    assert fit.predict(start + 12345) == float(exact.predict(start + 12345))


def test_a_million_samples_at_epoch_milliseconds():
    line = streamfit.LinearRegression()
    for i in range(500_000):  # a pair of errors that cancel at each x leaves the line exact
        x, y = 1_788_500_000_000 + 3 * i, i / 4
        line.learn(x, y + 0.125)
        line.learn(x, y - 0.125)
    assert (line.n, line.fit().coefficients) == (10**6, (-1_788_500_000_000 / 12, 1 / 12))


def test_degree_20_and_32_inputs():
    draw = random.Random(2)
    xs = [draw.uniform(-3, 3) for _ in range(21)]
    ys = [draw.random() for _ in xs]
    fit = taught(streamfit.PolynomialRegression(20), zip(xs, ys, strict=True)).fit()
    assert [fit.predict(x) for x in xs] == ys

    rows = [tuple(draw.random() for _ in range(32)) for _ in range(40)]
    fit = taught(streamfit.MultipleRegression(32), [(row, 4 * row[30]) for row in rows]).fit()
    assert (fit.coefficients, fit.stderrs) == ((0,) * 31 + (4, 0), (0,) * 33)


@every_model
def test_a_fit_is_a_snapshot(name):
    chosen = samples(name)
    model = taught(new(name), chosen)
    fit, twin = model.fit(), taught(new(name), chosen).fit()
    taught(model, samples(name, seed=1)).forget(*chosen[0])
    model.merge(model)
    model.reset()
    assert (fit.n, oracle.statistics(fit)) == (24, oracle.statistics(twin))
    assert fit.prediction_interval(chosen[0][0]) == twin.prediction_interval(chosen[0][0])
    for field in ("n", "slope", "intercept", *oracle.Statistics._fields):
        with pytest.raises(AttributeError):
            setattr(fit, field, 0)


def test_the_callers_breaks_are_copied_and_compared_by_value():
    breaks = [4.0, 6.5]
    model = taught(streamfit.PiecewiseRegression(breaks), samples("piecewise"))
    breaks[0] = 1
    model.merge(new("piecewise"))
    assert model.to_bytes() == taught(new("piecewise"), samples("piecewise")).to_bytes()
