"""Other people's logs, as they saved them. The answers are numpy's, or the published ones."""

import pytest
from pytest import approx


@pytest.fixture
def real(command, data_dir):
    return lambda name, *flags: command(data_dir / "real" / name, *flags)


def test_battery(real):
    result = real("rp2040_battery.tsv", "-x1", "-y2", "--json").json
    assert (result["n"], result["coefficients"][1]) == (250, approx(-5.32914806e-5, rel=1e-8))


def test_the_start_of_the_battery_log_is_curved_so_gets_no_interval(real):
    flags = "-x1", "-y2", "--where", "row <= 120", "--when", "3.3", "--json"
    result = real("rp2040_battery.tsv", *flags).json
    assert result["coefficients"][1] == approx(-6.06983771e-5, rel=1e-8)
    assert (result["warnings"], result["when"]["interval"]) == (["curved"], None)
    assert 196 < (result["when"]["x"] - 1609459206) / 60 < 208


def test_teensy(real):
    result = real("teensy_vs_keithley.csv", "-x", "V_in", "-y", "V_2x", "--json").json
    assert result["n"] == 180
    assert result["coefficients"] == approx([0.00743436397, 1.99477680], rel=1e-8)


def test_esp32(real):
    flags = "esp32_linearity_report.csv", "-x", "Voltage(V)", "-y", "Mean", "--json"
    quartic = real(*flags, "--model", "poly4").json
    assert quartic["n"] == 33
    assert quartic["coefficients"] == approx([-67.2327, 915.383, 321.980, -149.476, 26.5121], 2e-6)
    assert "line 2: a sigma of 0" in real(*flags, "--sigma", "StdDev").refusal
    line = real(*flags, "--sigma", "StdDev", "--where", "StdDev > 0").json
    assert (line["n"], line["coefficients"]) == (29, approx([-206.676747, 1258.70883], rel=1e-8))


def test_thermistor(real):
    flags = "thermistor_hotend.csv", "-x", "4700*c2/(4095-c2)", "-y", "1", "--model", "steinhart"
    expected = [7.594542e-4, 2.205966e-4, 3.735794e-8]
    assert real(*flags, "--json").json["coefficients"] == approx(expected, rel=1e-6, abs=0)
    assert "worst error 1.584 " in real(*flags).out


def test_distance(real):
    assert '1 "cm", 2 "in", 3 "reading", 4 "voltage"' in real("distance_sensor.csv").refusal
    result = real("distance_sensor.csv", "-x", "reading", "-y", "cm", "--model=power", "--json")
    assert result.json["coefficients"][1] == approx(-1.00253448, rel=1e-8)


@pytest.mark.parametrize("time_format", ["%d/%m/%Y", "%d/%m/%Y %H:%M"])
def test_co2(real, time_format):
    assert "--time-format" in real("co2_sd_log.txt").refusal
    result = real("co2_sd_log.txt", "--time-format", time_format, "--json").json
    assert (result["n"], result["coefficients"][1]) == (35, approx(-0.00626908762, rel=1e-8))


def test_din_32645(command, data_dir):
    result = command(data_dir / "published/din32645.csv", "--when", "3500", "--json").json
    assert result["when"]["x"] == approx(0.105479, rel=1e-5)


def test_massart(command, data_dir):
    flags = "-x", "x", "-y", "y_mean", "--weight", "w", "--json"
    result = command(data_dir / "published/massart97ex3_means.csv", *flags).json
    assert result["coefficients"] == approx([3.482683, 1.963614])
    assert result["stderrs"] == approx([1.160815, 0.0676709])


def test_soil_since_its_last_watering(real):
    flags = "soil_moisture.csv", "-x1", "-y2"
    assert "changed" in real(*flags, "--json").json["warnings"]
    result = real(*flags, "--since-change", "--json").json
    assert (result["n"], result["coefficients"][1]) == (258, approx(1.41173e-4, rel=1e-5))


def test_heater(real):
    flags = "heater_steps.csv", "-x1", "-y3", "--json"
    assert real(*flags).json["warnings"] == ["changed"]
    result = real(*flags, "--model", "settling", "--where", "215 <= c1 <= 402").json
    assert (result["final"], result["tau"]) == approx((300.02, 160.3), rel=1e-3)


@pytest.mark.parametrize(
    "flags",
    [
        "teensy_vs_keithley.csv -x V_in -y V_2x",
        "esp32_linearity_report.csv -x Voltage -y Mean",
        "thermistor_hotend.csv",
        "distance_sensor.csv -x reading -y cm",
    ],
)
def test_no_calibration_is_accused(real, flags):
    assert not {"outliers", "changed"} & set(real(*flags.split(), "--json").json["warnings"])
