"""The board's half of speed.py. Every time includes the loop that feeds the samples."""

import gc
from array import array
from time import ticks_diff, ticks_us

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Samples = list[tuple[float, float]]

COUNT = 80  # two of the kernel's carries, and too few allocations to start a collection


def ints() -> "Samples":
    """Milliseconds against 12-bit counts."""
    return [(5000 + 100 * i, 1000 + 30 * i + i * i % 17) for i in range(COUNT)]


def floats() -> "Samples":
    """Seconds against falling volts."""
    return [(x / 1000, 4.2 - y * 0.00081) for x, y in ints()]


def readings(count: int) -> "array[int]":
    values = array("H", [i * 41 % 4096 for i in range(100)])
    while len(values) < count:
        values.extend(values[: count - len(values)])
    return values


def cost(action: "Callable[[], object]", count: int = 1) -> "tuple[float, float]":
    """Return microseconds and bytes allocated, for each of the `count` things that it does."""
    gc.collect()
    before = gc.mem_alloc()
    start = ticks_us()
    action()
    took = ticks_diff(ticks_us(), start)
    return took / count, (gc.mem_alloc() - before) / count


def warm_cost(action: "Callable[[], object]", count: int = 1) -> "tuple[float, float]":
    action()  # to load whatever it imports
    return cost(action, count)


def learning(model: "Any", samples: "Samples", w: "float | None" = None, rounds: int = 1) -> "Any":
    def unweighted() -> None:
        for _ in range(rounds):
            for x, y in samples:
                model.learn(x, y)

    def weighted() -> None:
        for x, y in samples:
            model.learn(x, y, w)

    def blended() -> None:
        for x, y in samples:
            model.blend(x, y, w)

    action = unweighted if w is None else blended if hasattr(model, "blend") else weighted
    return cost(action, rounds * len(samples))


def empty_loop(samples: "Samples") -> "tuple[float, float]":
    def loop() -> None:
        for _x, _y in samples:
            pass

    return cost(loop, len(samples))


def learning_and_reading(model: "Any", samples: "Samples") -> "tuple[float, float]":
    learning(model, samples[:2])
    rest, exact = samples[2:22], hasattr(model, "fit")

    def action() -> None:
        for x, y in rest:
            model.learn(x, y)
            _ = (model.fit() if exact else model).slope

    return cost(action, len(rest))


def taught(model: "Any", samples: "Samples", w: float = 1) -> "Any":
    for x, y in samples:
        model.learn(x, y, w)
    return model


def slope(model: "Any", samples: "Samples", x_offset: int) -> int:
    """Return the slope's bits: decimals would lose some."""
    for x, y in samples:
        model.learn(x + x_offset, y)
    value = (model.fit() if hasattr(model, "fit") else model).slope
    return int.from_bytes(bytes(array("f", [value])), "little")
