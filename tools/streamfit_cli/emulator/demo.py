"""`streamfit demo`: emulate, flash and watch, then compare the fitted slope with the true one."""

import contextlib
import multiprocessing
import signal
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path

from streamfit.device._status import duration

from .. import bundle, terminal
from ..board.connection import Board
from ..board.flash import install
from ..board.watch import follow
from ..errors import CommandError
from .emulate import DividerOption, FirmwareOption, ReplayOption, find_firmware, power_up, wire
from .signals import NoisySensor, Replay, Wiring

_PERIOD_MS = 100
_SENSOR_S, _REPLAY_S = 8, 12  # of the board's time; the sensor's run has two monitors to emulate
_LEFT_TO_COPY = ("_boot", "_monitor")
_COUNTS_PER_VOLT = 65535 / 3.3

# A second monitor, with no `noise`, reads the same pin unweighted.
_START = """
import machine, streamfit.device
monitors = [monitor]
if {compare}:
    monitors.append(streamfit.device.Monitor(26, average=8, divider={divider}, name="unweighted"))
monitor.reset()
for each in monitors:
    each.start()
end = machine.Timer(
    mode=machine.Timer.ONE_SHOT, period={run_ms}, callback=lambda _: [m.stop() for m in monitors]
)
"""


def demo(
    replay: ReplayOption = None, divider: DividerOption = 1, firmware: FirmwareOption = None
) -> None:
    """Flash an emulated Pico, watch it fit a sensor, and check the slope."""
    wiring = wire(replay, divider)
    source = wiring.source
    settings = {"period_ms": _PERIOD_MS, "divider": divider}
    if isinstance(source, Replay):
        run_s, true_slope = _REPLAY_S, source.slope
        source.speed = speed = source.length_s / run_s
        change = "compressed" if speed > 1 else "stretched"
        story = (
            f"Replaying {duration(source.length_s)} of log in {run_s} s. "
            f"Time is {change}: the board sees {speed:.4g} times the slope."
        )
    else:
        run_s, true_slope, speed = _SENSOR_S, NoisySensor.SLOPE, 1
        # Half again above the usual noise, so that most quiet samples weigh 1; 16 is one ADC step.
        settings["noise"] = max(
            round(1.5 * NoisySensor.NOISE_VOLTS / divider * _COUNTS_PER_VOLT), 16
        )
        story = f"Sampling a falling voltage with bursts of interference for {run_s} s."

    with _emulator(find_firmware(firmware), wiring) as (port, rewind):
        terminal.say("Started an emulated Pico that, to save time, holds most of the library.")
        with Board(port) as board:
            install(board, settings)
            terminal.say(story)
            board.run("monitor.stop()")
            rewind()
            run_ms = 1000 * run_s + _PERIOD_MS * 3 // 2  # the first sample is a period in
            board.run(_START.format(compare=not replay, divider=divider, run_ms=run_ms))
        status = follow(port, lambda status: not status.facts["running"])
        if not status.fit:
            raise CommandError("every reading was clipped, so there is no slope: change --divider")
        slopes = {"fitted" if replay else "weighted": status.fit.slope / speed}
        if not replay:
            with Board(port) as board:
                slopes["unweighted"] = board.evaluate("monitors[1].fit().slope")

    terminal.say("\nSlope, in the log's own time:" if replay else "\nSlope:")
    for name, slope in slopes.items():
        error = f"  ({abs(slope / true_slope - 1):.2%} off)" if true_slope else ""
        terminal.say(f"  {name:<11}{slope:+.5e} V/s{error}")
    terminal.say(f"  {'true':<11}{true_slope:+.5e} V/s")


@contextlib.contextmanager
def _emulator(firmware: Path, wiring: Wiring) -> Iterator[tuple[str, Callable[[], None]]]:
    """Yield the port, and a function that rewinds the signal.

    The Pico gets a process of its own: in a thread it would hold up each byte of the serial port.
    """
    context = multiprocessing.get_context("spawn")
    here, there = context.Pipe()
    process = context.Process(target=_serve, args=(firmware, wiring, there), daemon=True)
    process.start()
    there.close()

    def rewind() -> None:
        here.send("rewind")
        here.recv()

    try:
        port = here.recv()
        if isinstance(port, CommandError):
            raise port
        yield port, rewind
    except EOFError:
        raise CommandError("the emulator stopped") from None
    finally:
        process.terminate()
        process.join()


def _serve(firmware: Path, wiring: Wiring, parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    # The emulator takes over a minute to receive the whole library, so flash gets a head start.
    library = bundle.compiled("armv6m")
    files = {path: library[path] for path in library if Path(path).stem not in _LEFT_TO_COPY}
    try:
        port = power_up(firmware, wiring, files)
    except CommandError as error:
        parent.send(error)
        return
    parent.send(port.name)
    with contextlib.suppress(EOFError):  # the parent is gone
        while True:
            port.serve()
            if parent.poll():
                wiring.rewind()
                parent.send(parent.recv())
