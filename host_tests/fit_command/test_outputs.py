"""What the command prints, draws and saves."""

import os
import subprocess
import sys

import pytest
from matplotlib import image

import streamfit
from streamfit_cli.plot import terminal_plot

LOG = "counts,grams\n100,1\n200,3.5\n300,5\n400,oops\n500,9\n"


def in_a_process(*arguments, text=LOG, **environment):
    return subprocess.run(
        [sys.executable, "-m", "streamfit_cli", "fit", "-", *arguments],
        input=text.encode(),
        capture_output=True,
        env={**os.environ, **environment},
        timeout=60,
    )


def test_the_report(fit):
    text = fit(LOG).out
    # numpy.polyfit gives a slope of 0.0195714 and an intercept of -0.757143.
    assert "grams = -0.757143 + 0.0195714 * counts" in text
    assert "0.01957142857 +/- 0.00099" in text
    assert 'x: column 1 "counts"\ny: column 2 "grams"' in text
    assert 'dropped 1 row: grams is not a number (line 5 "oops")' in text
    points, residuals = text.split("residuals\n")
    assert points.count("•") == residuals.count("•") == 4


def test_a_redirected_windows_code_page_gets_plain_ascii():
    done = in_a_process(text=LOG.replace("grams", "質量"), PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.isascii()
    assert b"\x1b" not in done.stdout
    assert b"+-----" in done.stdout
    assert b"\\u2500" not in done.stdout


def test_a_long_log_shows_a_progress_bar_on_a_terminal_only():
    text = "".join(f"{n},{n % 7}\n" for n in range(5000))
    assert b"fitting" in in_a_process("--json", text=text, FORCE_COLOR="1", TERM="xterm").stderr
    assert in_a_process("--json", text=text).stderr == b""


def test_loading_the_command_loads_no_heavy_library():
    code = "import sys, streamfit_cli.fit.command; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "clevercsv", "plotext", "dateutil", "simpleeval"} & set(loaded)


def test_a_files_text_stays_text(fit, tmp_path):
    text = LOG.replace("counts", "[red]$\\frac$").replace("grams", "g\x1b[2J")
    outcome = fit(text.replace("oops", "\x1b]0;x\x07"), "--plot", "fit.svg")
    assert "\x1b" not in outcome.out
    assert '"[red]$\\frac$"' in outcome.out
    assert "g\\x1b[2J" in outcome.out
    assert "[red]$\\frac$" in (tmp_path / "fit.svg").read_text()


@pytest.mark.parametrize(
    "points",
    [
        [],
        [(1, 0)],
        [(1e-300, 1e300), (2e-300, -1e300)],
        [(0, 1.7e308), (1, -1.7e308)],
        [(10**18, 5), (10**18 + 1, 5)],
        [(0, float("nan")), (1, 2)],
    ],
)
def test_a_terminal_plot_of_any_points_has_the_height_asked_for(points):
    lines = terminal_plot(points, points, x_label="t", y_label="v", height=12).plain.split("\n")
    assert (len(lines), lines[0], lines[-1].strip()) == (12, "v", "t")


def test_a_terminal_plot_puts_points_in_their_corners():
    lines = terminal_plot([(0, 9), (5, 1)], [], x_label="", y_label="", height=10).plain.split("\n")
    assert lines[2].lstrip().startswith("9┤•")
    assert lines[-4].lstrip().startswith("1┤")
    assert lines[-4].endswith("•│")


def test_plot_writes_a_picture(fit, tmp_path):
    assert "drew fit.PNG" in fit(LOG, "--plot", "fit.PNG").out
    pixels = image.imread(tmp_path / "fit.PNG")
    assert pixels.shape[:2] == (720, 960)
    assert (pixels[..., 0] != pixels[..., 2]).any()  # only the points and the curve have colour


def test_save_writes_a_curve_that_the_library_loads(fit, tmp_path):
    fit("0,1\n100,3\n4000,81\n", "--save", "c.fit", "--raw-units", "counts12", "--unit", "g")
    curve = streamfit.load(tmp_path / "c.fit")
    assert (curve.low, curve.high, curve.raw_units, curve.unit) == (0, 4000, "counts12", "g")
    assert curve.fit().predict(50) == 2


@pytest.mark.parametrize(
    ("flags", "raw_units"),
    [((), None), (("-x", "c1/2"), "sensor"), (("-x", "c1/2", "--raw-units", "volts"), "volts")],
)
def test_an_expression_is_in_the_sensors_own_units(fit, tmp_path, flags, raw_units):
    fit(LOG, "--save", "c.fit", *flags)
    assert streamfit.load(tmp_path / "c.fit").raw_units == raw_units


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--save", "log.csv"), "would overwrite the log"),
        (("--plot", "./log.csv"), "would overwrite the log"),
        (("--save", "a.png", "--plot", "a.png"), "the same file"),
        (("--plot", "a.txt"), ".png, .svg or .pdf"),
        (("--save", "no/a.fit"), "there is no folder no"),
        (("--save", "."), "is a folder"),
        (("--unit", "g"), "add --save"),
        (("--save", "a.fit", "--raw-units", "bits"), "one of counts10"),
        (("--save", "a.fit", "--raw-units", "counts10", "-x", "c1*9"), "from 0 to 1023"),
        (("--save", "a.fit", "--model", "poly5"), "no fit"),
    ],
)
def test_a_refusal_writes_nothing(fit, tmp_path, flags, cause):
    assert cause in fit(LOG, *flags).refusal
    assert [path.name for path in tmp_path.iterdir()] == ["log.csv"]
    assert (tmp_path / "log.csv").read_text() == LOG


def test_the_log_is_safe_under_another_name(command, tmp_path):
    log = tmp_path / "a.tmp"
    log.write_text(LOG)
    os.link(log, tmp_path / "link.png")
    assert "overwrite" in command(log, "--save", "a").refusal
    assert "overwrite" in command(log, "--plot", "link.png").refusal
    with open(log) as redirected:
        arguments = [sys.executable, "-m", "streamfit_cli", "fit", "-", "--save", log]
        done = subprocess.run(arguments, stdin=redirected, capture_output=True, timeout=60)
    assert b"overwrite" in done.stderr
    assert log.read_text() == LOG
