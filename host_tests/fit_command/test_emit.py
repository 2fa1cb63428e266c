"""The code that `--emit` prints is run in single precision, and must give the fit's values."""

import math
import os
import shutil
import subprocess
import textwrap

import pytest

from benchmarks import scenarios
from streamfit_cli.errors import CommandError
from streamfit_cli.fit.emit import emit
from streamfit_cli.fit.settling import fit_log
from streamfit_cli.library import model_named

VOLTS = [3.3, 3.6, 3.68, 3.7, 3.72, 3.745, 3.765, 3.785, 3.8, 3.815, 3.835, 3.85, 3.875, 3.905]
VOLTS += [3.945, 3.98, 4.025, 4.075, 4.115, 4.155, 4.19]
CHARGE = VOLTS, range(0, 101, 5)
TIMESTAMPS = range(1_760_000_007, 1_760_000_607, 20)
WARMING = TIMESTAMPS, [56 - 35 * math.exp(-i / 9) + 0.05 * (-1) ** i for i in range(30)]
CASES = {
    **{name: (name, *scenarios.calibration(name, 9, 0)[:2]) for name in list(scenarios.CURVES)[:7]},
    "origin": ("origin", [-3, -2, -1], [6.1, 4, 1.9]),
    "charge": ("poly6", *CHARGE),
    "table": ("table", *CHARGE),
    "settling": ("settling", *scenarios.approach(3, 0, n=30)[:2]),
    "tiny": ("poly2", [1e-12, 2e-12, 3e-12, 4e-12], [1e-9, 4e-9, 9.1e-9, 16e-9]),
    **{
        f"{name} of time": (name, *WARMING)
        for name in ("line", "poly3", "exp", "log", "power", "table", "settling")
    },
}
HOSTILE = 'a */ "b" ??/\n#error \\\rcoding: rot13 ${x} \u2028 °C\\'


class Case:
    def __init__(self, model, xs, ys):
        self.model = model
        if model == "settling":
            self.fit = fit_log((x, y, 1) for x, y in zip(xs, ys, strict=True))
        else:
            learner = model_named(model)
            learner.learn_many(xs, ys)
            self.fit = learner.fit()
        self.low, self.high = min(xs), max(xs)
        self.xs = [self.low + (self.high - self.low) * i / 29 for i in range(30)]
        if xs is TIMESTAMPS:
            self.xs = [x + 3 for x in xs]
        # A float has 7 digits, and the steepest of these curves magnifies x's last one 50 times.
        self.values = pytest.approx(
            [self.fit.predict(x) for x in self.xs], abs=1e-5 * (max(ys) - min(ys))
        )

    def code(self, language, name=HOSTILE):
        return emit(
            language,
            self.model,
            self.fit,
            low=self.low,
            high=self.high,
            worst_error=0.25,
            x_name=name,
            y_name=name,
        )


@pytest.fixture(scope="module")
def cases():
    return {name: Case(*case) for name, case in CASES.items()}


def compiler(name):
    if not shutil.which(name):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return [name, "-Wall", "-Wextra", "-Werror", "-trigraphs"]


def renamed(codes):
    """Join several curves in one file, as curve0, curve1 and so on."""
    return "".join(
        f"#define curve curve{i}\n{code}\n#undef curve\n" for i, code in enumerate(codes)
    )


def assert_c_gives_the_values(codes, cases, tmp_path, *flags):
    calls = [
        "".join(f'printf("%.9g ", (double)curve{i}({x!r}));' for x in case.xs) + 'puts("");'
        for i, case in enumerate(cases.values())
    ]
    source = tmp_path / "curves.c"
    main = "#include <stdio.h>\nint main(void) {\n" + "\n".join(calls) + "\n}\n"
    source.write_text(renamed(codes) + main, encoding="utf-8")
    subprocess.run([*compiler("gcc"), *flags, source, "-lm", "-o", tmp_path / "run"], check=True)
    assert_values(subprocess.check_output(tmp_path / "run", text=True), cases)


def assert_values(printed, cases):
    for (name, case), line in zip(cases.items(), printed.splitlines(), strict=True):
        assert list(map(float, line.split())) == case.values, name


def test_the_c_gives_the_fit_with_floats_alone(cases, tmp_path):
    codes = [case.code("c") for case in cases.values()]
    assert_c_gives_the_values(codes, cases, tmp_path, "-std=c99", "-Wdouble-promotion")


@pytest.mark.parametrize("language", ["c", "c++"])
def test_the_c_compiles_for_an_avr(cases, tmp_path, language):
    source = tmp_path / "curves.c"
    source.write_text(renamed(case.code("c") for case in cases.values()), encoding="utf-8")
    flags = ["-mmcu=atmega328p", "-fsyntax-only", "-x", language]
    subprocess.run([*compiler("avr-gcc"), *flags, source], check=True)


def test_the_python_gives_the_fit_on_single_precision_micropython(cases, micropython):
    script = "".join(
        f"{case.code('python')}\nprint(*['%.8g' % curve(x) for x in {case.xs}])\n"
        for case in cases.values()
    )
    assert_values(micropython(script), cases)


def test_the_python_runs_on_a_laptop(cases):
    for case in cases.values():
        names = {}
        exec(case.code("python").encode(), names)
        assert list(map(names["curve"], case.xs)) == case.values


def test_the_esphome_lambda_gives_the_fit(cases, tmp_path):
    near = {name: case for name, case in cases.items() if "time" not in name}
    codes = []
    for case in near.values():
        comments, body = case.code("esphome").split("filters:\n  - lambda: |-\n")
        assert all(line.startswith("# ") for line in comments.splitlines())
        assert textwrap.indent(textwrap.dedent(body), " " * 6) == body
        codes.append(f"#include <math.h>\nfloat curve(float x) {{\n{body}\n}}")
    assert_c_gives_the_values(codes, near, tmp_path)


def test_the_comment_gives_the_range_and_the_errors(cases):
    code = cases["charge"].code("c", "volts")
    assert "x from 3.3 to 4.19. Its worst error is 0.25." in code
    assert "x is volts" in code and "precision" not in code
    assert "Single precision may add about" in cases["line of time"].code("esphome")
    assert "Single precision may add about" in Case("poly20", *CHARGE).code("c")


@pytest.mark.parametrize(
    ("model", "xs", "ys"),
    [
        ("line", [1, 2], [1e40, 2e40]),
        ("line", [1, 2], [1e-40, 2e-40]),
        ("line", [1e40, 2e40], [1, 2]),
        ("line", [1e-40, 2e-40], [1, 2]),
        ("table", [0, 1, 1 + 1e-9], [1, 2, 3]),
    ],
)
def test_a_curve_that_floats_cannot_hold_is_refused(model, xs, ys):
    with pytest.raises(CommandError, match="float"):
        Case(model, xs, ys).code("c")
