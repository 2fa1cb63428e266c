"""The heap that a running monitor holds on the emulated Pico, and the time of one sample."""

import random

import streamfit
from streamfit._codec import encode
from streamfit._names import model_named
from streamfit_cli import bundle
from streamfit_cli.emulator import runtimes
from streamfit_cli.emulator.pico import Pico

STEP = """
import time
monitor.stop()
started = time.ticks_us()
for _ in range(10):
    monitor.step()
print(time.ticks_diff(time.ticks_us(), started))
"""


def points(count: int) -> list[list[object]]:
    return [["point", 1000.5 + 1500 * i, 1.25 + i * i] for i in range(count)]


def curve(name: str) -> list[list[object]]:
    model = model_named(name)
    model.learn_many(range(1, 4096, 128), [x**0.5 for x in range(1, 4096, 128)])
    return [["curve", streamfit.Curve(model, low=0, high=4095, raw_units="counts12").to_bytes()]]


def measure(steps: list[list[object]], model: str = "line") -> tuple[int, int]:
    files = bundle.startup(pin=26, average=8, noise=60, model=model)
    if steps:
        files["streamfit.calibration"] = encode(["calibration", "GP26 with divider 1", steps])
    noise = random.Random(1)
    pico = Pico(runtimes.pico_firmware(), bundle.compiled("armv6m") | files)
    pico.signal = lambda seconds: 0.1 + noise.gauss(0, 0.003)
    pico.wait(3)
    if warnings := pico.run("print(*monitor.warnings, end='')"):
        raise RuntimeError(warnings)
    return pico.heap_used(), int(pico.run(STEP)) // 10


def main() -> None:
    bare = Pico(runtimes.pico_firmware()).heap_used()
    print("| Calibration | Heap | A sample |\n|---|---|---|")
    for name, (heap, step_us) in {
        "None": measure([]),
        "A line, 3 points": measure(points(3)),
        "A line, 32 points": measure(points(32)),
        "`power`, 3 points": measure(points(3), "power"),
        "A loaded cubic": measure(curve("poly3")),
        "A loaded `poly10`": measure(curve("poly10")),
    }.items():
        print(f"| {name} | {(heap - bare) / 1024:.1f} KB | {step_us / 1000:.1f} ms |")


if __name__ == "__main__":
    main()
