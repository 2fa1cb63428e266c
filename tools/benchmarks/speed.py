"""Time, heap and accuracy on the emulated Pico, beside two inexact baselines."""

import ast
import struct
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from streamfit_cli import bundle
from streamfit_cli.emulator import runtimes
from streamfit_cli.emulator.pico import Pico

CYCLES_PER_US = 125
BLOCK = 20_000
HOUR_MS = 3_600_000

LINE = "LinearRegression(near_zero=0.01, near_one=0.99)"
PRELUDE = """
from baselines import RunningMeans, Welford
from streamfit import LinearRegression, PolynomialRegression
from streamfit._models.model import Model
from timing import *
assert LinearRegression.fast_path
"""

# Each step runs after those above it, on a board that has just started.
HEAP_STEPS = {
    "import, `learn` and `fit().slope`": "from streamfit import LinearRegression; "
    "line = LinearRegression(); line.learn(1, 2); line.learn(2.5, 3.5); line.learn(4, 4, 0.5); "
    "line.fit().slope",
    "and `stderrs`, `r2` and `predict`": "line.fit().stderrs, line.fit().r2, line.fit().predict(3)",
    "and `learn_many` of lists": "line.learn_many([1, 2], [3, 4])",
    "and `learn_many` of arrays": "from array import array; "
    "line.learn_many(range(2), array('H', [3, 4]))",
}

Rows = Iterator[Sequence[str]]


def power_up() -> Pico:
    files = dict(bundle.compiled("armv6m"))
    for source in Path(__file__).with_name("on_board").glob("*.py"):
        files[source.stem + ".mpy"] = bundle.mpy(source.name, source.read_bytes())
    return Pico(runtimes.pico_firmware(), files)


def ask(pico: Pico, expression: str) -> Any:
    return ast.literal_eval(pico.run(f"print({expression})"))


def time_and_heap(cost: tuple[float, float]) -> str:
    return f"{cost[0]:,.1f} us, {cost[1]:,.0f} B"


def learning(pico: Pico) -> Rows:
    yield "A sample", "streamfit", "Running means", "Ratio", "Welford", "Plain path"
    for name, call, has_welford in (
        ("ints", "learning({}, ints())", True),
        ("floats", "learning({}, floats())", True),
        ("ints, w = 0.37", "learning({}, ints(), 0.37)", False),
        ("floats, w = 0.37", "learning({}, floats(), 0.37)", False),
        ("ints, then the slope", "learning_and_reading({}, ints())", True),
        ("floats, then the slope", "learning_and_reading({}, floats())", True),
    ):
        exact, means = (ask(pico, call.format(model)) for model in (LINE, "RunningMeans()"))
        welford = time_and_heap(ask(pico, call.format("Welford()"))) if has_welford else ""
        plain = ask(pico, call.format("Model()").replace("s()", "s()[:22]"))
        ratio = f"{means[0] / exact[0]:#.2g}x"
        yield name, time_and_heap(exact), time_and_heap(means), ratio, welford, time_and_heap(plain)
    yield "the loop alone", time_and_heap(ask(pico, "empty_loop(ints())")), "", "", "", ""


def shortcuts(pico: Pico) -> Rows:
    yield "Weight", "Samples", "Cost", "Time saved against w = 0.37"
    for kind in ("ints", "floats"):
        weighted = ask(pico, f"learning({LINE}, {kind}(), 0.37)")
        for name, w in (("near 1", 0.995), ("near 0", 0.005)):
            cost = ask(pico, f"learning({LINE}, {kind}(), {w})")
            yield name, kind, time_and_heap(cost), f"{1 - cost[0] / weighted[0]:.0%}"


def accuracy(pico: Pico) -> Rows:
    yield "The slope's relative error, x from", "streamfit", "Running means", "Welford"
    xs, ys = zip(*ask(pico, "ints()"), strict=True)
    dxs = [x - Fraction(sum(xs), len(xs)) for x in xs]
    exact = sum(dx * y for dx, y in zip(dxs, ys, strict=True)) / sum(dx * dx for dx in dxs)
    for name, offset in (("5 s", 0), ("an hour", HOUR_MS), ("a week", 168 * HOUR_MS)):
        errors = []
        for model in (LINE, "RunningMeans()", "Welford()"):
            bits = ask(pico, f"slope({model}, ints(), {offset})")
            slope = Fraction(struct.unpack("<f", struct.pack("<I", bits))[0])
            errors.append(f"{float(abs(slope / exact - 1)):.0e}")
        yield name, *errors


def fitting(pico: Pico) -> Rows:
    yield "A fit", "Ints", "Floats", "Floats, w = 0.37"
    for name, model, count, answer in (
        ("a line's `fit().slope`", LINE, 80, "slope"),
        ("a line's `fit().stderrs`", LINE, 80, "stderrs"),
        ("a cubic's `fit().coefficients`", "PolynomialRegression(3)", 20, "coefficients"),
    ):
        cells = []
        for kind, w in (("ints", 1), ("floats", 1), ("floats", 0.37)):
            pico.run(f"model = taught({model}, {kind}()[::{80 // count}], {w})")
            us, allocated = ask(pico, f"warm_cost(lambda: model.fit().{answer})")
            cells.append(f"{us / 1000:.1f} ms, {allocated:,.0f} B")
        yield name, *cells


def blocks(pico: Pico) -> Rows:
    sizes = BLOCK // 100, BLOCK // 10, BLOCK
    yield "`learn_many`, cycles a sample", *(f"{size:,} samples" for size in sizes)
    for name, xs, ys in (
        ("two `array('H')`", "readings({})", "readings({})"),
        ("a `range` and an `array('H')`", "range({})", "readings({})"),
        ("two lists of ints", "list(readings({}))", "list(readings({}))"),
    ):
        cells = []
        for size in sizes:
            if "list" in name and size > sizes[0]:  # the emulator would take minutes
                cells.append("")
                continue
            pico.run(f"line = LinearRegression(); xs = {xs.format(size)}; ys = {ys.format(size)}")
            us, _ = ask(pico, f"warm_cost(lambda: line.learn_many(xs, ys), {size})")
            pico.run("del xs, ys")
            cells.append(f"{us * CYCLES_PER_US:,.0f}")
        yield name, *cells


def growth(pico: Pico) -> Rows:
    rounds = 1, 10, 100
    yield "A sample, in a run of", *(f"{80 * count:,}" for count in rounds)
    costs = (ask(pico, f"learning({LINE}, floats(), rounds={count})") for count in rounds)
    yield "floats", *map(time_and_heap, costs)


def heap(pico: Pico) -> Rows:
    yield "Heap kept, from .mpy", "Bytes"
    pico.run("import gc; gc.collect(); before = gc.mem_alloc()")
    for name, code in HEAP_STEPS.items():
        pico.run(code)
        yield name, f"{int(pico.run('gc.collect(); print(gc.mem_alloc() - before)')):,}"


def show(rows: Iterable[Sequence[str]]) -> None:
    for index, row in enumerate(rows):
        print("| " + " | ".join(row) + " |", flush=True)
        if not index:
            print("|---" * len(row) + "|")
    print()


def main() -> None:
    pico = power_up()
    print(ask(pico, "repr(__import__('sys').version)"), "on an emulated Pico\n")
    show(heap(pico))
    for table in (learning, shortcuts, accuracy, fitting, blocks, growth):
        pico.power_cycle()  # so that no table inherits a heap in pieces
        pico.run(PRELUDE)
        show(table(pico))


if __name__ == "__main__":
    main()
