"""Run real commands against an emulated Pico's serial port, while this process runs the Pico."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from streamfit_cli.emulator.port import SerialPort

_PATIENCE_S = 900  # only so that a hang ends


class Rig:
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
