"""The command against programs of the user's own, on micropython-f32 behind a serial port."""

import io
import json
import random

import pytest

from streamfit_cli.board import connection

LOOP = """
monitor = Monitor(lambda: 20.5, unit="C")
while True:
    monitor.step(dt_ms=1000)
    print("a line of my own")
    {poll}
    time.sleep_ms(20)
"""
OLD_RELEASE = """
import streamfit, sys
class machine:
    freq = lambda: 1
sys.modules["machine"] = machine
streamfit.__version__ = "0.1.0"
Monitor._facts = lambda self: {"format": 1}
monitor = Monitor(lambda: 1)
"""
TWO = """
cold, hot = Monitor(lambda: 4, name="fridge"), Monitor(lambda: 60)
for each in cold, hot:
    each.step(dt_ms=1000)
del each
"""
# Opening the port resets some boards, so the command's greeting waits for the first poll.
GREETED_AT_BOOT = """
import select, sys
port = select.poll()
port.register(sys.stdin, select.POLLIN)
port.poll()
time.sleep_ms(50)
while True:
    cold.poll()
    hot.poll()
    time.sleep_ms(20)
"""


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connection, "_POLL_S", 0.1)
    monkeypatch.setattr(connection, "_PROMPT_S", 0.1)


@pytest.fixture
def watched(command):
    def watch(board, *flags):
        done = command("watch", "--once", "--json", *flags, board=board)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return watch


def test_a_program_that_polls_goes_on(quick_board, watched):
    board = quick_board(LOOP.format(poll="monitor.poll()"))
    first, second = watched(board), watched(board, "--interrupt")
    assert 0 < first["n"] < second["n"] and (second["value"], second["unit"]) == (20.5, "C")
    assert board.busy


def test_a_monitor_with_no_sample_yet_answers(quick_board, command, watched):
    board = quick_board("Monitor(lambda: 1).serve()")
    assert watched(board)["n"] == 0
    assert "0 samples" in command("watch", "--once", "--when", 2, board=board).stdout


@pytest.mark.parametrize("verb", ["watch", "history"])
def test_a_program_that_does_not_poll_is_left_alone(quick_board, command, impatient, verb):
    board = quick_board(LOOP.format(poll=""))
    done = command(verb, board=board)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and board.busy
    assert "printed 'a line of my own'" in line and "poll()" in line and "--interrupt" in line


def test_interrupt_stops_it_and_says_so(quick_board, command, impatient):
    board = quick_board(LOOP.format(poll=""))
    done = command("watch", "--once", "--interrupt", board=board)
    assert "Stopped the program" in done.stderr and "now      20.5 C" in done.stdout
    assert not board.busy


def test_input_is_neither_ended_nor_given_text(quick_board, command):
    board = quick_board("print('got', repr(input('ready? ')))")
    board.read_until(b"ready? ")
    board.send(b"ye")
    assert "waiting in input()" in command("watch", board=board).stderr
    board.send(b"s\r")
    board.read_until(b"got ")
    assert board.read_until(b"\n") == b"'yes'\n"


def test_a_request_that_meets_input_leaves_nothing_in_it(quick_board, impatient):
    board = quick_board(
        """
        import os
        monitor = Monitor(lambda: 1)
        while "ask" not in os.listdir():
            monitor.poll()
            time.sleep_ms(10)
        print("got", repr(input("ready? ")))
        """
    )
    with connection.Board(board.port, connection.Stop.NONE) as line:
        (board.folder / "ask").touch()
        board.read_until(b"ready? ")
        with pytest.raises(connection.Unreachable, match="no longer calls"):
            line.ask("s 1")
    board.send(b"yes\r")
    board.read_until(b"got ")
    assert board.read_until(b"\n") == b"'yes'\n"


def test_junk_is_dropped_and_never_run(quick_board, watched):
    board = quick_board("monitor = Monitor(lambda: 1)\nmonitor.serve()")
    code = b"open('ran', 'w')"
    noise = random.Random(1).randbytes(1500).replace(b"\x03", b"")
    board.send(code + b"\r\x04~" + code + b"\x05~s " + code + b"\x05~r 1 ../main.py\x05")
    board.send(noise + b"~" + b"9" * 300 + b"~s \xe2\x82")
    assert watched(board)["n"] == 0
    assert board.busy and not (board.folder / "ran").exists()


def test_poll_does_not_wait_for_half_a_request(quick_board):
    board = quick_board(LOOP.format(poll="monitor.poll(); print('n', monitor.n)"))
    board.send(b"~s \xe2")
    board.read_until(b"n 20\n")


@pytest.mark.parametrize("ending", ["", "hot.poll()\ncold.serve()"], ids=["repl", "polling"])
def test_several_monitors_are_listed_and_chosen_by_name(quick_board, command, watched, ending):
    board = quick_board(TWO + ending)
    [line] = command("watch", board=board).stderr.splitlines()
    assert "found 2 monitors" in line and "fridge (sensor)" in line and "hot (sensor)" in line
    assert [watched(board, "--name", name)["value"] for name in ("fridge", "hot")] == [4, 60]
    assert "no monitor is named 'oven'" in command("history", "--name", "oven", board=board).stderr


@pytest.mark.parametrize("ending", ["", "hot.poll()\ncold.serve()"], ids=["repl", "polling"])
def test_the_global_named_monitor_stays_the_default(quick_board, command, ending):
    board = quick_board(TWO + "a = monitor = z = hot\n" + ending)
    done = command("watch", "--once", "--json", board=board)
    assert json.loads(done.stdout)["value"] == 60 and "fridge" in done.stderr


@pytest.mark.parametrize("flags", [(), ("--name", "hot")])
def test_a_greeting_before_the_first_poll_finds_every_monitor(quick_board, watched, flags):
    board = quick_board(TWO + "monitor = hot\n" + GREETED_AT_BOOT)
    assert watched(board, *flags)["value"] == 60


def test_calibrate_says_that_it_stops_serve_and_starts_it_again(quick_board, command, monkeypatch):
    board = quick_board("monitor = Monitor(lambda: 1)\nmonitor.serve()")
    monkeypatch.setattr("sys.stdin", io.StringIO("done\n"))
    assert "Stopped the program" in command("calibrate", board=board).stderr
    with connection.Board(board.port, connection.Stop.NONE) as again:
        assert again.polling


@pytest.mark.parametrize(
    "program, message",
    [
        ("", "run `streamfit flash`"),
        ("from streamfit.device import boot\nmonitor = boot('main.py')", "one JSON object"),
    ],
)
def test_a_board_with_no_monitor(quick_board, command, program, message):
    done = command("watch", board=quick_board(program))
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and message in line


@pytest.mark.parametrize("verb", ["watch", "history", "calibrate", "doctor"])
@pytest.mark.parametrize("ending", ["", "monitor.serve()"], ids=["repl", "polling"])
def test_another_version_is_sent_to_flash(quick_board, command, verb, ending):
    board = quick_board(OLD_RELEASE + ending)
    done = command(verb, board=board)
    assert (done.returncode, done.stdout) == (1, "")
    assert "run `streamfit flash`, which keeps" in done.stderr.splitlines()[-1]


def test_what_is_not_used_is_not_loaded(micropython):
    loaded = micropython(
        """
        import sys
        from streamfit.device import Monitor
        monitor = Monitor(lambda: 1)
        features = "_link", "_history", "_alarms", "_scale"
        for action in (monitor.step, monitor.status, monitor.poll):
            action()
            print([m for m in features if "streamfit.device." + m in sys.modules])
        """
    )
    assert loaded.splitlines() == ["[]", "[]", "['_link']"]


@pytest.mark.parametrize("log_s", [None, 1], ids=["repl", "polling"])
def test_a_monitor_that_did_not_start_is_never_taken_for_another(
    quick_board, command, watched, tmp_path, log_s
):
    second = {"name": "rain-butt", "read": "gauge.litres", "log_s": log_s}
    (tmp_path / "board/gauge.py").write_text("def litres(): return 120")
    (tmp_path / "board/s.json").write_text(json.dumps({"read": "gone.x", "monitors": [second]}))
    board = quick_board(
        """
        import sys
        from streamfit.device import boot, serve_history
        from streamfit.device._monitor import running
        sys.path.append("")
        Monitor.start = lambda self: (self.step(), running.update({self: None}))
        monitor = boot("s.json")
        serve_history()
        """
    )
    assert watched(board, "--name", "rain-butt")["value"] == 120
    assert board.busy == bool(log_s)
    for verb in "watch", "calibrate":
        done = command(verb, board=board)
        assert done.returncode == 1 and "'gone'. The board does have rain-butt" in done.stderr
