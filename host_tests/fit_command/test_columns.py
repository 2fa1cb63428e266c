"""Choosing columns, by default, by name and by expression."""

import numpy as np
import pytest

TABLE = [
    ("cm", "in", "Raw Count", "Voltage(V)", "probe"),
    (10, 4, 100, 0.5, "A"),
    (20, 8, 300, 1.0, "B"),
    (30, 12, 700, 2.5, "A"),
    (40, 16, 900, 3.0, "A"),
]
CM, INCHES, COUNT, VOLTS = np.array([row[:4] for row in TABLE[1:]]).T


def test_one_column_is_fitted_against_the_row_number(fit):
    assert fit("\ufeff5\n7\n9\n", "--json").json["coefficients"] == [3, 2]


def test_two_numeric_columns_are_x_and_y(fit):
    assert fit("a,note,b\n1,ok,5\n2,ok,7\n", "--json").json["coefficients"] == [3, 2]


def test_the_one_column_left_over_is_the_other_axis(fit):
    text = "a,b,w\n1,5,1\n2,7,2\n"
    assert fit(text, "--weight", "w", "--json").json["coefficients"] == [3, 2]
    assert fit(text, "-y", "a", "--weight", "w", "--json").json["coefficients"] == [-1.5, 0.5]


def test_an_empty_column_is_pointed_out(fit):
    assert 'too few numbers were found in column 2 "b"' in fit("a,b\n1,\n3,\n", "--json").err


@pytest.mark.parametrize("choice", [(), ("-y", "cm"), ("-x", "cm")])
def test_more_columns_are_listed_and_never_guessed(fit, choice):
    message = fit(TABLE, *choice).refusal
    assert '2 "in", 3 "Raw Count", 4 "Voltage(V)"' in message
    assert "probe" not in message


@pytest.mark.parametrize(
    ("x", "values"),
    [
        ("3", COUNT),
        ("c3", COUNT),
        ("RAW COUNT", COUNT),
        ("raw_count", COUNT),
        ("voltage (v)", VOLTS),
        ("voltage", VOLTS),
        ("in", INCHES),
        ("row", [1, 2, 3, 4]),
        ("4700*c3/(4095-c3)", 4700 * COUNT / (4095 - COUNT)),
        ("Voltage(V)^2 + in", VOLTS**2 + INCHES),
        ("-ln(Raw Count) * sqrt(cm)", -np.log(COUNT) * np.sqrt(CM)),
    ],
)
def test_ways_to_name_x(fit, x, values):
    result = fit(TABLE, "-x", x, "-y", "cm", "--json").json
    assert result["coefficients"] == pytest.approx(np.polyfit(values, CM, 1)[::-1], abs=1e-9)


def test_a_name_that_two_columns_share_is_refused(fit):
    text = "t,V,v,w,w\n1,2,3,4,5\n2,4,9,4,5\n"
    assert fit(text, "-x", "t", "-y", "v", "--json").json["coefficients"] == [-3, 6]
    assert 'columns 4 "w", 5 "w": give its number' in fit(text, "-x", "t", "-y", "w").refusal


@pytest.mark.parametrize(
    ("where", "kept"),
    [("row <= 3", [0, 1, 2]), ("probe == 'A'", [0, 2, 3]), ("10 < cm < 40 or in == 16", [1, 2, 3])],
)
def test_where(fit, where, kept):
    outcome = fit(TABLE, "-x", "3", "-y", "cm", "--where", where, "--json")
    assert outcome.json["coefficients"] == pytest.approx(np.polyfit(COUNT[kept], CM[kept], 1)[::-1])
    assert outcome.json["dropped"] == 1
    assert "left out by --where" in outcome.err


def test_a_row_with_no_value_is_dropped_and_named(fit):
    outcome = fit(TABLE, "-x", "1/(c3-300)", "-y", "cm", "--json")
    assert (outcome.json["n"], outcome.json["dropped"]) == (3, 1)
    assert "1/(c3-300) divides by zero (line 3)" in outcome.err


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        ("0", "no column 0"),
        ("c9 + 1", "no column 9"),
        ("metres", 'no column is called "metres"'),
        ("cm = 1", "write =="),
        ("", "neither a column nor an expression"),
        ("open('made', 'w')", "the functions are"),
        ("__import__('os').mkdir('made')", "the functions are"),
        ("cm.real", "only arithmetic"),
        ("[cm][0]", "only arithmetic"),
        ("1 << 99", "only arithmetic"),
        ("'a' * cm", "text can only be compared"),
        ("cm * 9^9^9^9", "has no finite value"),
        ("sqrt(-cm)", "has no finite value"),
        ("-" * 400 + "cm", "too many terms"),
        ("cm+" * 200 + "1", "the limit is 500 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_arithmetic_on_columns_is_refused(fit, tmp_path, x, cause):
    assert cause in fit(TABLE, "-x", x, "-y", "cm").refusal
    assert not (tmp_path / "made").exists()
