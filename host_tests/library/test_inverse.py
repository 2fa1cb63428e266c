import math
import random
from fractions import Fraction

import pytest
from pytest import approx

import oracle
import streamfit
from library.catalogue import ONE_INPUT, new, samples, taught
from streamfit import FitError, PiecewiseRegression, PolynomialRegression


def through(model, curve, xs):
    return taught(model, [(x, curve(x)) for x in xs]).fit()


@pytest.mark.parametrize("name", ONE_INPUT)
def test_inverse_undoes_predict_in_and_around_the_data(name):
    fit = taught(new(name), samples(name)).fit()
    xs = [0.5, 1, 2.25, 4, 6.5, 9.9, 12]
    assert [fit.inverse(fit.predict(x)) for x in xs] == approx(xs, rel=1e-12)
    assert fit.turning_points() == ()


def test_a_lines_inverse_is_rounded_once_at_timestamps():
    xs, ys = [1_788_500_000_000 + 977 * i for i in range(9)], [4 - i * i / 70 for i in range(9)]
    intercept, slope = oracle.fit(xs, ys).coefficients
    fit = taught(new("line"), zip(xs, ys, strict=True)).fit()
    assert fit.inverse(3.3) == float((Fraction(3.3) - intercept) / slope)


@pytest.mark.parametrize(("start", "step"), [(0, 1), (1_788_500_000_000, 60), (0, 2.0**-200)])
def test_a_parabola_names_both_solutions_or_gives_the_one_in_the_data(start, step):
    points = [(start + i * step, (i - 4) ** 2) for i in range(21)]
    fit = taught(PolynomialRegression(2), points).fit()
    assert fit.turning_points() == (start + 4 * step,)
    assert [fit.inverse(y) for y in (0, 100, 256, 400)] == [
        start + i * step for i in (4, 14, 20, 24)
    ]
    for y in (1, 16):
        with pytest.raises(FitError, match="turns round inside the data"):
            fit.inverse(y)
    with pytest.raises(FitError, match="no solution.* y = -1 "):
        fit.inverse(-1)


def test_two_solutions_equally_far_outside_the_data_are_refused():
    fit = through(PolynomialRegression(2), lambda x: x * x, range(-5, 7))
    with pytest.raises(FitError, match="both x = -20 and x = 20"):
        fit.inverse(400)


@pytest.mark.parametrize("count", [3, 4, 10, 200])
def test_a_turn_just_outside_evenly_spaced_data_is_no_obstacle(count):
    xs = [i / (count - 1) for i in range(count)]
    fit = through(PolynomialRegression(2), lambda x: (x - 1.01) ** 2, xs)
    assert (fit.inverse(1.01**2), fit.inverse(0.01**2)) == approx((0, 1), abs=1e-9)
    assert fit.turning_points() == ()
    assert fit.turning_points(0, 2) == approx((1.01,))


def test_whatever_the_spacing_an_answer_is_a_solution():
    draw, answered = random.Random(3), 0
    for _ in range(60):
        xs = [draw.lognormvariate(0, 1) for _ in range(draw.randint(5, 12))]
        fit = through(PolynomialRegression(draw.randint(2, 4)), lambda x: draw.random(), xs)
        for y in map(fit.predict, xs):
            try:
                assert fit.predict(fit.inverse(y)) == approx(y, abs=1e-9)
                answered += 1
            except FitError as error:
                assert "turns round" in str(error) or "no solution" in str(error)
    assert answered > 50


def test_weights_that_hide_most_of_the_range_do_not_hide_the_solution():
    points = [(10**k, 10**k + 100**k, 10.0 ** (-3 * k)) for k in range(5)]
    assert taught(PolynomialRegression(2), points).fit().inverse(100_010_000) == 10_000


def test_every_turn_of_a_high_degree_is_found():
    xs = [i / 20 for i in range(-20, 21)]
    fit = through(PolynomialRegression(7), lambda x: math.cos(7 * math.acos(x)), xs)
    assert fit.turning_points() == approx([math.cos(k * math.pi / 7) for k in range(6, 0, -1)])


def test_a_level_inflection_is_not_a_turn():
    fit = through(PolynomialRegression(3), lambda x: x**3, range(-3, 4))
    assert (fit.inverse(0), fit.inverse(-8), fit.turning_points()) == (0, -2, ())


def test_piecewise_peaks_and_plateaus():
    peak = through(PiecewiseRegression([5]), lambda x: 5 - abs(x - 5), range(11))
    assert (peak.turning_points(), peak.inverse(5)) == ((5,), 5)
    with pytest.raises(FitError, match="both x = 3 and x = 7"):
        peak.inverse(3)
    with pytest.raises(FitError, match="no solution"):
        peak.inverse(6)
    step = through(PiecewiseRegression([3, 6]), lambda x: min(x, 3) + max(x - 6, 0), range(11))
    assert (step.inverse(2), step.inverse(4)) == (2, 7)
    with pytest.raises(FitError, match="both x = 3 and x = 6"):
        step.inverse(3)


@pytest.mark.parametrize("name", ["line", "cubic", "piecewise", "power"])
def test_a_flat_fit_has_no_inverse(name):
    with pytest.raises(FitError, match="the fit is flat"):
        through(new(name), lambda x: 2, range(1, 11)).inverse(2)


def test_only_one_input_can_be_inverted():
    single = taught(streamfit.MultipleRegression(1), [((1,), 3), ((2,), 5), ((4,), 9)]).fit()
    assert (single.inverse(7), single.inverse_interval(7)) == (3, (3, 3))
    with pytest.raises(FitError, match="several inputs"):
        taught(new("multiple"), samples("multiple")).fit().inverse(1)
