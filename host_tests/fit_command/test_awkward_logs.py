"""Logs that invite a wrong reading. Slopes for the files in logs/ are numpy's."""

import json
import shlex
from pathlib import Path

import pytest

LOGS = Path(__file__).parent / "logs"


def line_of(outcome):
    return outcome.json["n"], pytest.approx(outcome.json["coefficients"], abs=1e-9)


def lines(template, numbers):
    """In the template, {y} is twice {x} plus one, and {z} is something else."""
    return "".join(template.format(x=x, y=2 * x + 1, z=x * 7 % 5) + "\n" for x in numbers)


@pytest.mark.parametrize(
    ("arguments", "n", "slope"),
    [
        ("tabs_under_preamble.txt -x 1 -y 4", 60, -3.98066129e-4),
        ("tabs_under_preamble.txt -y 'Probe A oxygen'", 60, -3.98066129e-4),
        ("date_then_colon.log", 14, -0.00600186651),
        ("month_first_forecast.csv", 40, -5.93527205e-5),
        ("stats_after_config.log -x 2 -y temp", 40, 1.80137899),
        ("""stacked_series.csv -y _value --where "room == 'porch'" """, 15, 9.85912698e-5),
        ("summer_time_unnamed.csv", 42, -1.20186101e-5),
        ("summer_time_zone_names.csv", 42, -1.1986873e-5),
        ("one_label_a_line.txt -y Level", 24, -0.496086957),
        ("batched_json.jsonl -x ms -y celsius", 30, 2.00155729e-5),
        ("space_then_commas.txt -x 1 -y 3", 30, 0.0300482017),
        ("space_then_few_commas.txt -x 1 -y 3", 30, 0.0301253244),
        ("degree_sign_cp1252.csv", 20, 9.80367586e-6),
        ("utf16_with_mark.txt", 20, 1.95781955e-4),
        ("time_in_six_columns.txt -x 1 -y 7 --time-format '%Y %m %d %H %M %S'", 30, -2.05078363e-4),
        ("dead_clock.txt -x row -y 3", 20, -0.0793233083),
        ("header_changes.csv -x seconds -y inside", 70, 2.02280932e-4),
        ("column_added.csv -x seconds -y inside", 70, 2.02280932e-4),
        ("""unit_column_changes.csv --where "unit == 'F'" """, 50, 9.24817927e-5),
        ("twelve_hour_no_pm.csv", 60, -9.98860795e-6),
        ("unpadded_millis.csv", 120, 40.001336),
        ("clock_unset_midway.csv", 98, 1.99596275e-5),
        ("two_rates.lvm -x 1 -y slow", 20, 0.50005),
        ("one_x_restarts.lvm", 40, -9.99956e-4),
        ("elapsed_neg.xlsx", 40, -5.547e-7),
        ("elapsed_hmm.xlsx", 60, -2.776e-7),
    ],
)
def test_a_log_is_read_rightly(command, arguments, n, slope):
    name, *flags = shlex.split(arguments)
    outcome = command(LOGS / name, *flags, "--json")
    digits = len(f"{abs(slope):.12e}".partition("e")[0].rstrip("0")) - 1  # as many as were given
    expected = pytest.approx(slope, rel=10.0 ** (1 - digits), abs=0)
    assert (outcome.json["n"], outcome.json["coefficients"][1]) == (n, expected)
    assert "reboot," not in outcome.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("stats_after_config.log", '6 "target", 7 "temp"'),
        ("stacked_series.csv -x _time -y _value", "room == 'porch'"),
        ("dead_clock.txt -x 1 -y 3", "never moves"),
        ("dead_clock.txt -y 3", "-x row"),
        ("unit_column_changes.csv", """--where "unit == 'F'\""""),
        ("one_label_a_line.txt", 'choose -y from the numeric columns 1 "Water", 2 "Level"'),
    ],
)
def test_or_the_command_says_why_not(command, arguments, cause):
    name, *flags = arguments.split()
    assert cause in command(LOGS / name, *flags).refusal


def test_no_date_rests_on_a_guess(command):
    log = LOGS / "month_first_forecast.csv"
    assert "2025-" not in command(log, "--when", "11.9").out
    assert "2025-03-11 17:0" in command(log, "--when", "11.9", "--time-format", "%m/%d/%Y").out


# Preambles

PREAMBLES = {
    "a wider table": "Probe,Zero,Span,Low,High\nA,2,61.2,30.1,0.5\nB,3,60.2,31.1,0.5\n\n",
    "a table of the same shape": "Zero,Span,Gain\n2,61,8\n3,60,8\n4,62,8\n5,63,8\n\n",
    "one with no gap": "Zero,Span,Gain\n2,61,8\n",
    "a longer one with no gap": "Zero,Span,Gain\n" + lines("{x},6{z},8", range(2, 8)),
    "a longer one of named rows": lines("ch{x},{y},{z}", range(60)) + "\n",
    "the same under a header": "Input,Zero,Span\n" + lines("ch{x},{y},{z}", range(60)) + "\n",
    "many settings": lines("key_{x} = {y}", range(2000)),
    "settings that repeat": lines(
        "[motor {x}]\nspeed: {y}\npin: {z}\nrange: {x}, {y}\n", range(60)
    ),
    "settings in cells": lines("Setting {x},{y}", range(700)),
    "padded settings": lines("Setting {x},{y},", range(300)),
    "settings between blanks": lines("key_{x} {y}", range(600)),
    "comments": lines("# note {x}, {y}", range(600)),
}


@pytest.mark.parametrize("delimiter", [",", "\t", ";"])
@pytest.mark.parametrize("preamble", PREAMBLES.values(), ids=PREAMBLES)
def test_a_preamble_does_not_choose_the_table(fit, preamble, delimiter):
    text = (preamble + "at,other,level\n" + lines("{x},{z},{y}", range(30))).replace(",", delimiter)
    assert '1 "at", 2 "other", 3 "level"' in fit(text).refusal
    for x, y in (("1", "3"), ("at", "level")):
        assert line_of(fit(text, "-x", x, "-y", y, "--json")) == (30, [1, 2])


def test_a_preamble_of_the_same_shape_between_blanks(fit):
    text = (PREAMBLES["a table of the same shape"] + "at,other,level\n").replace(",", " ")
    text += lines("{x} {z} {y}", range(30))
    assert line_of(fit(text, "-x", "1", "-y", "3", "--json")) == (30, [1, 2])


def test_a_preamble_does_not_part_a_decimal_comma(fit):
    text = "Ch\tType\tRange\tOffset\tGain\n" + lines("{x}\tK\t100\t0.5\t1.01", range(3))
    text += "\ntime\tv\n" + lines("2025-03-01T10:00:0{x}Z\t{y},0", range(6))
    assert line_of(fit(text, "-y", "v", "--json")) == (6, [1, 2])


def test_a_preamble_may_hold_more_numbers_than_the_data(fit):
    text = "Probe,A,B,C,D\n" + lines("P{x},1,2.5,3.5,4", range(20)) + "t,v\n"
    assert line_of(fit(text + lines("{x},{y}", range(30)), "--json")) == (30, [1, 2])


def test_a_column_keeps_the_name_that_it_was_asked_by(fit):
    text = "TIMESTAMP,RECORD,AirT,RH\nTS,RN,Deg C,%\n,,Avg,Avg\n"
    text += lines("2025-03-01 10:00:0{x},{x},{y},{z}", range(9))
    assert "AirT = 1 + 2 * TIMESTAMP" in fit(text, "-x", "TIMESTAMP", "-y", "AirT").out


def test_labelled_messages_may_outnumber_the_rows(fit):
    text = lines("{x},{y}\nRSSI: -6{z}\nHeap: 12{x}", range(30))
    assert line_of(fit(text, "--json")) == (30, [1, 2])


def test_a_preambles_names_stay_with_its_own_table(fit):
    text = PREAMBLES["a wider table"] + lines("{x},{z},{y}", range(30))
    assert line_of(fit(text, "-x", "1", "-y", "3", "--json")) == (30, [1, 2])
    assert "2 rows from line 2" in fit(text, "-x", "Zero", "-y", "Span").refusal


def test_a_reading_that_leaves_most_lines_unexplained_is_refused(fit):
    text = "t,v\n" + lines("{x},{y}", range(600)) + lines("{x};{z};{y}", range(600, 2000))
    assert "most lines with numbers are left unexplained: 600 rows" in fit(text).refusal
    assert "unexplained" in fit(text, "-x", "t", "-y", "v").refusal


@pytest.mark.parametrize("other", ["# {x},{y}", "{x},", "{x},nan", "connecting, try {x}"])
def test_comments_empty_cells_and_messages_explain_a_line(fit, other):
    text = "t,v\n" + lines("{x},{y}", range(600)) + lines(other, range(600, 2000))
    assert line_of(fit(text, "--json")) == (600, [1, 2])


def test_lines_with_other_labels_are_not_pooled(fit):
    text = lines("Air: {z} Wind: {z} Gust: {z}\nTank: {y} Uptime: {x}", range(30))
    assert line_of(fit(text, "-x", "Uptime", "-y", "Tank", "--json")) == (30, [1, 2])


# A new header


@pytest.mark.parametrize("counts", [(5, 30), (30, 5), (1500, 2500)])
@pytest.mark.parametrize("delimiter", [",", "\t", " "])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("t,w,v", "{x},{z},{y}"),
        ("V,T,W", "{y},{x},{z}"),
        ("t,new,v,w", "{x},{z},{y},{z}"),
        ("t,v", "{x},{y}"),
    ],
)
def test_columns_follow_their_names_under_a_new_header(fit, header, row, delimiter, counts):
    before, total = counts[0], sum(counts)
    text = "t,v,w\n" + lines("{x},{y},{z}", range(before))
    text += f"{header}\n" + lines(row, range(before, total))
    outcome = fit(text.replace(",", delimiter), "-x", "t", "-y", "v", "--json")
    assert line_of(outcome) == (total, [1, 2])


def test_a_new_header_over_readings_with_units(fit):
    text = "t,v,w\n" + lines("{x}s,{y}V,{z}A", range(5))
    text += "t,w,v\n" + lines("{x}s,{z}A,{y}V", range(5, 30))
    assert line_of(fit(text, "-x", "t", "-y", "v", "--json")) == (30, [1, 2])


@pytest.mark.parametrize("header", ["t,temp_F\n", "\nbin,count\n"])
def test_rows_under_other_names_are_not_pooled(fit, header):
    text = "t,temp_C\n" + lines("{x},{y}", range(20)) + header + lines("{x},{z}", range(20, 25))
    assert line_of(fit(text, "--json")) == (20, [1, 2])


@pytest.mark.parametrize(("row", "odd"), [("{x} s,{y} V", ""), ("{x},{y}\n", "error,retry\n")])
def test_a_gap_alone_does_not_begin_another_table(fit, row, odd):
    text = "t,v\n" + lines(row, range(5)) + "\n" + odd + "\n" + lines(row, range(5, 20))
    assert line_of(fit(text, "--json")) == (20, [1, 2])


@pytest.mark.parametrize("row", ["10:00:0{x},{y}\n", "{x},{y}\nerror,retry", "{x},{y}"])
def test_a_message_near_the_top_is_no_header(fit, row):
    text = "t,v\n" + lines(row, range(2)) + "error,retry\n" + lines(row, range(2, 9))
    assert line_of(fit(text, "-y", "v", "--json")) == (9, [1, 2])


def test_one_name_over_a_date_and_a_clock_in_a_new_header(fit):
    text = "time v\n" + lines("2025-03-01 10:00:{x:02} {y}", range(20))
    text += "time w v\n" + lines("2025-03-01 10:00:{x:02} {z} {y}", range(20, 30))
    assert line_of(fit(text, "-y", "v", "--json")) == (30, [1, 2])


# Series and units


@pytest.mark.parametrize("count", [10, 1500])
@pytest.mark.parametrize("order", [1, -1])
def test_stacked_series_are_not_pooled(fit, count, order):
    times = range(count)[::order]
    text = "seconds,v,place\n" + lines("{x},{y},a", times) + lines("{x},{z},b", times)
    assert "told apart by place" in fit(text).refusal
    assert line_of(fit(text, "--where", "place == 'a'", "--json")) == (count, [1, 2])


@pytest.mark.parametrize(("x", "second"), [("seconds", range(10, 20)), ("load", range(10))])
def test_a_state_that_changes_or_a_second_sweep_is_one_series(fit, x, second):
    text = f"{x},v,mode\n" + lines("{x},{y},up", range(10)) + lines("{x},{y},down", second)
    assert line_of(fit(text, "--json")) == (20, [1, 2])


@pytest.mark.parametrize("header", ["", "t,v,Units\n", "t,v,v_unit\n"])
def test_a_change_of_unit_is_not_pooled(fit, header):
    text = header + lines("{x},{y},V", range(1500)) + lines("{x},{z},mV", range(1500, 1503))
    assert "mixes 2 units" in fit(text).refusal


# Labels, batches and times before the commas


@pytest.mark.parametrize(
    "template",
    [
        "Time: {x}\nLevel: {y}",
        "Time = {x} s\nOther = {z} *C\nLevel = {y} cm\n",
        "Level : {y}%\nTime : {x}",
        ">Level:{y}\n>Time:{x}",
        "Level (cm): {y}\nStatus: ok\nUptime: {x}\n-----",
        "10:00:{x:02}.000 -> Other: {z}\n10:00:{x:02}.000 -> Level: {y}",
        "[2025-03-01 10:00:{x:02}] Level: {y} percent full\n[2025-03-01 10:00:{x:02}] Other: {z}",
        "Time: 10:00:{x:02}\nLevel: {y}%",
    ],
)
def test_one_label_to_a_line(fit, template):
    text = "MPY: soft reboot\nOffset: 12\n" + lines(template, range(20))
    assert line_of(fit(text, "-y", "level", "--json")) == (20, [1, 2])


@pytest.mark.parametrize(("top", "last", "rows"), [(29, "9", 21), (3960, "39", 20)])
def test_a_labelled_last_line_is_dropped_only_if_it_looks_cut(fit, top, last, rows):
    text = "".join(f"Level: {top - i}\nPump: {i % 2}\n" for i in range(20)) + f"Level: {last}"
    assert line_of(fit(text, "-y", "level", "--json"))[0] == rows


def test_one_label_alone_under_a_message_of_as_many_words(fit):
    text = "MPY: soft reboot\n" + lines("Level : {y}%", range(1, 21))
    assert line_of(fit(text, "-y", "level", "--json")) == (20, [1, 2])


def test_a_message_after_each_reading_is_no_header(fit):
    text = lines("Level={y} cm\nReading sensor...", range(1, 21))
    assert line_of(fit(text, "--json")) == (20, [1, 2])


def test_a_capture_that_begins_in_the_middle_of_a_round(fit):
    text = "Level: 99\n\n" + lines("Raw: {x}\nLevel: {y}\n", range(20))
    assert line_of(fit(text, "-x", "raw", "-y", "level", "--json")) == (20, [1, 2])


@pytest.mark.parametrize(
    ("batch", "y"),
    [
        (lambda ts: {"id": "a", "data": [{"t": t, "v": 2 * t + 1} for t in ts]}, "v"),
        (lambda ts: {"body": {"rows": [{"t": t, "air": {"v": 2 * t + 1}} for t in ts]}}, "air.v"),
        (lambda ts: [{"t": t, "v": 2 * t + 1} for t in ts], "v"),
        (lambda ts: {"t": [*ts], "v": [2 * t + 1 for t in ts]}, "v"),
        (lambda ts: {"pairs": [[t, 2 * t + 1] for t in ts]}, "pairs.1"),
    ],
)
def test_a_batch_on_each_line(fit, batch, y):
    spans = range(3), range(3, 4), range(4, 9)
    text = "".join(json.dumps(batch(span)) + "\n" for span in spans)
    assert line_of(fit(text, "-y", y, "--json")) == (9, [1, 2])


def test_a_comma_after_the_last_sample_of_a_batch(fit):
    text = lines('{{"data": [{{"t": {x}, "v": {y},}}, ]}}', range(9))
    assert line_of(fit(text, "--json")) == (9, [1, 2])


def test_an_item_of_a_list_can_still_be_named(fit):
    text = lines('{{"t": {x}, "probes": [{{"v": {z}}}, {{"v": {y}}}]}}', range(9))
    assert line_of(fit(text, "-x", "t", "-y", "probes.1.v", "--json")) == (9, [1, 2])


@pytest.mark.parametrize(
    ("template", "y"),
    [
        ("2025-03-01 10:00:{x:02} {y},{z}.5,{z}", "3"),
        ("2025-03-01T10:00:{x:02}Z {z}.5, {y}", "3"),
        ("2025-03-01 10:00:{x:02},000 {y}.0, {z}.5", "3"),
        ("2025-03-01 10:00:{x:02} UTC {y}.0, {z}.5", "4"),
        ("2025-03-01 10:00:{x:02}\t{y}.0,{z}.5,3", "3"),
        ("2025-03-01 10:00:{x:02} T={y}.0, H={z}.5", "T"),
        ("[10:00:{x:02}] {y}.0,{z}.5", "2"),
        ("2025-03-01 10:00:{x:02}: {z}.5;{y}", "4"),
        ("3/1/2025 1:00:{x:02} PM {y}.0, {z}", "3"),
        ("2025-03-01 10:00:{x:02}: {y}", "3"),
        ("Sat Mar  1 10:00:{x:02} UTC 2025: {y}", "7"),
        ("2025-03-01 10:00:{x:02}:,{y}", "2"),
    ],
)
def test_a_time_then_a_blank_or_a_colon(fit, template, y):
    assert line_of(fit(lines(template, range(20)), "-y", y, "--json")) == (20, [1, 2])


def test_the_comma_before_milliseconds_is_no_delimiter(fit):
    text = "time Level (cm)\n" + lines("2025-03-01 10:00:{x:02},250 {y}", range(9))
    assert line_of(fit(text + "error,timeout\n", "-y", "Level (cm)", "--json")) == (9, [1, 2])


@pytest.mark.parametrize(
    ("template", "time_format"),
    [
        ("2025,3,1,10,0,{x}", "%Y %m %d %H %M %S"),
        ("2025,3,1,10,0,{x}", "%Y,%m,%d,%H,%M,%S"),
        ("{z},1,3,25,10,0,{x}", "%d %m %y %H %M %S"),
        ("20250301,1000{x:02}", "%Y%m%d %H%M%S"),
        ("2025,3,1,10:00:{x:02}", "%Y %m %d"),
    ],
)
def test_a_time_in_several_columns(fit, template, time_format):
    flags = "-y", str(template.count(",") + 2), "--time-format", time_format, "--json"
    assert line_of(fit(lines(template + ",{y}", range(20)), *flags)) == (20, [1, 2])


@pytest.mark.parametrize("clock", ["2000-01-01 00:00:00", "2165/165/165 165:165:85", "00:00:00"])
def test_a_dead_clock(fit, clock):
    text = "time,v\n" + lines(clock + ",{y}", range(1, 9))
    assert "never moves" in fit(text, "-x", "time", "-y", "v").refusal


def test_a_dead_clock_that_flickers(fit):
    assert "-x row" in fit(lines("45/8{z}/2165,{y}", range(9))).refusal


def test_a_header_that_keeps_coming_back_is_noted_once(fit):
    text = "t,v,w\n" + lines("{x},{y},{z}", range(9)) + lines("t,w,v\n{x},{z},{y}", range(9, 30))
    outcome = fit(text, "-y", "v", "--json")
    assert (line_of(outcome), outcome.err.count("matched by name")) == ((30, [1, 2]), 1)


def test_a_day_that_stays_the_same_is_no_dead_clock(fit):
    text = "day,hour,v\n" + lines("0,{x},{y}", range(9))
    assert line_of(fit(text, "-x", "24*day + hour", "-y", "v", "--json")) == (9, [1, 2])


@pytest.mark.parametrize("time", ["Time (s)", "millis", "t"])
def test_y_alone_takes_the_time_for_x(fit, time):
    text = f"w,{time},v\n" + lines("{z},{x},{y}", range(20))
    assert line_of(fit(text, "-y", "v", "--json")) == (20, [1, 2])


def test_a_temperature_called_t_is_no_time(fit):
    assert "choose -x" in fit("w,t,v\n" + lines("{x},{z},{y}", range(20)), "-y", "v").refusal
