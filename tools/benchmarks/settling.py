"""The settling fit beside scipy's curve_fit, on y = 20 + 60 exp(-t / tau) with noise of 0.3.

python -m benchmarks.settling [runs] [first seed]
python -m benchmarks.settling pico

The buckets are fitted in single precision, by the MicroPython that `make test` builds.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import curve_fit  # type: ignore[import-untyped]

import streamfit
from benchmarks import scenarios
from streamfit_cli import bundle
from streamfit_cli.emulator import runtimes
from streamfit_cli.emulator.pico import Pico

ROWS = [
    *((taus, "even", "white") for taus in (0.5, 1, 3, 10, 30)),
    *((3, sampling, "white") for sampling in ("uneven", "gap")),
    *((taus, "even", noise) for noise in ("ar", "pink") for taus in (1, 3, 10)),
]
FIT_EACH_LINE = """
import json
from streamfit import FitError, SettlingRegression
for line in open("cases.jsonl"):
    curve = SettlingRegression()
    curve.learn_many(*json.loads(line))
    try:
        fit = curve.fit()
        numbers = (fit.tau,) + fit.tau_interval() + (fit.final,) + fit.final_interval()
        print(json.dumps(numbers + (int(fit.other_shape),)))
    except FitError:
        print("null")
"""
TIME_ON_A_PICO = """
import math, random, time
from streamfit import SettlingRegression
random.seed(1)
curve = SettlingRegression()
for t in range(60):
    x, y = 1_760_000_000 + t, 20 + 60 * math.exp(-t / 30) + random.uniform(-0.5, 0.5)
    started = time.ticks_us()
    curve.learn(x, y)
print("learn():", time.ticks_diff(time.ticks_us(), started) // 1000, "ms")
curve.fit()  # loads the code
started = time.ticks_us()
curve.fit()
print("fit():", time.ticks_diff(time.ticks_us(), started) // 1000, "ms")
"""


def reference(x: Sequence[float], y: Sequence[float], tau: float) -> tuple[float, float]:
    """Return curve_fit's tau and final value, from a start at this tau."""
    times = np.array(x, dtype=float) - min(x)
    start = y[-1], y[0] - y[-1], tau
    found = curve_fit(lambda t, c, a, tau: c + a * np.exp(-t / tau), times, y, start)[0]
    return found[2], found[0]


def in_single_precision(cases: Sequence[scenarios.Case]) -> list[Any]:
    """Return for each case tau, its interval, the same for final, and other_shape; or None."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cases.jsonl").write_text("".join(json.dumps(c[:2]) + "\n" for c in cases))
        printed = subprocess.check_output(
            [str(runtimes.MICROPYTHON_F32), "-c", FIT_EACH_LINE],
            env={"MICROPYPATH": str(Path(streamfit.__file__).parents[1])},
            cwd=folder,
        )
    return [json.loads(line) for line in printed.splitlines()]


def measure(cases: Sequence[scenarios.Case]) -> dict[str, float]:
    """Return shares of the runs, and RMS errors as multiples of curve_fit's on the same runs."""
    truth = np.array([cases[0].truth["tau"], cases[0].truth["final"]])
    given = [pair for pair in zip(cases, in_single_precision(cases), strict=True) if pair[1]]
    ours = np.array([numbers for _, numbers in given])
    theirs = np.array([reference(case.x, case.y, truth[0]) for case, _ in given])
    errors = np.sqrt(((ours[:, [0, 3]] - truth) ** 2).mean(0))
    ratios = errors / np.sqrt(((theirs - truth) ** 2).mean(0))
    covered = ((ours[:, [1, 4]] <= truth) & (truth <= ours[:, [2, 5]])).mean(0)
    return {
        "answered": len(given) / len(cases),
        "error of tau": errors[0] / truth[0],
        "tau against curve_fit": ratios[0],
        "final against curve_fit": ratios[1],
        "tau covered": covered[0],
        "final covered": covered[1],
        "warned": ours[:, 6].mean(),
    }


def without_a_curve(seeds: Sequence[int]) -> list[scenarios.Case]:
    """Return straight lines and flat runs, in each kind of noise."""
    lines = [scenarios.approach(0, s, noise=noise) for noise in scenarios.NOISES for s in seeds]
    flat = [
        case._replace(y=[y + 20 * x / len(case.x) for x, y in zip(case.x, case.y, strict=True)])
        for case in lines
    ]
    return lines + flat


def main(runs: int = 200, first_seed: int = 5000) -> None:
    seeds = range(first_seed, first_seed + runs)
    for taus, sampling, noise in ROWS:
        figures = measure([scenarios.approach(taus, seed, sampling, noise) for seed in seeds])
        text = ", ".join(f"{name} {figure:.1%}" for name, figure in figures.items())
        print(f"{taus} tau, {sampling}, {noise}: {text}", flush=True)
    answers = in_single_precision(without_a_curve(seeds))
    print(f"a tau for a line or flat noise: {sum(map(bool, answers))} of {len(answers)}")


def time_on_a_pico() -> None:
    pico = Pico(runtimes.pico_firmware(), bundle.compiled("armv6m"))
    bare = pico.heap_used()
    print(pico.run(TIME_ON_A_PICO), f"heap: {(pico.heap_used() - bare) / 1024:.1f} KB", sep="")


if __name__ == "__main__":
    if sys.argv[1:] == ["pico"]:
        time_on_a_pico()
    else:
        main(*map(int, sys.argv[1:]))
