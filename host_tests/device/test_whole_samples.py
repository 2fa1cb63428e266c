"""Ctrl-C, a MemoryError or a tick at any instruction never leaves or shows half a sample."""

import itertools
import sys

import pytest

from streamfit.device import Monitor

# MicroPython interrupts only at jumps, and these have none where they hold the timer off.
NO_JUMPS = "alone", "step"


def at_instruction(number, event, action):
    """Run action(), with event() before its nth bytecode. Return whether it got that far."""
    count = itertools.count()
    reached = []

    def trace(frame, kind, _):
        frame.f_trace_opcodes = True
        if kind == "opcode" and frame.f_code.co_name not in NO_JUMPS and next(count) == number:
            reached.append(True)
            event()
        return trace

    sys._getframe().f_trace_opcodes = True  # CPython 3.12 needs this before settrace()
    sys.settrace(trace)
    try:
        action()
    except (KeyboardInterrupt, MemoryError):
        pass
    finally:
        sys.settrace(None)
    return bool(reached)


@pytest.fixture
def line(clock):
    """A windowed monitor of y = 2 t, in which half a sample would leave a residual."""
    start = clock.ms
    monitor = Monitor(lambda: (clock.ms - start) / 500, window_s=3, average=2, noise=1)
    for _ in range(20):
        clock.stall(250)
        monitor.step()
    return monitor


def is_whole(fit):
    return (fit.intercept, fit.slope, fit.residual_sd) == (0, 2, 0)


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_an_interrupted_step(line, clock, error):
    def interrupt():
        raise error

    for number in itertools.count():
        clock.stall(125)
        if not at_instruction(number, interrupt, line.step):
            break
        clock.stall(125)
        assert line.step() is not None
        assert is_whole(line.fit())
    assert number > 300


@pytest.mark.parametrize("foreground", ["fit", "step"])
def test_a_tick_in_the_middle(line, clock, foreground):
    def tick():
        clock.stall(250 if foreground == "fit" else 0)
        line.step()

    def action():
        if foreground == "step":
            clock.stall(250)
            line.step()
        fits.append(line.fit())

    fits = []
    for number in itertools.count():
        if not at_instruction(number, tick, action):
            break
    assert number > 300
    assert all(map(is_whole, fits))


@pytest.mark.slow
@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
@pytest.mark.parametrize(
    "before, readings",
    [(31, {5: 900}), (40, {39: 900}), (75, dict.fromkeys(range(60, 99), 900))],
    ids=["the first spikes go", "a spike ends", "a step is learned"],
)
def test_an_interrupted_revision(clock, error, before, readings):
    """The signal is y = t, at times 900 too high. A spike that stays in leaves a residual."""

    def interrupt():
        raise error

    def step(count):
        for _ in range(count):
            clock.stall(1000)
            monitor.step()

    def signal():
        second = (clock.ms - start) // 1000
        return second + readings.get(second - 1, 0)

    for number in itertools.count(0, 149):  # a prime, as these samples are long
        start, monitor = clock.ms, Monitor(signal, robust=True, since_change=True)
        step(before)
        if not at_instruction(number, interrupt, lambda: step(1)):
            break
        step(15)
        fit = monitor.fit()
        assert fit.n >= 28 and (fit.slope, fit.residual_sd) == (1, 0)
    assert number > 300
