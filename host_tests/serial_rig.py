"""Boards behind a serial port, for real commands: an emulated Pico, and a quicker stand-in."""

import os
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
import tty
from pathlib import Path

from streamfit_cli.emulator.port import SerialPort

_PATIENCE_S = 900  # only so that a hang ends


class Rig:
    """Runs a command in a process of its own, while this process runs the Pico."""

    def __init__(self, pico, folder):
        self.pico = pico
        self._folder = folder
        # A link, so that the port's name can outlive an unplug.
        self.port = folder / "ttyPico"
        self._serial = None
        self.plug_in()

    def plug_in(self):
        self._serial = SerialPort(self.pico)
        self.port.symlink_to(self._serial.name)

    def unplug(self):
        self.port.unlink()
        self._serial.close()

    def streamfit(self, *arguments, **options):
        return self.finish(self.start_streamfit(*arguments, **options))

    def start_streamfit(
        self, *arguments, program=(sys.executable, "-m", "streamfit_cli"), **options
    ):
        return self.start([*program, *arguments, "--port", self.port], **options)

    def mpremote(self, *arguments):
        command = [sys.executable, "-m", "mpremote", "connect", self.port.resolve(), *arguments]
        return self.finish(self.start(command))

    def start(self, command, typed=""):
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        (folder / "in").write_text(typed)
        with (
            open(folder / "in") as i,
            open(folder / "out", "w") as o,
            open(folder / "err", "w") as e,
        ):
            environment = os.environ | {"PYTHONUNBUFFERED": "1"}
            process = subprocess.Popen(
                command, stdin=i, stdout=o, stderr=e, cwd=self._folder, env=environment
            )
        process.out, process.err = (folder / "out").read_text, (folder / "err").read_text
        return process

    def serve_until(self, condition, process):
        deadline = time.monotonic() + _PATIENCE_S
        while not condition():
            if time.monotonic() > deadline or (process.poll() is not None and not condition()):
                process.kill()
                raise AssertionError(process.out() + process.err())
            self._serial.serve()

    def finish(self, process):
        self.serve_until(lambda: process.poll() is not None, process)
        for _ in range(20):  # the board has yet to see the command's last bytes
            self._serial.serve()
        return subprocess.CompletedProcess(
            process.args, process.returncode, process.out(), process.err()
        )


class QuickBoard:
    """micropython-f32 behind a serial port: no pins or timers, but as fast as this computer."""

    def __init__(self, command, environment, folder):
        self.folder = folder
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        self.port = os.ttyname(self._far)
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=self._near,
            cwd=folder,
            env=environment,
            bufsize=0,
        )
        self._open = True
        self._carrier = threading.Thread(target=self._carry)
        self._carrier.start()

    @property
    def busy(self):
        """Whether a program is running, and not the REPL."""
        return (self.folder / "busy").exists()

    def send(self, data):
        os.write(self._far, data)

    def read_until(self, ending):
        heard = b""
        while ending not in heard:
            assert select.select([self._far], [], [], 60)[0], heard
            heard += os.read(self._far, 1)
        return heard

    def close(self):
        self._open = False
        self._carrier.join()
        self._process.kill()
        self._process.communicate()
        os.close(self._near)
        os.close(self._far)

    def _carry(self):
        while self._open:
            if select.select([self._near], [], [], 0.02)[0]:
                data = os.read(self._near, 4096)
                if b"\x03" in data and self.busy:
                    self._process.send_signal(signal.SIGINT)
                self._process.stdin.write(data)
