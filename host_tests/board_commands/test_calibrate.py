"""`streamfit calibrate` against monitors in this process. test_watch.py runs it on the emulator."""

import math

import pytest

import fake_machine
from streamfit.device import Monitor
from streamfit_cli.board import calibrate as command
from streamfit_cli.errors import CommandError


class LocalBoard:
    """Runs the command's code among some globals, as a board's REPL does."""

    polling = False

    def __init__(self, names):
        self._names = names

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def evaluate(self, code, wait_s=None):
        return eval(code, self._names)

    run = evaluate


@pytest.fixture
def session(monkeypatch, tmp_path, capsys):
    """Type each (raw, answer), to a board whose globals are monitors with these settings."""
    monkeypatch.chdir(tmp_path)
    fake_machine.Clock(monkeypatch)

    def run(steps, name=None, **settings_by_variable):
        raw, steps = 0, iter([*steps, (0, "done")])

        def type_next(prompt):
            nonlocal raw
            raw, answer = next(steps)
            return str(answer)

        settings = settings_by_variable or {"monitor": {}}
        board = LocalBoard({key: Monitor(lambda: raw, **settings[key]) for key in settings})
        monkeypatch.setattr("builtins.input", type_next)
        monkeypatch.setattr(command, "Board", lambda port: board)
        command.calibrate(name=name)
        return capsys.readouterr().out

    return run


BUFFERS = [(1000, 2.01), (1400, 3.99), (1800, 6.0), (2200, 8.02), (2600, 9.99), (3000, 12.0)]


def test_a_name_chooses_among_monitors(session):
    monitors = {"a": {"name": "ph"}, "b": {"name": "level"}}
    with pytest.raises(CommandError, match="--name: ph .*level"):
        session([], **monitors)
    session([(5, 7)], name="level", **monitors)
    assert [Monitor(lambda: 5, name=name).read() for name in ("ph", "level")] == [5, 7]


def test_good_points_get_no_advice(session):
    output = session(BUFFERS)
    assert "line, 6 points" in output and "advice" not in output


def test_a_mistyped_point_is_named_and_kept(session):
    output = session([*BUFFERS[:3], (2200, 80.2), *BUFFERS[4:]])
    advice = output.splitlines()[-1]
    assert "point 4, 80.2, is probably mistyped" in advice and "the 2 after it" in advice
    assert float(advice.split("give ")[1].split()[0]) == pytest.approx(8, abs=0.02)
    assert len(Monitor(lambda: 0).calibration.points) == 6


def test_a_better_model_is_named_and_keeps_the_points(session):
    output = session([(x, round(5 * math.exp(x / 1200), 1)) for x in range(200, 3801, 720)])
    assert "`streamfit flash --set model=exp`" in output.splitlines()[-1]
    assert "advice" not in session([], monitor={"model": "exp"})
    assert Monitor(lambda: 1200, model="exp").read() == pytest.approx(5 * math.e, rel=0.01)
