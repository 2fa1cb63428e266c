"""The numbers and warnings, against numpy and statsmodels."""

import re
import tracemalloc

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from streamfit_cli.fit import residuals, spool

ANSCOMBE_X = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
ANSCOMBE_1 = [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]
ANSCOMBE_2 = [9.14, 8.14, 8.74, 8.77, 9.26, 8.10, 6.13, 3.10, 9.13, 7.26, 4.74]
ANSCOMBE_3 = [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]

X = np.linspace(1, 9, 30)
Y = 2 + 3 * X + np.random.default_rng(1).normal(0, 0.2, 30)
SIGMA = np.random.default_rng(2).uniform(0.01, 3, 30)
ONE = np.ones(30)

DESIGNS = {
    "line": ([ONE, X], Y),
    "poly3": ([ONE, X, X**2, X**3], Y),
    "log": ([ONE, np.log(X)], Y),
    "exp": ([ONE, X], np.log(Y)),
    "power": ([ONE, np.log(X)], np.log(Y)),
    "steinhart": ([ONE, np.log(X), np.log(X) ** 3], 1 / (Y + 273.15)),
    "origin": ([X], Y),
}


def rows(*columns):
    return list(zip(*columns, strict=True))


@pytest.mark.parametrize("model", DESIGNS)
def test_each_model_matches_statsmodels(fit, model):
    columns, target = DESIGNS[model]
    expected = sm.OLS(target, np.column_stack(columns)).fit()
    coefficients, stderrs = list(expected.params), list(expected.bse)
    if model in ("exp", "power"):
        coefficients[0] = np.exp(coefficients[0])
        stderrs[0] *= coefficients[0]
    if model == "origin":
        coefficients, stderrs = [0, *coefficients], [0, *stderrs]
    result = fit(rows(X, Y), "--model", model, "--json").json
    assert list(result) == [
        "n",
        "coefficients",
        "stderrs",
        "r2",
        "residual_sd",
        "dropped",
        "warnings",
        "model",
        "outliers",
    ]
    assert result["coefficients"] == pytest.approx(coefficients, rel=1e-8)
    assert result["stderrs"] == pytest.approx(stderrs, rel=1e-8)
    assert result["r2"] == pytest.approx(expected.rsquared)
    assert result["residual_sd"] == pytest.approx(np.sqrt(expected.scale))


@pytest.mark.parametrize(("flag", "column"), [("--sigma", SIGMA), ("--weight", SIGMA**-2)])
def test_weights_are_not_capped(fit, flag, column):
    expected = sm.WLS(Y, sm.add_constant(X), weights=SIGMA**-2).fit()
    result = fit(rows(X, Y, column), flag, "3", "--json").json
    assert result["coefficients"] == pytest.approx(expected.params)
    assert result["stderrs"] == pytest.approx(expected.bse)


def test_a_sigma_of_zero_is_named_and_the_advice_works(fit):
    text = "x,y,sd (V)\n1,2,0.5\n2,9,0\n3,6,0.5\n"
    message = fit(text, "--sigma", "sd").refusal
    assert "line 3: a sigma of 0" in message
    advice = re.search(r'--where "(.*)"', message)[1]
    assert fit(text, "--sigma", "sd", "--where", advice, "--json").json["coefficients"] == [0, 2]


def test_a_weight_of_zero_drops_its_row_and_a_negative_one_is_refused(fit):
    result = fit("1,2,1\n2,9,0\n3,6,1\n", "--weight", "3", "--json").json
    assert (result["coefficients"], result["dropped"]) == ([0, 2], 1)
    assert "line 2: a weight of -1" in fit("1,2,1\n2,9,-1\n", "--weight", "3").refusal


def test_a_row_outside_the_models_domain_is_dropped_and_named(fit):
    outcome = fit("0,0\n1,3\n2,12\n4,48\n", "--model", "power", "--json")
    assert outcome.json["coefficients"] == pytest.approx([3, 2])
    assert "dropped 1 row: x must be above 0 to take its logarithm (line 1" in outcome.err


def test_the_worst_error_is_in_the_units_of_y(fit):
    errors = abs(Y - np.exp(np.polyval(np.polyfit(X, np.log(Y), 1), X)))
    text = fit(rows(X, Y), "--model", "exp").out
    assert f"worst error {errors.max():.4g} at line {errors.argmax() + 1}," in text


def test_what_two_rows_do_not_define_is_null(fit):
    result = fit("1,2\n2,4\n", "--when", "6", "--json").json
    assert (result["stderrs"], result["residual_sd"]) == ([None, None], None)
    assert result["when"] == {"x": 3, "interval": None}
    assert "+/- undefined" in fit("1,2\n2,4\n").out


@pytest.mark.parametrize(
    ("ys", "warnings"), [(ANSCOMBE_1, []), (ANSCOMBE_2, ["curved"]), (ANSCOMBE_3, ["outliers"])]
)
def test_anscombes_second_set_is_curved_and_his_third_has_an_outlier(fit, ys, warnings):
    assert fit(rows(ANSCOMBE_X, ys), "--json").json["warnings"] == warnings


def test_a_parabola_suits_that_set_and_turns_round(fit):
    data = rows(ANSCOMBE_X, ANSCOMBE_2)
    assert fit(data, "--model", "poly2", "--json").json["warnings"] == ["turns round"]
    a, b, _ = np.polyfit(ANSCOMBE_X, ANSCOMBE_2, 2)
    assert f"turns round inside the data, at x = {-b / 2 / a:.6g}" in fit(data, "--model=poly2").out
    assert "turns round" in fit(data, "--model", "poly2", "--when", "9").refusal
    assert fit(data, "--model", "poly2", "--where", "c1 < 10", "--json").json["warnings"] == []


def test_an_s_shape_is_curved(fit):
    assert fit(rows(X, Y + 0.05 * (X - 5) ** 3), "--json").json["warnings"] == ["curved"]


@pytest.mark.parametrize(
    ("model", "ys"),
    [("line", 0.1 * X + 0.7), ("exp", 2 * np.exp(X / 3)), ("power", X**-1.5), ("origin", Y)],
)
def test_rounding_or_an_offset_is_not_curvature(fit, model, ys):
    assert fit(rows(X, ys), "--model", model, "--json").json["warnings"] == []


@pytest.mark.slow
def test_noise_is_seldom_called_curved(fit):
    noises = np.random.default_rng(3).normal(0, 1, (100, 30))
    alarms = sum(bool(fit(rows(X, X + noise), "--json").json["warnings"]) for noise in noises)
    assert alarms <= 4  # 1 is expected


def test_when_gives_the_textbook_interval(fit):
    line = sm.OLS(Y, sm.add_constant(X)).fit()
    intercept, slope = line.params
    x = (40 - intercept) / slope
    half = stats.t.ppf(0.975, 28) * line.get_prediction([1, x]).se_obs[0] / slope
    when = fit(rows(X, Y), "--when", "40", "--json").json["when"]
    assert [when["x"], *when["interval"]] == pytest.approx([x, x - half, x + half])
    assert f"{x - 9:.6g} above the data's range" in fit(rows(X, Y), "--when", "40").out


def test_the_interval_does_not_depend_on_the_scale_of_the_weights(fit):
    small, large = (
        fit(rows(X, Y, SIGMA * scale), "--sigma", "3", "--when", "9", "--json").json["when"]
        for scale in (1, 1000)
    )
    assert small["interval"] == pytest.approx(large["interval"])


def test_when_gives_no_interval_for_curved_residuals(fit):
    data = rows(ANSCOMBE_X, ANSCOMBE_2)
    assert fit(data, "--when", "12", "--json").json["when"]["interval"] is None
    assert "no interval: the residuals are curved" in fit(data, "--when", "12").out


@pytest.mark.slow
def test_a_long_log_takes_no_more_memory_and_its_one_spike_is_found(command, tmp_path, monkeypatch):
    monkeypatch.setattr(residuals, "MOST_SHOWN", 50)
    monkeypatch.setattr(spool, "BLOCK_ROWS", 2000)

    def run_on(count):
        lines = (f"{n},{2 * n + 500 * (n == 765)}\n" for n in range(count))
        (tmp_path / "long.csv").write_text("".join(lines))
        tracemalloc.start()
        outcome = command("long.csv")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return outcome.out, peak

    command("-", stdin=b"1\n2\n")  # so that no import is counted
    _, short_peak = run_on(9000)
    text, long_peak = run_on(21_000)
    assert "n 21000" in text
    assert "worst error 499.9 at line 766" in text
    assert "1 outlier, at line 766" in text
    assert long_peak - short_peak < 8 * 12_000  # less than one float a row


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("x,y\n1,2\n", (), "only one sample"),
        ("x,y\n1,2\n1,3\n", (), "x has no spread"),
        ("1,2\n2,3\n", ("--where", "c1 > 9"), "dropped 2 rows: left out by --where"),
        ("1,2\n2,2\n", ("--when", "3"), "the fit is flat"),
        ("1,2\n2,3\n", ("--when", "nan"), "finite"),
        ("1,2\n2,3\n", ("--model", "cubic"), "poly2 and up"),
        ("1,2\n2,3\n", ("--model", "poly50"), "from 1 to 20"),
        ("1,2\n2,3\n", ("--weight", "1", "--sigma", "1"), "not both"),
        ("1,2\n2,3\n", ("--decimal", "dot"), "point or comma"),
        ("1,2\n2,3\n", ("--encoding", "klingon"), "not a known text encoding"),
        ("1600000000,8\n1600000001,4\n", ("--model", "exp"), "shift or rescale x"),
    ],
)
def test_an_expected_failure_is_one_line(fit, text, flags, cause):
    assert cause in fit(text, *flags).refusal


def test_a_missing_file(command):
    assert "cannot read nowhere.csv: No such file" in command("nowhere.csv").refusal
