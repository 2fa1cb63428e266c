"""SettlingRegression: its answers, what it declines to answer, and its state."""

import csv
import math
import random
from pathlib import Path

import pytest
from pytest import approx

import streamfit
from benchmarks import scenarios
from benchmarks import settling as benchmark
from library.test_whole_updates import ctrl_c, run_with_interrupt
from streamfit import FitError, SettlingRegression

GOLDEN = Path(__file__).with_name("golden") / "settling.sfit"  # format 1: never regenerate it
GOLDEN_XS = [1_700_000_000 + 5 * i for i in range(60)]
GOLDEN_YS = [round(64 * (56 - 35 * math.exp(-i / 20))) / 64 for i in range(60)]
SEEDS = range(9000, 9012)


def taught(xs, ys, ws=None, **options):
    curve = SettlingRegression(**options)
    curve.learn_many(xs, ys, ws)
    return curve


def noisy(shape, n, seed):
    """Samples of shape(u) for u from 0 to 1, wherever it is not None."""
    noise = random.Random(seed)
    xs = [x for x in range(n) if shape(x / n) is not None]
    return xs, [shape(x / n) + noise.gauss(0, 0.3) for x in xs]


@pytest.mark.parametrize(
    ("start", "step", "size"),
    [(0, 1, 1), (-7.5, 0.125, -1), (1_760_000_000_000, 250, 1e-20), (0.0, 1e-9, 1e20)],
)
def test_a_curve_without_noise_in_any_units(start, step, size, micropython):
    xs = [start + step * i for i in range(100)]
    ys = [size * (56 - 35 * math.exp(-i / 40)) for i in range(100)]
    halfway = 40 * math.log(2) * step
    fit = taught(xs, ys).fit()
    assert (fit.final / size, fit.tau / step) == approx((56, 40), rel=1e-5)
    assert fit.inverse(38.5 * size, origin=start) / halfway == approx(1, rel=1e-5)
    assert fit.predict(xs[70]) / ys[70] == approx(1, rel=1e-5)
    assert fit.slope_at(start) * step / size == approx(35 / 40, rel=1e-5)
    assert not fit.other_shape
    printed = micropython(f"""
        from streamfit import SettlingRegression
        curve = SettlingRegression()
        curve.learn_many({xs}, {ys})
        fit = curve.fit()
        print(fit.final / {size}, fit.tau / {step}, fit.inverse({38.5 * size}, {start}) / {halfway})
        assert not fit.other_shape
    """)
    assert list(map(float, printed.split())) == approx([56, 40, 1], rel=1e-4)


@pytest.mark.parametrize(
    ("taus", "sampling"), [(0.5, "even"), (10, "even"), (3, "uneven"), (3, "gap")]
)
def test_single_precision_is_as_close_as_curve_fit(taus, sampling, micropython):
    figures = benchmark.measure([scenarios.approach(taus, seed, sampling) for seed in SEEDS])
    assert (figures["answered"], figures["warned"]) == (1, 0)
    assert max(figures["tau against curve_fit"], figures["final against curve_fit"]) <= 1.1


def test_every_interval_covers_the_truth_in_lingering_noise():
    covered, runs = [0] * 5, 40
    for seed in range(runs):
        case = scenarios.approach(2, 9000 + seed, noise="ar")
        fit, tau = taught(case.x, case.y).fit(), case.truth["tau"]
        left = 60 * math.exp(-400 / tau)
        pairs = (
            (fit.tau_interval(), tau),
            (fit.final_interval(), 20),
            (fit.confidence_interval(400), 20 + left),
            (fit.slope_interval(400), -left / tau),
            (fit.crossing_interval(26), tau * math.log(10)),
        )
        for i, ((low, high), truth) in enumerate(pairs):
            assert abs(high - low) < abs(truth)
            covered[i] += low <= truth <= high
    assert min(covered) >= 0.9 * runs


def test_a_level_beyond_the_final_value_is_never_reached():
    fit = taught(*scenarios.approach(1, 0)[:2]).fit()
    for ask in (fit.inverse, fit.crossing_interval):
        with pytest.raises(FitError, match="never reaches 15: it settles at"):
            ask(15)
    soonest, latest = fit.crossing_interval(fit.final + 0.01)
    assert 300 < soonest < fit.inverse(fit.final + 0.01) and latest is None
    assert fit.tau_interval(0.5)[0] > fit.tau_interval()[0]
    with pytest.raises(ValueError, match="level must lie between 0 and 1"):
        fit.final_interval(95)


def test_it_cannot_tell_without_a_curve():
    cases = [case[:2] for case in benchmark.without_a_curve(SEEDS[:4])]
    cases += [scenarios.approach(0.1, 0)[:2], (range(50), range(50)), (range(50), [3] * 50)]
    cases += [([], []), ([1, 2, 3], [9, 5, 3]), ([4] * 9, range(9))]
    cases += [scenarios.approach(200, 0)[:2], noisy(lambda u: math.exp(3 * u), 100, 0)]
    for xs, ys in cases:
        with pytest.raises(FitError, match="cannot tell"):
            taught(xs, ys).fit()


def cooling(gap, jump):
    return lambda u: (
        None if gap[0] < u < gap[1] else 20 + 60 * math.exp(-2 * u) + jump * (u > gap[0])
    )


@pytest.mark.parametrize("n", [40, 300])
@pytest.mark.parametrize(
    "shape",
    [
        cooling((0.3, 0.5), 5),
        cooling((0.3, 0.5), -15),
        cooling((0.5, 0.85), -6),  # a slower curve passes through both parts
        cooling((0.55, 0.55), 5),
        lambda u: 20 + 30 * math.exp(-10 * u) + 30 * math.exp(-1.2 * u),
        lambda u: 20 + 60 * (1 - 0.8 * u) ** 2,
    ],
)
def test_another_shape_never_gets_a_confident_answer(shape, n):
    for seed in range(3):
        shown = repr(taught(*noisy(shape, n, seed)))
        assert "warning: the shape is another" in shown or "no fit: cannot tell" in shown


def test_the_real_heater(data_dir, micropython):
    with open(data_dir / "real" / "heater_steps.csv") as lines:
        rows = [(float(row[0]), float(row[2])) for row in csv.reader(lines)]
    xs, ys = zip(*(row for row in rows if 215 <= row[0] <= 402), strict=True)
    (found,) = benchmark.in_single_precision([(xs, ys)])
    assert (found[0], found[3]) == approx((160.3, 300.02), rel=1e-3)


def test_weights():
    xs, ys, _ = scenarios.approach(3, 1, n=100)
    ws = [1 + x % 3 for x in xs]
    repeated = [(x, y) for x, y, w in zip(xs, ys, ws, strict=True) for _ in range(w)]
    tau, final = benchmark.reference(*zip(*repeated, strict=True), 30)
    curve = taught([-500, *xs], [1e6, *ys], [0, *ws], max_weight=None)
    assert (curve.n, curve.skipped) == (100, 1)
    assert (curve.fit().tau, curve.fit().final) == approx((tau, final), rel=3e-4)
    assert taught(xs, ys, ws).clamped == 66


def test_bad_input_is_named_and_changes_nothing():
    curve = taught(GOLDEN_XS, GOLDEN_YS)
    before, later = curve.to_bytes(), 1_800_000_000
    with pytest.raises(ValueError, match="x is out of order: 1700000294 came after 1700000295"):
        curve.learn(1_700_000_294, 50)
    for arguments in ([later, later - 1], [1, 2]), ([later], [math.nan]), ([later], [1, 2]):
        with pytest.raises(ValueError):
            curve.learn_many(*arguments)
    with pytest.raises(TypeError, match="w must be a number"):
        curve.learn(later, 1, "1")
    assert curve.to_bytes() == before
    assert not hasattr(curve, "merge") and not hasattr(curve, "forget")


def test_ctrl_c_leaves_a_whole_sample_or_none():
    before, after = (taught(range(n), range(n)).to_bytes() for n in (20, 21))
    seen = set()
    for step in range(0, 4000, 37):
        curve = streamfit.from_bytes(before)
        run_with_interrupt(lambda curve=curve: curve.learn(20, 20), step, ctrl_c)
        seen.add(curve.to_bytes())
    assert seen == {before, after}


def test_its_state_does_not_grow_with_the_samples():
    short, long = (len(taught(range(n), [x % 7 for x in range(n)]).to_bytes()) for n in (500, 5000))
    assert long < 1.3 * short  # only the integers get longer


def test_the_golden_file_opens_and_learns_on_as_if_never_saved(micropython):
    assert taught(GOLDEN_XS, GOLDEN_YS).to_bytes() == GOLDEN.read_bytes()
    resumed = streamfit.from_bytes(taught(GOLDEN_XS[:33], GOLDEN_YS[:33]).to_bytes())
    resumed.learn_many(GOLDEN_XS[33:], GOLDEN_YS[33:])
    assert resumed.to_bytes() == GOLDEN.read_bytes()
    assert "* exp(-(x - 1700000000) / " in repr(resumed)
    printed = micropython(f"""
        import streamfit
        curve = streamfit.load({str(GOLDEN)!r})
        assert curve.to_bytes() == open({str(GOLDEN)!r}, "rb").read()
        print(curve.fit().final, curve.fit().tau)
    """)
    assert list(map(float, printed.split())) == approx([56, 100], rel=1e-3)
