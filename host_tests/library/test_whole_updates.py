"""An interrupt, a full heap or a timer, at any point, sees the old state or the new one."""

import itertools
import sys

import pytest

import streamfit
from library.catalogue import new, samples, source, taught
from streamfit import regressino

UPDATES = {
    "learn": "model.learn(*points[0])",
    "learn_many": "model.learn_many(*zip(*points[:2]))",
    "reset": "model.reset()",
    "forget": "model.forget(*points[-1])",
    "merge": "model.merge(model)",
}
CASES = [
    (name, windowed, update)
    for name in ("line", "multiple", "power")
    for windowed in (False, True)
    for update in list(UPDATES)[: 3 if windowed else 5]
]


def run_with_interrupt(action, step, interrupt):
    """Call interrupt() before that bytecode of the library. Return whether it was reached."""
    steps = itertools.count()

    def trace(frame, event, _):
        if not frame.f_globals.get("__name__", "").startswith("streamfit"):
            return None
        frame.f_trace_opcodes = True
        if event == "opcode" and next(steps) == step:
            interrupt()
        return trace

    previous = sys.gettrace()
    sys._getframe().f_trace_opcodes = True  # Python 3.12 looks at this when tracing starts
    sys.settrace(trace)
    try:
        action()
    except KeyboardInterrupt:
        pass
    finally:
        sys.settrace(previous)
    return next(steps) > step


def ctrl_c():
    raise KeyboardInterrupt


def steps(action_of):
    """Return every one of an action's first and last 60 bytecodes, and every 23rd between."""
    low, high = 0, 1 << 15
    while high - low > 1:
        middle = (low + high) // 2
        reached = run_with_interrupt(action_of(), middle, ctrl_c)
        low, high = (middle, high) if reached else (low, middle)
    assert 5 < high < 1 << 15
    return [step for step in range(high) if min(step, high - step) < 60 or step % 23 == 0]


@pytest.mark.parametrize(("name", "windowed", "update"), CASES)
def test_ctrl_c(name, windowed, update):
    points, code = samples(name, 4), compile(UPDATES[update], "update", "exec")
    names = {"points": points}

    def prepared():
        names["model"] = taught(streamfit.Window(new(name), 3) if windowed else new(name), points)
        return lambda: exec(code, names)

    def state():  # a Window saves its samples, not its sums, so make it use both
        model = names["model"]
        return model.to_bytes(), repr(taught(model, points[:2])), model.to_bytes()

    prepared()
    old = state()
    prepared()()
    updated = state()
    seen = set()
    for step in steps(prepared):
        run_with_interrupt(prepared(), step, ctrl_c)
        seen.add(state())
    assert seen == {old, updated}


def test_ctrl_c_leaves_regressino_no_stale_fit():
    held = []

    def prepared():
        held[:] = [taught(regressino.LinearRegression(), [(0, 0), (1, 1)])]
        held[0].calculate(0)
        return lambda: held[0].learn(2, 5)

    seen = set()
    for step in steps(prepared):
        run_with_interrupt(prepared(), step, ctrl_c)
        seen.add((held[0].samples(), held[0].calculate(1)))
    assert seen == {(2, 1), (3, 2)}


@pytest.mark.parametrize("windowed", [False, True])
def test_a_reader_interrupted_by_a_timer_gets_one_state(windowed):
    points, held, seen = samples("line", 6), [], set()

    def learner(count):
        model = streamfit.Window(new("line"), 3) if windowed else new("line")
        return taught(model, points[:count])

    def prepared():
        held[:] = [learner(5)]
        return lambda: seen.update((held[0].fit().slope, held[0].to_bytes()))

    for step in steps(prepared):
        run_with_interrupt(prepared(), step, lambda: held[0].learn(*points[5]))
    states = learner(5), learner(6)
    assert seen == {model.fit().slope for model in states} | {model.to_bytes() for model in states}


@pytest.mark.parametrize(("name", "windowed", "update"), CASES)
def test_a_heap_that_runs_out_part_way(name, windowed, update, ask):
    model = f"streamfit.Window({source(name)}, 3)" if windowed else source(name)
    failures, spoiled = ask(
        f"""
        import gc

        def prepared():
            model = {model}
            for point in points:
                model.learn(*point)
            return model

        def update(model):
            {UPDATES[update]}

        def state(model):
            saved = model.to_bytes()
            model.learn(*points[0])
            return saved, repr(model)

        def fails(model, free_bytes):
            gc.collect()
            gc.disable()  # garbage is not reused, so a later allocation fails each time
            try:
                size = 1 << 14
                while size and gc.mem_free() > free_bytes:
                    try:
                        while gc.mem_free() - 4 * size - 32 > free_bytes:
                            [None] * size
                    except MemoryError:
                        pass
                    size >>= 2
                update(model)
                return False
            except MemoryError:
                return True
            finally:
                gc.enable()

        update(prepared())
        old = state(prepared())
        failures = spoiled = 0
        while True:
            model = prepared()
            if not fails(model, 16 * failures + failures**2):
                break
            failures += 1
            spoiled += state(model) != old
        answer = failures, spoiled
        """,
        {"compiled": True, "heap": "150K"},
        points=samples(name, 4),
    )
    assert spoiled == 0
    assert failures or (name, update) == ("line", "learn")  # the kernel allocates nothing
