"""Sensors that misbehave neither hide an alarm nor fake a trend. The logs are made up."""

import random
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from benchmarks import misbehaving, sensors
from benchmarks.scenarios import Case
from benchmarks.trend import after, fed
from streamfit.device import Monitor

SEEDS = range(20_000, 20_004)


@pytest.fixture(autouse=True)
def fake_time(clock):
    pass


def log(name):
    path = Path(__file__).with_name("logs") / f"{name}.csv"
    return Case(*np.loadtxt(path, delimiter=",", skiprows=1).T.tolist(), {})


def slope_of(case, keep=lambda y: True):
    kept = [(x, y) for x, y in zip(case.x, case.y, strict=True) if keep(y)]
    return np.polyfit(*zip(*kept, strict=True), 1)[0]


def alarm_by_row(case, **rule):
    return [monitor.status()["alarms"][0] for monitor in fed(case, alarms=[rule])]


def test_an_error_value_among_the_readings_is_counted_and_named():
    case = log("timeouts-as-readings")
    monitor = after(case)
    assert (monitor.n, monitor.errors) == (278, 222)
    assert monitor.fit().slope == approx(slope_of(case, bool))
    assert "the sensor gives 0 as an error value" in repr(monitor)
    assert sensors.changes(case, above=80) == [approx(335 * 60, abs=10 * 60)]
    assert sensors.changes(case, below=20) == []


@pytest.mark.parametrize("share", [0.05, 0.3, 0.8])
def test_however_often_it_comes(share):
    case = misbehaving.timeouts(20_000, share)
    assert after(case).fit().slope == approx(slope_of(case, bool), rel=0.01)


@pytest.mark.parametrize(
    "errors, share, step, sd",
    [((0, 400), 0.55, 0.1, 0.4), ((0,), 0.4, 1, 0.3), ((85,), 0.5, 1 / 16, 0.02)],
)
def test_among_two_error_values_or_coarse_readings_the_alarm_still_comes(errors, share, step, sd):
    for seed in range(20_000, 20_010):
        draw = random.Random(seed)
        good = [step * round((50 + 0.02 * i + draw.gauss(0, sd)) / step) for i in range(650)]
        ys = [draw.choice(errors) if draw.random() < share else y for y in good]
        case = Case(range(650), ys, {})
        assert after(case).fit().slope == approx(0.02, rel=0.05)
        assert sensors.changes(case, above=60)[-1] == approx(520, abs=45)


def test_a_square_cycle_gives_a_status_at_every_sample():
    """When its changes are taken back, the buckets from before them must merge."""
    noise = random.Random(1)
    ys = [4 + (i % 60 < 30) + i / 2000 + noise.gauss(0, 0.03) for i in range(700)]
    slopes = [monitor.status()["slope"] for monitor in fed(Case(range(700), ys, {}))]
    assert slopes[-1] == approx(1 / 2000, rel=0.5)


@pytest.mark.parametrize("settings", [{}, {"valid": [-55, 125]}])
def test_after_an_error_value_that_lasts_the_trend_goes_on(settings):
    case = log("lasting-error-code")
    monitor = after(case, **settings)
    assert (monitor.n + monitor.spikes, monitor.errors, monitor.warnings) == (420, 60, [])
    assert monitor.fit().slope == approx(slope_of(case, lambda y: y > 0), rel=0.01)


def test_meanwhile_an_alarm_may_turn_on_but_says_why():
    case = log("lasting-error-code")
    first, states = case.y.index(-127), alarm_by_row(case, below=5)
    assert all(state["cannot_tell"] for state in states[: first + 60] if state["active"])
    assert (states[first + 10]["active"], states[first + 10]["cannot_tell"]) == (
        True,
        "error value",
    )
    assert (states[-1]["active"], states[-1]["cannot_tell"]) == (False, None)
    assert sensors.changes(case, above=15) == [approx(120, abs=120)]  # and none is cleared


def test_a_sample_outside_valid_fails():
    monitor = Monitor(iter([20, 85, 21]).__next__, valid=[-40, 80])
    assert [monitor.step(1000) for _ in range(3)] == [20, None, 21]
    assert (monitor.n, monitor.errors, str(monitor.last_error)) == (2, 1, "85 is outside `valid`")


def test_a_meter_that_idles_at_zero_has_no_error_value():
    noise = random.Random(1)
    ys = [noise.gauss(12, 0.1) * (i // 100 % 2) for i in range(500)]
    case = Case(range(500), ys, {})
    assert after(case).errors == 0 and len(sensors.changes(case, above=5)) == 4


def switched(on, off, cycles, rest=0):
    """A noisy 12 for `on` samples, then exactly `rest` for `off`, and so on."""
    noise = random.Random(1)
    ys = [noise.gauss(12, 0.1) if i % (on + off) < on else rest for i in range(cycles * (on + off))]
    return Case(range(len(ys)), ys, {})


@pytest.mark.parametrize("on, off, rest", [(30, 70, 0), (100, 100, 0), (200, 60, 0), (25, 45, 0.3)])
def test_nor_has_one_that_starts_under_load_once_its_rests_keep_coming(on, off, rest):
    case = switched(on, off, 8, rest)
    late = [x for x in sensors.changes(case, above=5) if x > 3 * (on + off)]
    due = [cycle * (on + off) + edge for cycle in range(3, 8) for edge in (0, on)]
    assert late == approx([edge + 8 for edge in due], abs=8)
    assert "failing" not in after(case).warnings


def test_its_rests_are_counted_across_sleeps():
    for y in switched(30, 70, 4).y:
        monitor = Monitor(lambda y=y: y)
        monitor.restore()
        value = monitor.step(60_000)
        monitor.save()
    assert value == 0


@pytest.mark.parametrize("on, off, cycles", [(100, 60, 2), (400, 60, 5), (10, 10, 40)])
def test_but_dropouts_that_are_few_or_rare_or_brief_stay_errors(on, off, cycles):
    assert after(switched(on, off, cycles)).errors == off * cycles


def test_and_so_does_a_code_that_no_meter_idles_at():
    assert after(switched(100, 100, 5, rest=-127)).errors == 500


def test_the_trend_starts_after_a_warm_up_value():
    case = log("warm-up")
    assert after(case).fit().slope == approx(slope_of(case, lambda y: y != 410))


def test_a_frozen_sensor_claims_nothing():
    case = log("stuck-after-moving")
    doubts = [state["cannot_tell"] for state in alarm_by_row(case, below=35)]
    assert set(doubts[20:300]) == {None} and set(doubts[315:]) == {"unchanging"}
    monitor = after(case)
    assert (monitor.warnings, monitor.slope_interval, monitor.forecast(60)) == (
        ["unchanging"],
        None,
        None,
    )


def doubt_after_a_rest(ys):
    case = Case(range(len(ys) + 100), ys + ys[-1:] * 100, {})
    return after(case, alarms=[{"below": -1}]).status()["alarms"][0]["cannot_tell"]


@pytest.mark.parametrize("sd, digits", [(0.04, 2), (0.02, 2), (0.005, 3), (0.001, 6)])
def test_nor_does_one_that_had_little_noise_beside_its_slope(sd, digits):
    for seed in SEEDS:
        noise = random.Random(seed)
        ys = [round(62 - 0.06 * i + noise.gauss(0, sd), digits) for i in range(300)]
        assert doubt_after_a_rest(ys) == "unchanging"


def test_a_counter_may_rest_and_so_may_a_fall_with_no_noise():
    flow = random.Random(1)
    counted = np.cumsum([flow.uniform(0.3, 1.5) for _ in range(300)]).tolist()
    drawn = np.cumsum([-flow.random() * (i % 3 == 2) for i in range(300)]).tolist()
    falls = [62 - 0.0637 * i for i in range(300)], [62 * 0.99**i for i in range(300)]
    for ys in counted, drawn, *falls, *([round(y, 2) for y in fall] for fall in falls):
        assert doubt_after_a_rest(ys) is None


@pytest.mark.parametrize("limit", [5, 100])
def test_darkness_is_not_frozen(limit):
    clouds = random.Random(1)
    ys = [round(max(0, np.sin(i / 72 * np.pi)) * clouds.gauss(900, 40)) for i in range(144 * 3)]
    states = alarm_by_row(Case(range(0, 600 * len(ys), 600), ys, {}), above=limit)
    assert "unchanging" not in [state["cannot_tell"] for state in states]
    assert [state["active"] for state in states[36::72]] == [True, False] * 3


def test_nor_is_a_meter_that_keeps_coming_to_rest_on_one_value():
    noise = random.Random(1)
    ys = [noise.gauss(12, 0.1) if i // 100 % 2 else 4 for i in range(700)]
    doubts = [state["cannot_tell"] for state in alarm_by_row(Case(range(700), ys, {}), above=5)]
    assert doubts[299] == "unchanging" and "unchanging" not in doubts[301:]


def test_a_coarse_gauge_that_rests_is_not_frozen():
    assert {s["cannot_tell"] for s in alarm_by_row(log("coarse-gauge"), below=20)[20:]} == {None}


def test_a_switch_raises_its_alarm_promptly():
    case = Case(range(200), [float(i >= 100) for i in range(200)], {})
    assert sensors.changes(case, above=0.5) == [approx(109, abs=3)]


@pytest.mark.parametrize("share", [0.05, 0.1, 0.3, 0.5])
def test_frequent_pulses_are_the_signal_and_rare_ones_are_not(share):
    [row] = sensors.load(share, SEEDS)
    assert row.met


def test_near_the_line_between_them_it_warns():
    noise = random.Random(1)
    ys = [2 * (i % 6 == 0) + noise.gauss(0, 0.02) for i in range(400)]
    assert after(Case(range(400), ys, {})).warnings == ["pulses"]


def test_a_sparse_counter_raises_its_alarm_and_keeps_it():
    assert sensors.changes(log("sparse-counts"), above=0.2) == [approx(800, abs=100)]


@pytest.mark.parametrize("name", ["thermostat-cycle", "coarse-gauge", "daily-swing"])
def test_a_cycle_is_no_change(name):
    case = log(name)
    monitor = after(case)
    assert monitor.fit().slope == approx(slope_of(case), rel=0.1) and monitor.warnings == []
    assert monitor.slope_interval[0] < slope_of(case) < monitor.slope_interval[1]


@pytest.mark.parametrize("period", [25, 120])
def test_nor_is_one_of_another_length(period):
    case = misbehaving.thermostat(20_000, period)
    assert after(case).fit().slope == approx(case.truth["slope"], rel=0.2)


@pytest.mark.parametrize("limit", [12, 60])
def test_a_level_alarm_still_follows_a_load_that_cycles(limit):
    noise = random.Random(1)
    ys = [noise.gauss(90, 1.5) if i % 70 < 25 else noise.gauss(1.2, 0.3) for i in range(2100)]
    edges = [70 * cycle + edge for cycle in range(30) for edge in (0, 25)]
    changes = sensors.changes(Case(range(2100), ys, {}), above=limit)
    assert changes == approx([edge + 7 for edge in edges], abs=7)


def test_but_a_freezer_that_fails_is():
    case = misbehaving.thermostat(20_000)
    x, y = list(case.x), list(case.y)
    x += [x[-1] + 60 * i for i in range(1, 200)]
    y += [y[-1] + 0.05 * i + 0.03 * np.sin(i * i) for i in range(1, 200)]
    assert after(Case(x, [float(each) for each in y], {})).fit().slope == approx(0.05 / 60, rel=0.1)


@pytest.mark.parametrize("name", ["counter-wraps", "angle-wraps"])
def test_a_wrap_is_named(name):
    monitor = after(log(name))
    assert "wraps" in monitor.warnings
    assert (monitor.slope_interval, monitor.forecast(60)) == (None, None)


@pytest.mark.parametrize("modulus", [1000, 2048])
def test_a_counter_that_seldom_wraps_gets_its_slope(modulus):
    case = misbehaving.wrapping_counter(20_000, modulus)
    assert after(case).fit().slope == approx(case.truth["slope"], rel=0.15)


def test_a_young_meter_that_is_reset_starts_again():
    ys = [(52_000 + 410 * i) % 56_700 + i % 3 for i in range(24)]
    assert after(Case(range(24), ys, {})).fit().slope == approx(410, rel=0.01)


def test_a_first_look_does_not_trust_what_valid_rules_out(fake_board):
    fake_board(volts=lambda seconds: 0.3)
    monitor = Monitor(26, valid=[1, 3], alarms=[{"below": 1.5}])
    monitor.start()
    assert not monitor.status()["alarms"][0]["active"]


def test_a_load_that_stays_on_for_a_while_is_kept_too():
    noise = random.Random(1)
    ys = [0.5 + 2 * (i % 30 < 9) + noise.gauss(0, 0.02) for i in range(900)]
    fit = after(Case(range(900), ys, {})).fit()
    assert fit.n > 700 and fit.predict(500) == approx(1.1, abs=0.06)


def test_a_rain_gauges_tips_are_no_spikes():
    chance = random.Random(1)
    ys = [0.2794 * (chance.random() < 0.08) for _ in range(900)]
    assert after(Case(range(900), ys, {})).fit().predict(450) == approx(np.mean(ys), rel=0.1)


def test_no_mixture_of_faults_breaks_a_monitor_or_its_saved_state(repository, monkeypatch):
    monkeypatch.syspath_prepend(repository / "host_tests" / "on_board")
    import odd_signals

    for seed in range(12):
        odd_signals.run(seed)


def test_nor_in_single_precision_where_source_and_mpy_say_the_same(micropython):
    code = """
        import odd_signals
        from streamfit.device import _board
        _board.ticks_ms = lambda: 0
        for seed in range(12):
            print(*odd_signals.run(seed))
    """
    statuses = micropython(code, compiled=True)
    assert statuses.count("samples over") > 100 and statuses == micropython(code)
