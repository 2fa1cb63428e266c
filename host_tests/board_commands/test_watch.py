"""`streamfit watch` and `streamfit calibrate` on the emulated Pico."""

import json
import random
import signal

import pytest

import heap_budget
import streamfit


def test_watch_and_mpremote_read_the_fit_and_leave_the_board_sampling(flashed):
    noise = random.Random(1)
    unit = "=[red]\x1b[2J"
    rig = flashed(lambda s: 3 - 0.01 * s + noise.gauss(0, 0.001), period_ms=500, unit=unit)
    rig.pico.wait(15)
    first = json.loads(rig.streamfit("watch", "--once", "--json").stdout)
    keys = "n value unit slope slope_interval clipped skipped missed warnings"
    assert list(first)[:9] == keys.split()
    assert first["slope_interval"][0] < -0.01 < first["slope_interval"][1] < -0.0098
    assert first["value"] == pytest.approx(3 - 0.01 * rig.pico.seconds, abs=0.02)
    assert (first["unit"], first["missed"], first["warnings"]) == ("V", 0, [])

    rig.pico.wait(2)
    second = json.loads(rig.streamfit("watch", "--once", "--json", "--when", "2").stdout)
    assert second["n"] >= first["n"] + 4
    assert second["when"] == pytest.approx(100 - rig.pico.seconds, abs=2)

    slope = rig.mpremote("resume", "eval", "monitor.fit().slope").stdout
    assert float(slope) == pytest.approx(-0.01, rel=0.02)
    rig.pico.wait(2)
    assert int(rig.mpremote("resume", "eval", "monitor.n").stdout) >= second["n"] + 4


def test_it_outlasts_an_unplug_and_ctrl_c_leaves_the_board_sampling(flashed):
    rig = flashed(period_ms=500)
    rig.pico.wait(10)
    watch = rig.start_streamfit("watch", "--json", "--csv", "log.csv")
    rig.serve_until(lambda: watch.out().count("\n") >= 2, watch)
    rig.unplug()
    rig.pico.power_cycle()
    rig.pico.wait(2)
    rig.plug_in()
    rig.serve_until(lambda: "restarted" in watch.err(), watch)
    lines = watch.out().count("\n")
    rig.serve_until(lambda: watch.out().count("\n") > lines, watch)
    watch.send_signal(signal.SIGINT)
    done = rig.finish(watch)

    assert done.returncode == 0
    assert [line.split(".")[0] for line in done.stderr.splitlines()] == [
        "Lost the board",
        "The board is back",
        "The board restarted, and its trend with it",
    ]
    counts = [json.loads(line)["n"] for line in done.stdout.splitlines()]
    assert counts[0] >= 20 and min(counts) < 20
    assert len(rig.port.with_name("log.csv").read_text().splitlines()) >= 4
    rig.pico.wait(2)
    assert int(rig.pico.type("monitor.n")) >= counts[-1] + 4


def test_guided_calibration_then_a_loaded_curve(flashed, new_pico, tmp_path):
    volts = [1.0]
    rig = flashed(lambda s: volts[0], period_ms=60_000, unit="pH")
    done = rig.streamfit("calibrate", typed="4,01\nseven\n1,000\n7\n")
    assert done.returncode == 0
    assert [line.removeprefix("Not changed: ")[:18] for line in done.stderr.splitlines()] == [
        "'seven' is not a r",
        "1,000 could be 100",
        "the reading has no",
    ]
    volts[0] = 2.0
    done = rig.streamfit("calibrate", typed="70\nUndo\n7\ndone\n")
    table = [line.split() for line in done.stdout.splitlines()[-4:-1]]
    assert [row[:2] for row in table] == [["raw", "reference"], ["19860", "4.01"], ["39721", "7"]]

    line = streamfit.LinearRegression()
    line.learn_many([0, 4095], [0, 3300])
    streamfit.Curve(line, low=0, high=4095, unit="mV").save(tmp_path / "curve")
    assert "give --raw-units" in rig.streamfit("calibrate", "--load", "curve").stderr
    done = rig.streamfit("calibrate", "--load", "curve", "--raw-units", "counts12")
    assert done.stdout == "GP26: a loaded curve on counts12 from 0 to 4095\n"
    rig.pico.power_cycle()
    assert float(rig.pico.run("print(monitor.read())")) == pytest.approx(2000, abs=1)
    heap_budget.check(rig.pico.heap_used() - new_pico().heap_used(), heap_budget.EVERYTHING_ON_KB)
