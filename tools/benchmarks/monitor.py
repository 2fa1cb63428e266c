"""The heap that a running monitor holds on the emulated Pico, and the time of one sample."""

import json
import random

import streamfit
from streamfit._names import model_named
from streamfit_cli import bundle
from streamfit_cli.emulator import runtimes
from streamfit_cli.emulator.pico import Pico

HEAP = "import gc; gc.collect(); print(gc.mem_alloc())"
STEP = """
import time
monitor.stop()
started = time.ticks_us()
for _ in range(10):
    monitor.step()
print(time.ticks_diff(time.ticks_us(), started))
"""


def curve(name: str) -> bytes:
    model = model_named(name)
    model.learn_many(range(1, 4096, 128), [x**0.5 for x in range(1, 4096, 128)])
    return streamfit.Curve(model, low=0, high=4095, raw_units="counts12").to_bytes()


def measure(model: str, points: int = 0, load: bytes = b"") -> tuple[int, int]:
    settings = {"pin": 26, "average": 8, "noise": 60, "model": model}
    files = {
        "main.py": bundle.MAIN_PY.read_bytes(),
        "streamfit.json": json.dumps(settings).encode(),
    }
    noise = random.Random(1)
    pico = Pico(runtimes.pico_firmware(), bundle.compiled("armv6m") | files)
    for point in range(1, points + 1):
        pico.signal = lambda seconds, volts=point / 2: volts  # type: ignore[misc]
        pico.run(f"monitor.calibrate({point**1.1}, timeout_s=0.1)")
    if load:
        pico.run(f"import streamfit; monitor.calibration.load(streamfit.from_bytes({load!r}))")
    pico.signal = lambda seconds: 1 + noise.gauss(0, 0.003)
    pico.power_cycle()
    pico.wait(3)
    pico.run("repr(monitor)")
    return int(pico.run(HEAP)), int(pico.run(STEP)) // 10


def main() -> None:
    bare = int(Pico(runtimes.pico_firmware()).run(HEAP))
    print("| Calibration | Heap | A sample |\n|---|---|---|")
    for name, (heap, step_us) in {
        "None": measure("line"),
        "A line, 3 points": measure("line", 3),
        "`power`, 3 points": measure("power", 3),
        "A loaded line": measure("line", load=curve("line")),
        "A loaded cubic": measure("line", load=curve("poly3")),
    }.items():
        print(f"| {name} | {(heap - bare) / 1024:.1f} KB | {step_us / 1000:.1f} ms |")


if __name__ == "__main__":
    main()
