import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from serial_rig import QuickBoard, Rig
from streamfit_cli import bundle, main
from streamfit_cli.emulator import runtimes

REPL = Path(__file__).parents[1] / "on_board" / "board_repl.py"


@pytest.fixture
def flashed(new_pico, tmp_path):
    """Return a Rig whose Pico has booted as a flash leaves it."""

    def power_up(signal=lambda seconds: 1.0, files=None, **settings):
        installed = bundle.startup(**{"pin": 26, **settings})
        pico = new_pico(installed | (files or {}), signal=signal)
        pico.wait(1)
        pico.from_board.clear()
        return Rig(pico, tmp_path)

    return power_up


@pytest.fixture
def quick_board(micropython, compiled_for_x86, tmp_path):
    """Return a QuickBoard that runs this main.py, with its files in tmp_path/board."""
    folder, boards = tmp_path / "board", []
    folder.mkdir()

    def power_up(program):
        if boards:
            boards.pop().close()
        imports = "import time\nfrom streamfit.device import Monitor\nprint('started')\n"
        (folder / "main.py").write_text(imports + textwrap.dedent(program), encoding="utf-8")
        command = [runtimes.MICROPYTHON_F32, "-X", "heapsize=1M", REPL]
        boards.append(QuickBoard(command, {"MICROPYPATH": f"{compiled_for_x86}:.frozen"}, folder))
        boards[0].read_until(b"started\n")
        return boards[0]

    yield power_up
    for board in boards:
        board.close()


@pytest.fixture
def on_littlefs(micropython):
    """Run code on micropython-f32 with ram_disk imported, and return what it printed."""
    imports = "import os, ram_disk\nfrom streamfit.device import Monitor\n"
    return lambda code: micropython(imports + textwrap.dedent(code), compiled=True, heap="32M")


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run `streamfit` in this process, in tmp_path."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, board=None):
        arguments = [*map(str, arguments), *(["--port", board.port] if board else [])]
        monkeypatch.setattr(sys, "argv", ["streamfit", *arguments])
        with pytest.raises(SystemExit) as exit:
            main.run()
        return subprocess.CompletedProcess(arguments, exit.value.code or 0, *capsys.readouterr())

    return run
