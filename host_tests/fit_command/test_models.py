"""--model auto, settling and table, several inputs, and what is taken away from a fit."""

import math
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

import streamfit

LOGS = Path(__file__).parent / "logs"
CHARGE = np.loadtxt(LOGS / "charge_table.csv", delimiter=",", skiprows=1)


def compensated(count):
    rng = np.random.default_rng(count)
    counts, celsius = rng.uniform(0, 4000, count), rng.uniform(5, 40, count)
    return np.column_stack([counts, celsius, counts / 4 - celsius + rng.normal(0, 0.1, count)])


def test_auto_ranks_the_families_and_fits_the_best_in_ys_own_units(fit):
    x = np.arange(1, 21)
    y = 5 * np.exp(x / 6) + np.random.default_rng(0).normal(0, 0.1, 20)
    outcome = fit(zip(x, y, strict=True), "--model", "auto", "--when", "50", "--json")
    rate, ln_factor = np.polyfit(x, np.log(y), 1, w=y)
    assert outcome.json["model"] == "exp"
    assert outcome.json["coefficients"] == approx([math.exp(ln_factor), rate])
    assert [line.split()[0] for line in outcome.err.splitlines()[:2]] == ["model", "exp"]
    low, high = outcome.json["when"]["interval"]
    assert high - low == approx(2 * 2.1 * 0.1 / (50 / 6), rel=0.3)  # t * sd / gradient, each way


def test_a_heater_settles_short_of_60(command):
    flags = LOGS / "heater.csv", "--model", "settling", "--when"
    result = command(*flags, "60", "--json").json
    assert (result["final"], result["tau"]) == (approx(55.822, abs=5e-4), approx(148.1, abs=0.05))
    assert result["when"] == {"x": None, "interval": None}
    assert "y never reaches 60" in command(*flags, "60").out
    assert "y may never reach 55.9" in command(*flags, "55.9").out
    when = command(*flags, "55", "--json").json["when"]
    assert when["interval"][0] < when["x"] == approx(555.3, abs=0.1)


def test_a_table_goes_through_its_points_and_is_saved(command, tmp_path):
    flags = "--model", "table", "--when", "52", "--save", "c.fit", "--json"
    result = command(LOGS / "charge_table.csv", *flags).json
    assert (result["warnings"], result["when"]["x"]) == ([], approx(np.interp(52, *CHARGE.T[::-1])))
    assert streamfit.load(tmp_path / "c.fit").fit().predict(3.5) == approx(
        np.interp(3.5, *CHARGE.T)
    )


@pytest.mark.parametrize("count", [12, 3000])
def test_several_inputs_match_statsmodels_and_have_outliers_too(fit, count):
    data = compensated(count)
    data[4, 2] += 30
    good = np.delete(data, 4, 0)
    expected = sm.OLS(good[:, 2], sm.add_constant(good[:, :2])).fit()
    flags = "-x1", "-x2", "-y3", "--robust"
    result = fit(data, *flags, "--json").json
    assert result["outliers"] == [5]
    assert result["coefficients"] == approx(expected.params)
    assert result["stderrs"] == approx(expected.bse)
    assert f"worst error {abs(expected.resid).max():.4g} " in fit(data, *flags).out


def test_a_change_is_found_behind_a_second_input(fit):
    data = compensated(100)
    data[:, 0] = np.arange(100)
    data[:, 2] = 3 * data[:, 1] - data[:, 0] + 20 * (data[:, 0] >= 60)
    rows = [("time", "celsius", "grams"), *data.round(2)]
    assert fit(rows, "-x1", "-x2", "-y3", "--since-change", "--json").json["since"] == 62


@pytest.mark.parametrize("model", ["line", "poly6", "exp", "log", "power", "steinhart"])
@pytest.mark.parametrize("shift", [0, 1000])
def test_the_printed_equation_gives_the_fit_when_it_is_typed_back_in(fit, tmp_path, model, shift):
    rows = [("x", "y"), *(CHARGE[1:] + [shift * (model in ("line", "poly6", "log")), 0])]
    text = fit(rows, "--model", model, "--save", "c.fit").out
    (equation,) = (line for line in text.splitlines() if line.startswith(("y = ", "1/(y")))
    left, right = equation.replace("^", "**").split(" = ")
    for x, _ in rows[1:]:
        names = {"x": x, "ln": math.log, "exp": math.exp}
        names["y"] = streamfit.load(tmp_path / "c.fit").fit().predict(x)
        # About five digits of y's range, or of 1/K.
        assert eval(right, names) == approx(eval(left, names), abs=0.002 if left == "y" else 8e-8)


def test_emit_prints_only_code_and_warns_apart_from_it(command):
    outcome = command(LOGS / "charge_table.csv", "--model", "poly6", "--emit", "python")
    names = {}
    exec(outcome.out, names)
    expected = np.polynomial.Polynomial.fit(*CHARGE.T, 6)
    assert [names["curve"](x) for x in CHARGE[:, 0]] == approx(expected(CHARGE[:, 0]), abs=0.01)
    assert "turns round" in outcome.err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-x1 -y3 --model poly11 --save c.fit", "a board loads up to poly10"),
        ("-x1 -y3 --model table --save c.fit", "up to 64 points, not 70"),
        ("-x c1^9/1e40 -y3 --model poly10 --save c.fit", "past a board's limit"),
        ("-x1 -y3 --model settling --save c.fit", "settling cannot be one"),
        ("-x1 -y3 --model settling", "cannot tell yet"),
        ("-x1 -x2 -y3 --save c.fit", "--save needs a curve of one input"),
        ("-x1 -x2 -y3 --when 3", "--when needs a curve of one input"),
        ("-x1 -x2 -y3 --model exp", "several inputs take line or origin"),
        ("-x1 -x 2*c1 -y3", "redundant"),
        ("-x1 -y3 --emit rust", "one of c, python, esphome"),
        ("-x1 -y3 --emit c --json", "not both"),
    ],
)
def test_what_cannot_be_done_is_refused(fit, tmp_path, flags, cause):
    assert cause in fit(compensated(70), *flags.split()).refusal
    assert not (tmp_path / "c.fit").exists()


@pytest.mark.parametrize("model", ["line", "origin", "poly3", "exp", "log", "power", "steinhart"])
@pytest.mark.parametrize("start", [1, 10**18])
def test_batches_give_the_very_sums_that_single_samples_give(fit, tmp_path, model, start):
    rng = np.random.default_rng(0)
    ys = [*rng.uniform(1, 9, 20).tolist(), 4.0, 7, 1e-9]
    rows = [(start + n * start // 7 + n, y, 0.1 + n % 3) for n, y in enumerate(ys)]
    expected = {
        "line": streamfit.LinearRegression,
        "origin": lambda **options: streamfit.LinearRegression(through_origin=True, **options),
        "poly3": lambda **options: streamfit.PolynomialRegression(3, **options),
        "exp": streamfit.ExponentialRegression,
        "log": streamfit.LogarithmicRegression,
        "power": streamfit.PowerRegression,
        "steinhart": streamfit.SteinhartHart,
    }[model](max_weight=None)
    for row in rows:
        expected.learn(*row)
    assert fit(rows, "--weight", "3", "--model", model, "--save", "c.fit", "--json").status == 0
    assert streamfit.load(tmp_path / "c.fit").model.to_bytes() == expected.to_bytes()


@pytest.mark.parametrize("model", ["poly3", "power", "steinhart"])
def test_the_worst_error_of_a_long_log(fit, tmp_path, model):
    x = np.linspace(1000, 2000, 2500)
    y = 9e4 / x + np.random.default_rng(0).normal(0, 0.5, 2500)
    text = fit(zip(x, y, strict=True), "--model", model, "--save", "c.fit").out
    errors = abs(y - list(map(streamfit.load(tmp_path / "c.fit").fit().predict, x)))
    assert f"worst error {errors.max():.4g} at line {errors.argmax() + 1}," in text
