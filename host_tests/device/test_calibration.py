"""Points, tare, undo, settling and loaded curves."""

import math
import random
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest

import streamfit
from streamfit.device import Monitor


class Bench:
    """A monitor whose sensor reads whatever the test sets."""

    def __init__(self, **settings):
        self.raw = 0
        self.monitor = Monitor(lambda: self.raw, **settings)
        self.calibration = self.monitor.calibration

    def calibrate(self, *points):
        for self.raw, reference in points:
            self.monitor.calibrate(reference)

    def tare(self, raw):
        self.raw = raw
        self.monitor.tare()

    def reads(self, raw):
        self.raw = raw
        return pytest.approx(self.monitor.read())


@pytest.fixture(autouse=True)
def fake_time(clock):
    pass


def test_points_give_the_least_squares_line_and_their_errors():
    bench = Bench(unit="pH")
    raws, references = [2030, 1500, 985], [4.01, 7.0, 10.01]
    bench.calibrate(*zip(raws, references, strict=True))
    line = np.polynomial.Polynomial.fit(raws, references, 1)
    assert bench.reads(1700) == line(1700)
    errors = [error for _, _, error in bench.calibration.points]
    assert errors == pytest.approx(line(np.array(raws)) - references)
    summary, heading, first, *_ = repr(bench.calibration).split("\n")
    assert (summary, heading.split()) == ("line, 3 points", ["raw", "reference", "error"])
    assert first.split() == ["2030", "4.01", f"{errors[0]:+.3g}"]


def test_a_mistyped_point_and_a_clear_can_be_taken_back_even_after_a_reboot():
    bench = Bench()
    bench.calibrate((100, 1), (200, 2), (300, 30))
    bench = Bench()
    bench.calibration.undo()
    assert bench.reads(300) == 3
    bench.calibration.clear()
    bench.calibration.clear()
    bench = Bench()
    assert bench.reads(300) == 300
    bench.calibration.undo()
    assert bench.reads(300) == 3
    bench.calibration.undo()
    bench.calibration.undo()
    with pytest.raises(ValueError, match="nothing to undo"):
        bench.calibration.undo()


def test_one_point_moves_only_the_offset():
    bench = Bench()
    bench.calibrate((21.5, 20))
    assert bench.reads(31.5) == 30
    assert "1 missing" in repr(bench.monitor)


@pytest.mark.parametrize("unit, warnings", [("pH", ["calibration incomplete"]), ("V", [])])
def test_an_offset_alone_does_not_turn_volts_into_another_unit(fake_board, unit, warnings):
    fake_board()
    monitor = Monitor(26, unit=unit)
    monitor.calibrate(7)
    assert monitor.warnings == warnings


def test_a_weight_that_was_never_put_on_is_refused():
    bench = Bench()
    bench.tare(10_000)
    with pytest.raises(ValueError, match="not moved since the point for 0"):
        bench.calibrate((10_000, 500))


@pytest.mark.parametrize("model, points", [("line", [(0, 0), (1000, 500)]), ("origin", [])])
def test_a_point_after_a_tare_is_refused_unless_the_tare_is_its_zero(model, points):
    bench = Bench(model=model)
    bench.calibrate(*points)
    bench.tare(240)
    with pytest.raises(ValueError, match="net or gross"):
        bench.calibrate((2240, 1000))
    assert bench.reads(240) == 0
    bench.calibration.undo()
    bench.calibrate((2000, 1000))
    assert bench.reads(240) == 120


def test_a_load_cell():
    bench = Bench(unit="g")
    bench.tare(10_000)
    assert bench.reads(10_007) == 7
    bench.calibrate((20_000, 1000))
    assert bench.reads(15_000) == 500
    for raw in range(11_000, 12_001, 10):
        bench.tare(raw)
    assert Bench().reads(15_000) == 300
    assert Path("streamfit.calibration").read_bytes().count(b"tare") == 3  # they do not pile up
    bench.calibration.undo()
    assert bench.reads(15_000) == 301


def test_the_model_setting_picks_the_curve_and_counts_missing_points():
    bench = Bench(model="steinhart")
    bench.calibrate((32_650, 0))
    assert "2 missing" in repr(bench.monitor)
    bench.calibrate((32_651, 0), (10_000, 25))  # a repeat is not a new point on the curve
    assert "1 missing" in repr(bench.monitor)
    assert bench.monitor.warnings == ["calibration incomplete"]
    bench.calibrate((3603, 50))
    assert bench.monitor.warnings == []
    bench.raw = 6531  # 35 C in this thermistor's table
    assert bench.monitor.read() == pytest.approx(35, abs=0.01)


@pytest.mark.parametrize(
    "model, points, curve",
    [
        ("origin", 1, lambda x: 3 * x),
        ("poly2", 3, lambda x: x * x + 1),
        ("exp", 2, lambda x: 2 * math.exp(x / 2)),
        ("log", 2, lambda x: 1 + math.log(x)),
        ("power", 2, lambda x: 5 / x),
    ],
)
def test_each_model(model, points, curve):
    Bench(model=model).calibrate(*((x, curve(x)) for x in range(2, 2 + points)))
    assert Bench(model=model).reads(2.5) == curve(2.5)


def test_a_point_that_gives_no_curve_changes_nothing():
    bench = Bench(model="power")
    bench.calibrate((2, 4))
    with pytest.raises(ValueError, match="above 0"):
        bench.calibrate((3, -1))
    with pytest.raises(ValueError, match="not moved since the point for 4"):
        bench.calibrate((2, 7))
    with pytest.raises(TypeError, match="'7'"):
        bench.calibrate((3, "7"))
    assert len(bench.calibration.points) == len(Bench(model="power").calibration.points) == 1


def test_the_number_of_points_is_limited():
    bench = Bench()
    with pytest.raises(ValueError, match="at most 32"):
        bench.calibrate(*((x, x) for x in range(40)))
    assert len(bench.calibration.points) == 32


def test_a_change_restarts_the_trend_and_reset_keeps_the_calibration():
    bench = Bench()
    bench.monitor.step()
    bench.calibrate((1, 10), (2, 20))
    assert bench.monitor.n == 0
    bench.monitor.reset()
    assert bench.reads(3) == 30


@pytest.mark.parametrize("take", [Monitor.step, Monitor.read])
@pytest.mark.parametrize("raw, warns", [(100, False), (201, False), (210, True), (50, True)])
def test_a_reading_outside_the_points_warns(take, raw, warns):
    bench = Bench()
    bench.calibrate((100, 1), (200, 2))
    bench.raw = raw
    take(bench.monitor)
    assert bench.monitor.warnings == ["outside calibration"] * warns


@pytest.mark.parametrize("seed", range(10))
def test_it_waits_for_a_slow_probe(clock, seed):
    noise, start = random.Random(seed), clock.ms
    monitor = Monitor(lambda: 900 - 500 * math.exp((start - clock.ms) / 3000) + noise.gauss(0, 1))
    mean, sd, drift = monitor.calibrate(7, timeout_s=90)
    assert mean == pytest.approx(900, abs=1.5)
    assert sd == pytest.approx(1, abs=0.5)
    assert abs(drift) < 0.3


def test_a_reading_that_never_settles_times_out(clock):
    monitor, start = Monitor(lambda: (clock.ms - start) / 100), clock.ms
    with pytest.raises(streamfit.FitError, match="did not settle in 20 s.*drifts by 10/s"):
        monitor.calibrate(7, timeout_s=20)
    assert 20_000 <= clock.ms - start <= 22_000
    assert monitor.calibration.points == []


def test_a_flaky_sensor_calibrates_and_a_dead_or_clipped_one_does_not(fake_board):
    chance = random.Random(1)
    assert Monitor(lambda: 5 // (chance.random() > 0.1), name="a").calibrate(1).mean == 5
    with pytest.raises(ZeroDivisionError):
        Monitor(lambda: 1 / 0).calibrate(1)
    fake_board(volts=lambda s: 5)
    with pytest.raises(streamfit.FitError, match="clipped"):
        Monitor(26).calibrate(1)


@pytest.mark.parametrize(
    "wild, share, sd",
    [(lambda: 0, 0.5, 0.4), (lambda: -127, 0.05, 0.01), (lambda: random.uniform(200, 900), 0.1, 1)],
    ids=["no echo", "a loose probe", "spikes"],
)
def test_error_values_and_spikes_stay_out_of_a_point(wild, share, sd):
    for seed in range(20):
        random.seed(seed)
        monitor = Monitor(
            lambda: wild() if random.random() < share else round(16 * random.gauss(60, sd)) / 16,
            name=str(seed),
        )
        assert monitor.calibrate(1).mean == pytest.approx(60, abs=sd)


def test_but_a_coarse_flicker_and_frequent_pulses_count():
    flicker, pulses = cycle([0, 0, 0, 1, 0, 0, 0, 0]), cycle([1, 5.02, 1.01, 0.99, 4.98, 1, 5, 1])
    assert Monitor(flicker.__next__, name="a").calibrate(1).mean == 1 / 8
    assert Monitor(pulses.__next__, name="b").calibrate(1).mean == pytest.approx(2.5)


@pytest.mark.parametrize("after_ms", [200, 1000, 1700, 1900])
def test_a_weight_that_is_put_on_late_is_waited_for(clock, after_ms):
    noise, start = random.Random(1), clock.ms
    monitor = Monitor(lambda: 900 if clock.ms - start > after_ms else noise.gauss(100, 1))
    assert monitor.calibrate(500).mean == 900


def curve_on(raw_units, high):
    line = streamfit.LinearRegression()
    line.learn_many([0, high], [0, 100])
    return streamfit.Curve(line, low=0, high=0.8 * high, raw_units=raw_units, unit="cm")


@pytest.mark.parametrize(
    "raw_units, full_scale",
    [
        ("counts10", 1023),
        ("counts12", 4095),
        ("counts16", 65535),
        ("volts", 6.6),
        ("microvolts", 3.3e6),
    ],
)
def test_a_loaded_curve_is_fed_its_own_units(fake_board, raw_units, full_scale):
    volts = [0.99]
    fake_board(volts=lambda s: volts[0])
    Monitor(26, divider=2).calibration.load(curve_on(raw_units, full_scale))
    monitor = Monitor(26, divider=2)
    assert monitor.step() == pytest.approx(30, abs=0.02)
    assert monitor.warnings == [] and " cm\n" in repr(monitor)
    monitor.calibrate(32)
    volts[0] = 2.97
    assert monitor.step() == pytest.approx(92, abs=0.04)
    assert monitor.warnings == ["outside calibration"]


def test_a_point_does_not_label_a_curve_with_no_unit_as_volts(fake_board):
    fake_board()
    monitor, curve = Monitor(26), curve_on("volts", 2)
    curve.unit = None
    monitor.calibration.load(curve)
    monitor.calibrate(52)
    monitor.step()
    assert "now      52\n" in repr(monitor)


def test_an_esp32_feeds_a_curve_of_counts_real_counts(fake_board):
    fake_board("esp32", lambda s: 2.45 / 2)
    monitor = Monitor(34)
    monitor.calibration.load(curve_on("counts12", 4095))
    assert monitor.read() == pytest.approx(100 * 0.5**1.2, abs=0.02)  # the fake's nonlinearity


@pytest.mark.parametrize("raw_units, message", [(None, "raw_units"), ("sensor", "GP26")])
def test_a_curve_in_unknown_units_is_refused(fake_board, raw_units, message):
    fake_board()
    monitor = Monitor(26)
    with pytest.raises(ValueError, match=message):
        monitor.calibration.load(curve_on(raw_units, 10))
    assert monitor.read() == pytest.approx(1, abs=1e-3)


def test_a_board_applies_a_line_in_floats_to_the_last_digits(micropython):
    """An HX711's counts fill a float's 24 bits, and the empty scale must still read 0."""
    points = [(8_000_001, 0), (8_210_007, 500), (8_420_013, 1000)]
    Bench().calibrate(*points)
    raws = [8_000_001, 8_000_004, 8_100_000, 8_420_013]
    printed = micropython(f"""
        from streamfit.device import Monitor
        for raw in {raws}:
            print("%.8g" % Monitor(lambda: raw).read())
    """)
    expected = [(raw - 8_000_001) * 500 / 210_006 for raw in raws]
    assert list(map(float, printed.split())) == pytest.approx(expected, rel=3e-7, abs=0)


def test_booting_with_a_line_loads_no_editor_and_no_model(micropython):
    code = """
        import sys
        from streamfit.device import Monitor
        Monitor(lambda: 150).step()
        print(*sys.modules)
    """
    bare = set(micropython(code).split())
    Bench().calibrate((100, 1), (200, 2))
    added = {name.rpartition(".")[2] for name in set(micropython(code).split()) - bare}
    assert "_scale" in added
    assert added <= {"_scale", "_steps", "_saved", "reading", "files"}


def test_a_table_runs_straight_between_its_points():
    Bench(model="table").calibrate((3.3, 0), (4.2, 100), (3.7, 20))
    bench = Bench(model="table")
    assert (bench.reads(3.5), bench.reads(3.95)) == (10, 60)
    assert [error for _, _, error in bench.calibration.points] == [0, 0, 0]


def test_a_table_can_be_loaded_as_a_curve():
    table = streamfit.TableRegression()
    table.learn_many([3.3, 3.7, 4.2], [0, 20, 100])
    Bench().calibration.load(streamfit.Curve(table, low=3.3, high=4.2, raw_units="sensor"))
    assert Bench().reads(3.95) == 60
