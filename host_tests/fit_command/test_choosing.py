"""Ranking families of curves, and naming a mistyped point."""

import csv
import math
import random

import numpy as np
import pytest

from benchmarks import choosing as benchmark
from benchmarks import scenarios
from streamfit_cli.fit.choosing import clearly_better, learned, rank
from streamfit_cli.fit.mistyped import mistyped

SEEDS = range(9000, 9008)
COUNTS = (3156, 2955, 2739, 2511, 2281, 2049, 1822, 1614, 1418, 1240, 1083, 939, 812, 707, 612, 530)
THERMISTOR = list(zip(COUNTS, range(0, 80, 5), strict=True))
CELL_VOLTS = (3.3, 3.68, 3.72, 3.765, 3.8, 3.835, 3.875, 3.945, 4.025, 4.115, 4.19)
CELL = list(zip(CELL_VOLTS, range(0, 101, 10), strict=True))


def by_name(points):
    return {candidate.name: candidate for candidate in rank(points)}


def with_y(points, index, y):
    return [(x, y if i == index else old) for i, (x, old) in enumerate(points)]


def test_the_score_and_worst_error_are_as_defined():
    x, y = np.array(THERMISTOR, dtype=float).T
    errors = y - np.polyval(np.polyfit(x, y, 2), x)
    quadratic = by_name(THERMISTOR)["poly2"]
    assert quadratic.worst_error == pytest.approx(abs(errors).max())
    assert quadratic.score**2 == pytest.approx(errors @ errors / 13 * (1 + 6 / 16) ** 3)


def test_exp_is_weighted_to_be_close_in_the_units_of_y():
    points = benchmark.points_of(scenarios.calibration("exp", 15, 1, sd=0.02))
    x, y, _ = np.array(points).T
    slope, _ = np.polyfit(x, np.log(y), 1, w=y)  # numpy squares its weights
    assert learned("exp", points).fit().slope == pytest.approx(slope)


@pytest.mark.parametrize("n", [2, 3, 12])
def test_points_on_a_line_get_the_line(n):
    best = rank([(1 + 0.1 * i, 0.3 + 0.07 * i) for i in range(n)])[0]
    assert (best.name, best.left_out) == ("line", None)


def test_each_family_that_is_left_out_says_why():
    families = by_name([(x, (x - 3) ** 2) for x in range(9)])
    assert families["poly2"].left_out == "turns round at x = 3"
    assert families["exp"].left_out == "needs every y above 0"
    assert families["log"].left_out == "needs every x above 0"
    assert next(iter(families)) == "line"
    assert by_name(THERMISTOR[1:5])["poly3"].left_out == "needs more than 4 points"
    assert "thermistor" in by_name(CELL)["steinhart"].left_out


@pytest.mark.parametrize("points", [[], [(1, 2)], [(1, 2), (1, 3), (1, 4), (1, 5), (1, 6)]])
def test_points_that_define_no_curve(points):
    assert all(candidate.left_out for candidate in rank(points))
    assert mistyped(points) is None
    assert clearly_better(points, "line") is None


def test_a_long_log_is_sampled_but_every_row_must_suit_the_family():
    noise = random.Random(1)
    rows = [(x, 5 * math.exp(x / 20_000) + noise.gauss(0, 0.1)) for x in range(1, 50_000)]
    assert rank(iter(rows))[0].name == "exp"
    assert by_name(iter(with_y(rows, 30_000, 0)))["exp"].left_out == "needs every y above 0"


def test_a_board_is_told_of_a_better_model_only_when_it_is_clear():
    better, worst_now = clearly_better(THERMISTOR, "line")
    x, y = np.array(THERMISTOR, dtype=float).T
    assert better.name == "poly3"
    assert worst_now == pytest.approx(abs(y - np.polyval(np.polyfit(x, y, 1), x)).max())
    assert clearly_better(THERMISTOR, "poly3") is clearly_better(THERMISTOR, "table") is None
    lines = [scenarios.calibration("line", n, seed) for n in (3, 4, 5, 8) for seed in range(15)]
    assert sum(bool(clearly_better(benchmark.points_of(case), "line")) for case in lines) <= 1


@pytest.mark.parametrize("model", [None, "line", "origin", "poly5", "exp", "table"])
def test_swapped_digits_are_named_whatever_the_model(model):
    suspect = mistyped(with_y(THERMISTOR, 9, 54), model)
    assert (suspect.index, suspect.expected) == (9, pytest.approx(45, abs=0.3))
    assert mistyped(THERMISTOR, model) is None


@pytest.mark.parametrize(("index", "y"), [(15, 750), (15, 7.5), (15, 57), (0, 20), (4, -20)])
def test_a_typo_at_an_end_or_in_the_sign_is_named(index, y):
    assert mistyped(with_y(THERMISTOR, index, y)).index == index


@pytest.mark.parametrize(
    "points",
    [
        CELL,
        [(y, x) for x, y in CELL],  # ends in a knee
        [(x, round(10 * x**0.5, 1)) for x in range(0, 100, 7)],
        with_y([(x, 200 * x) for x in range(8)], 3, 601),  # exact, but for one last digit
        [(x, 7) for x in range(8)],
    ],
)
def test_a_clean_table_that_no_family_follows_is_not_accused(points):
    assert mistyped(points) is None


def test_the_targets_hold_on_a_few_seeds():
    assert benchmark.true_family_share(8, SEEDS) >= 0.93
    assert benchmark.within_twice_share(8, SEEDS, 0.02) >= 0.85
    named, wrong, accused = benchmark.typo_shares(8, SEEDS)
    assert named >= 0.85 and wrong <= 0.02 and accused <= 0.04


@pytest.mark.parametrize(
    ("file", "columns", "family"),
    [
        ("thermistor_hotend.csv", (1, 0), "steinhart"),
        ("distance_sensor.csv", (2, 0), "poly3"),
        ("teensy_vs_keithley.csv", (1, 4), "poly3"),
        ("esp32_linearity_report.csv", (3, 1), "poly3"),
    ],
)
def test_real_calibrations(data_dir, file, columns, family):
    with open(data_dir / "real" / file, encoding="utf-8-sig") as lines:
        rows = [row for row in csv.reader(lines) if row and row[0][0].isdigit()]
    points = [tuple(float(row[column]) for column in columns) for row in rows]
    if family == "steinhart":
        points = [(4700 * counts / (4095 - counts), y) for counts, y in points]
    assert rank(points)[0].name == family
    assert mistyped(points) is None
