import math
from array import array

import numpy
import pytest
from pytest import approx

import oracle
from library.catalogue import samples, taught
from streamfit import FitError, regressino

XS, YS, _ = map(numpy.array, zip(*samples("exponential"), strict=True))


def parameters(model, count):
    values = array("d", [0] * count)
    model.parameters(values)
    return list(values)


def sigmoid(value):
    return 1 / (1 + math.exp(-value))


@pytest.mark.parametrize(
    ("name", "log_x", "log_y", "curve"),
    [
        ("LinearRegression", False, False, lambda m, b, x: m * x + b),
        ("ExponentialRegression", False, True, lambda a, b, x: b * math.exp(a * x)),
        ("LogarithmicRegression", True, False, lambda a, b, x: a * math.log(x) + b),
        ("PotentialRegression", True, True, lambda a, b, x: b * x**a),
        ("LogisticRegression", False, False, lambda m, b, x: sigmoid(m * x + b)),
    ],
)
def test_the_lines(name, log_x, log_y, curve):
    model = taught(getattr(regressino, name)(), zip(XS, YS, strict=True))
    us, targets = numpy.log(XS) if log_x else XS, numpy.log(YS) if log_y else YS
    slope, constant = numpy.polyfit(us, targets, 1)
    expected = [slope, math.exp(constant) if log_y else constant]
    assert parameters(model, 2) == approx(expected)
    assert model.calculate(11) == approx(curve(*expected, 11))
    assert model.error(11, -50) == approx(curve(*expected, 11) + 50)
    assert model.correlation() == approx(numpy.corrcoef(us, targets)[0, 1])
    assert model.samples() == 24
    model.reset()
    assert model.samples() == 0
    with pytest.raises(FitError, match="no samples"):
        model.calculate(1)


def test_the_quadratic_is_correct():
    model = taught(regressino.PolynomialRegression(), [(x, x * x + 2 * x + 10) for x in range(5)])
    assert (parameters(model, 3), model.calculate(5), model.correlation()) == ([1, 2, 10], 45, 1)


@pytest.mark.parametrize(
    ("name", "link"), [("LinearRegression2d", float), ("LogisticRegression2d", sigmoid)]
)
def test_two_inputs(name, link):
    rows = numpy.array([(x[0], x[1], y) for x, y, _ in samples("multiple")])
    model = taught(getattr(regressino, name)(), rows)
    design = numpy.column_stack([rows[:, :2], numpy.ones(len(rows))])
    expected, r = numpy.linalg.lstsq(design, rows[:, 2])[0], numpy.corrcoef(rows.T)
    assert parameters(model, 3) == approx(expected)
    assert model.calculate(2, 3) == approx(link(expected @ (2, 3, 1)))
    assert model.error(2, 3, 99) == approx(99 - link(expected @ (2, 3, 1)))
    assert model.correlation() == approx(numpy.corrcoef(design @ expected, rows[:, 2])[0, 1])
    found = model.correlationX1Y(), model.correlationX2Y(), model.correlationX1X2()
    assert found == approx((r[0, 2], r[1, 2], r[0, 1]))


def blended(points):
    xs, ys = [], []
    for x, y, w in points:
        for values, value in ((xs, x), (ys, y)):
            values.append(value * w + sum(values) / max(len(values), 1) * (1 - w))
    return [float(value) for value in reversed(oracle.fit(xs, ys).coefficients)]


def test_a_weight_blends_the_point_with_the_means():
    model = taught(regressino.LinearRegression(), [(x, 2 * x + 100, 0.5) for x in (10, 11, 12)])
    assert round(parameters(model, 2)[0], 2) == 9.53
    model = taught(regressino.LinearRegression(), samples("line"))
    assert parameters(model, 2) == approx(blended(samples("line")), rel=1e-12)


def test_large_weights_are_learned_once_and_the_shortcuts_apply():
    given = [(1, 5, 1), (2, 3, 7), (9, 9, 0), (9, 9, -1), (9, 9, 0.1), (4, 8, 0.9), (5, 1, 0.5)]
    model = taught(regressino.LinearRegression(near_zero=0.1, near_one=0.9), given)
    assert model.samples() == 4
    assert parameters(model, 2) == approx(blended([(1, 5, 1), (2, 3, 1), (4, 8, 1), (5, 1, 0.5)]))


def test_what_the_samples_do_not_define_is_never_nan():
    flat = taught(regressino.LinearRegression(), [(1, 2), (2, 2)])
    assert flat.correlation() is None
    with pytest.raises(ValueError, match="room for 2 parameters, not 1"):
        flat.parameters([0])
    with pytest.raises(FitError, match="x has no spread"):
        taught(regressino.LinearRegression(), [(1, 2), (1, 3)]).correlation()
    steep = taught(regressino.LogisticRegression(), [(0, 0), (1, 1)])
    assert (steep.calculate(-1e9), steep.calculate(1e9)) == (0, 1)


def test_in_single_precision(ask):
    line, plane = ask(
        """
        from array import array
        from streamfit import regressino

        line, plane = regressino.LinearRegression(), regressino.LinearRegression2d()
        for x, y, w in points:
            line.learn(x, y, w)
        for x in range(5):
            plane.learn(x, x * x, 2 * x - 3 * x * x + 1)
        values = array("f", [0, 0]), [0, 0, 0]
        line.parameters(values[0])
        plane.parameters(values[1])
        answer = list(values[0]), values[1] + [plane.correlation(), plane.correlationX1X2()]
        """,
        points=samples("line"),
    )
    assert line == approx(blended(samples("line")), rel=1e-5)
    assert plane == approx([2, -3, 1, 1, numpy.corrcoef(range(5), [0, 1, 4, 9, 16])[0, 1]])
