"""The settling fit of a whole log, against scipy's curve_fit."""

import math
import random
import tracemalloc

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import curve_fit

from benchmarks import scenarios
from benchmarks.settling import reference, without_a_curve
from streamfit import FitError
from streamfit_cli.fit.settling import fit_log


def fitted(xs, ys):
    return fit_log((x, y, 1) for x, y in zip(xs, ys, strict=True))


@pytest.mark.parametrize("sampling", scenarios.SAMPLINGS)
@pytest.mark.parametrize("taus", [0.5, 3, 30, 200])
def test_it_matches_curve_fit(taus, sampling):
    x, y, truth = scenarios.approach(taus, 9000, sampling, n=1000)
    fit = fitted(x, y)
    assert (fit.tau, fit.final) == approx(reference(x, y, truth["tau"]), rel=1e-5)
    assert not fit.other_shape


def test_weighted_timestamps_in_any_order():
    noise = random.Random(2)
    t = np.array([noise.randrange(600) for _ in range(400)])
    sigma = np.array([noise.choice((0.1, 1)) for _ in t])
    y = 56 - 35 * np.exp(-(t - t.min()) / 150) + [noise.gauss(0, s) for s in sigma]
    fit = fit_log(zip((t + 1_760_000_000).tolist(), y, sigma**-2, strict=True))
    expected, covariance = curve_fit(
        lambda t, c, a, tau: c + a * np.exp(-t / tau), t - t.min(), y, (50, -30, 100), sigma
    )
    assert fit.coefficients == approx(expected, rel=1e-6)
    assert fit.stderrs == approx(np.sqrt(np.diag(covariance)), rel=0.4)  # from 21 bucket figures
    assert fit.residual_sd == approx(1, rel=0.1)
    typed = fit.equation("x", "y").removeprefix("y = ")
    x = 1_760_000_400
    assert eval(typed, {"exp": math.exp, "x": x}) == approx(fit.predict(x), rel=1e-5)


def test_it_cannot_tell_without_a_curve():
    cases = [case[:2] for case in without_a_curve(range(9000, 9004))]
    cases += [([], []), (range(9), [3] * 9), ([3] * 9, range(9)), (range(9), range(9))]
    cases += [([0, 1] * 9, [5, 2] * 9), (range(9), [9] + [1] * 8)]
    for xs, ys in cases:
        with pytest.raises(FitError, match="cannot tell"):
            fitted(xs, ys)


@pytest.mark.parametrize(("gap", "jump"), [((90, 150), 5), ((90, 150), -2), ((150, 255), -6)])
def test_a_jump_across_a_gap_is_another_shape(gap, jump):
    x, y, _ = scenarios.approach(2, 9000)
    kept = [t for t in x if not gap[0] < t < gap[1]]
    assert not fitted(kept, [y[t] for t in kept]).other_shape
    assert fitted(kept, [y[t] + jump * (t > gap[0]) for t in kept]).other_shape


def test_memory_is_flat():
    def peak(n):
        tracemalloc.start()
        try:
            assert fit_log((x, math.exp(-3 * x / n), 1) for x in range(n)).tau == approx(n / 3)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(80_000) < 1.2 * peak(20_000)
