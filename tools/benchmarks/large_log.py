"""Time and peak memory of `streamfit fit` on logs of 100,000 and 1,000,000 rows.

Run with `python tools/benchmarks/large_log.py`, on Linux or macOS.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

SIZES = (100_000, 1_000_000)
SLOPE = -1e-6
START = datetime(2024, 1, 20)

STYLES: dict[str, Callable[[int, float], str]] = {
    "seconds,volts": lambda t, v: f"{1_700_000_000 + t},{v:.5f}\n",
    "ISO timestamps": lambda t, v: f"{START + timedelta(seconds=t)},{v:.5f}\n",
    # The slowest kind: both the order of the date and the decimal mark need a pass of their own.
    "d.m.Y;4,123": lambda t, v: (
        f"{START + timedelta(seconds=t):%d.%m.%Y %H:%M:%S};" + f"{v:.3f}\n".replace(".", ",")
    ),
}


def measure(path: Path, rows: int) -> tuple[float, float]:
    """Return the command's CPU seconds and peak megabytes, having checked its answer."""
    command = [sys.executable, "-m", "streamfit_cli", "fit", str(path), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout
        result = json.load(child.stdout)
        usage = os.wait4(child.pid, 0)[2]
    if result["n"] != rows or abs(result["coefficients"][1] / SLOPE - 1) > 0.01:
        sys.exit(f"wrong answer: {result}")
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * bytes_per_unit / 1e6


def main() -> None:
    print(f"{'log':<16}{'rows':>10}{'CPU s':>8}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log.csv"
        for style, line in STYLES.items():
            for rows in SIZES:
                noise = random.Random(0)
                with open(path, "w", encoding="utf-8") as file:
                    file.writelines(
                        line(t, 4.2 + SLOPE * t + noise.gauss(0, 0.01)) for t in range(rows)
                    )
                seconds, megabytes = measure(path, rows)
                print(f"{style:<16}{rows:>10,}{seconds:>8.1f}{megabytes:>9.0f}", flush=True)


if __name__ == "__main__":
    main()
