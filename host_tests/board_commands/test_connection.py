"""Each way of having no usable board gets one line that says what to do."""

import os

import pytest
import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from streamfit_cli.board import connection, ports


@pytest.fixture
def failure(command):
    def run(*arguments):
        done = command(*arguments)
        assert done.returncode and not done.stdout
        [line] = done.stderr.splitlines()
        return line

    return run


@pytest.fixture
def plugged_in(monkeypatch):
    def plug(*devices):
        found = [ListPortInfo(name, skip_link_detection=True) for name in (*devices, "built-in")]
        for number, port in enumerate(found[:-1]):
            port.vid, port.serial_number = 0x2E8A, f"e66{number}"
        monkeypatch.setattr(list_ports, "comports", lambda: found)

    return plug


@pytest.fixture
def silent_port():
    near, far = os.openpty()
    yield os.ttyname(far)
    os.close(near)
    os.close(far)


@pytest.mark.parametrize("verb", ["flash", "watch", "history", "calibrate"])
def test_no_board(failure, plugged_in, verb):
    plugged_in()
    assert "no board found: plug one in" in failure(verb)


def test_two_boards(failure, plugged_in):
    plugged_in("first", "second")
    assert "found 2 boards, so choose one with --port: first (n/a), second" in failure("flash")
    assert "no board has id:e669" in failure("flash", "--port", "id:e669")
    assert ports.find("id:e661") == ("second", "id:e661")


def test_a_busy_port(failure, plugged_in, silent_port):
    plugged_in(silent_port)
    with serial.Serial(silent_port, exclusive=True):
        assert f"{silent_port} is busy: close the program" in failure("flash")


def test_a_board_without_micropython(failure, silent_port, monkeypatch):
    monkeypatch.setattr(connection, "_PROMPT_S", 0.02)
    assert "install MicroPython" in failure("flash", "--port", silent_port)


@pytest.mark.parametrize("emulated, advice", [(True, "the emulator"), (False, "check its cable")])
def test_only_a_real_board_has_a_cable(quick_board, monkeypatch, emulated, advice):
    if not emulated:
        monkeypatch.setattr(ports, "is_emulator", lambda port: False)
    with (
        connection.Board(quick_board("").port) as board,
        pytest.raises(connection.Unreachable, match=advice) as raised,
    ):
        board._transport.serial.timeout = 0.1
        board.run("time.sleep(9)", wait_s=0.02)
    assert ("cable" in str(raised.value)) != emulated


def test_a_path_that_is_no_port(failure, tmp_path):
    assert "there is no port" in failure("watch", "--port", tmp_path / "tty")
    (tmp_path / "file").touch()
    assert "not a serial port" in failure("watch", "--port", tmp_path / "file")


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("flash --board uno", "--board takes esp32, "),
        ("flash --pin GP26", "--pin"),
        ("watch --when nan", "finite"),
        ("watch --csv notes.txt", "holds something else"),
        ("history --csv notes.txt", "holds something else"),
        ("history --plot notes.txt", "end the name in .png"),
        ("history --csv absent/h.csv", "a folder that exists"),
        ("calibrate --load notes.txt", "not streamfit's saved state"),
        ("calibrate --load absent", "absent"),
        ("demo --divider 0", "above 0"),
        ("demo --firmware notes.txt", "not a .uf2"),
        ("emulate --replay backwards.csv", "runs backwards"),
        ("flush", "flush"),
    ],
)
def test_bad_arguments(failure, plugged_in, tmp_path, monkeypatch, arguments, message):
    plugged_in()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("precious")
    (tmp_path / "backwards.csv").write_text("t,v\n0,1\n5,1\n3,1\n")
    assert message in failure(*arguments.split())
    assert (tmp_path / "notes.txt").read_text() == "precious"
