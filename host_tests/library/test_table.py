"""Straight lines through the points, against numpy and exact fractions."""

import itertools
import random
from fractions import Fraction
from pathlib import Path

import numpy
import pytest
from pytest import approx

import oracle
import streamfit
from library.catalogue import taught
from library.test_whole_updates import ctrl_c, run_with_interrupt
from streamfit import Curve, FitError, TableRegression

CHARGE = [(3.25, 0), (3.625, 5), (3.75, 25), (3.875, 60), (4.125, 100)]


def test_it_joins_points_given_in_any_order():
    draw = random.Random(1)
    points = [(draw.uniform(-5, 5), draw.uniform(0, 9)) for _ in range(40)]
    fit = taught(TableRegression(), points).fit()
    assert fit.points == tuple(sorted(points))
    assert [fit.predict(x) for x, _ in points] == [y for _, y in points]
    xs = numpy.linspace(min(points)[0], max(points)[0], 99)
    assert list(map(fit.predict, xs)) == approx(numpy.interp(xs, *zip(*sorted(points))))  # noqa: B905


def test_the_end_lines_go_on_and_a_board_rounds_once(ask):
    code = "fit = streamfit.from_bytes(data).fit()\nanswer = list(map(fit.predict, xs))"
    found = ask(code, data=taught(TableRegression(), CHARGE).to_bytes(), xs=[3, 3.5, 4.25])
    assert found == [oracle.float32(y) for y in (Fraction(-10, 3), Fraction(10, 3), 120)]


def test_a_repeated_x_takes_the_weighted_mean():
    samples = [(1, 10, 1), (1.0, 13, 0.5), (2, 20, 1), (7, 7, 0)]
    model = taught(TableRegression(), samples)
    fit = model.fit()
    assert (fit.points, model.n, model.skipped) == (((1, 11), (2, 20)), 3, 1)
    assert (fit.residual_sd, fit.r2) == approx((3**0.5, 1 - 3 / 51.6))
    assert fit.prediction_interval(1) is None


def test_inverse_and_turning_points():
    fit = taught(TableRegression(), CHARGE).fit()
    assert [fit.inverse(y) for y in (25, 15, 120, -5)] == [3.75, 3.6875, 4.25, 2.875]
    assert (fit.inverse(15, origin=3), fit.turning_points()) == (0.6875, ())
    hill = taught(TableRegression(), [(0, 0), (1, 4), (2, 4), (3, 2)]).fit()
    assert (hill.turning_points(), hill.turning_points(0, 1.5), hill.inverse(1)) == ((2,), (), 0.25)
    for y, cause in (3, "both x = 0.75 and x = 2.5"), (4, "level"), (5, "does not reach"):
        with pytest.raises(FitError, match=cause):
            hill.inverse(y)


def test_refusals_lose_nothing(ask):
    messages = ask(
        """
        table = streamfit.TableRegression()
        answer = [refusal(table.fit), refusal(streamfit.Window, table, 3)]
        table.learn_many(range(64), range(64))
        before = table.to_bytes()
        answer.append(refusal(table.learn_many, [1, 99], [1, 1]))
        assert table.to_bytes() == before
        """
    )
    for cause, message in zip(["no samples", "can forget", "64 points"], messages, strict=True):
        assert cause in message


def test_ctrl_c_at_any_step_leaves_the_old_table_or_the_new():
    def after(step):
        table = taught(TableRegression(), CHARGE)
        reached = run_with_interrupt(lambda: table.learn_many([4], [80]), step, ctrl_c)
        return reached and table.to_bytes()

    states = [CHARGE, [*CHARGE, (4, 80)]]
    seen = set(itertools.takewhile(bool, map(after, itertools.count())))
    assert seen == {taught(TableRegression(), points).to_bytes() for points in states}


def test_the_golden_file_opens():
    table = taught(TableRegression(near_zero=0.125), [*CHARGE, (3.75, 28, 0.5), (9, 9, 0)])
    data = (Path(__file__).with_name("golden") / "table.sfit").read_bytes()
    assert table.to_bytes() == data
    curve = Curve(streamfit.from_bytes(data), low=3, high=5, raw_units="volts")
    loaded = streamfit.from_bytes(curve.to_bytes())
    assert (loaded.n, loaded.skipped, loaded.fit().predict(3.75)) == (6, 1, 26)
