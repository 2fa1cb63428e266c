"""CPU time and peak memory of `streamfit fit` on long logs, beside pandas with statsmodels.

Run with `python tools/benchmarks/large_log.py`, on Linux or macOS. With `--other CHECKOUT`, the
command of another checkout is measured in the same run.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

SLOPE = -1e-6
START = datetime(2024, 1, 20)

# pandas is told the delimiter, the decimal mark and the date's format. It fits a line and gives
# standard errors, but looks for no outliers or changes.
PANDAS = """
import json, sys
import pandas, statsmodels.api as sm
options, time_format = json.loads(sys.argv[2])
table = pandas.read_csv(sys.argv[1], header=None, **options)
x = pandas.to_datetime(table[0], format=time_format) if time_format else table[0]
x = (x - x[0]).dt.total_seconds() if time_format else x - x[0]
fit = sm.OLS(table[1], sm.add_constant(x)).fit()
print(json.dumps({"n": fit.nobs, "coefficients": list(fit.params), "stderrs": list(fit.bse)}))
"""


class Style(NamedTuple):
    line: Callable[[int, float], str]
    pandas_options: dict[str, Any]
    time_format: str | None


STYLES = {
    "seconds,volts": Style(lambda t, v: f"{1_700_000_000 + t},{v:.5f}\n", {}, None),
    "ISO timestamps": Style(
        lambda t, v: f"{START + timedelta(seconds=t)},{v:.5f}\n", {}, "ISO8601"
    ),
    # The slowest kind: both the order of the date and the decimal mark need passes of their own.
    "d.m.Y;4,123": Style(
        lambda t, v: (
            f"{START + timedelta(seconds=t):%d.%m.%Y %H:%M:%S};" + f"{v:.3f}\n".replace(".", ",")
        ),
        {"sep": ";", "decimal": ","},
        "%d.%m.%Y %H:%M:%S",
    ),
}


def measure(arguments: list[str], rows: int, checkout: Path | None = None) -> str:
    """Run Python, check its answer, and return its CPU seconds and peak megabytes."""
    environment = dict(os.environ)
    if checkout:
        environment["PYTHONPATH"] = f"{checkout / 'tools'}{os.pathsep}{checkout / 'firmware'}"
    with subprocess.Popen(
        [sys.executable, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
    ) as child:
        assert child.stdout
        result = json.load(child.stdout)
        usage = os.wait4(child.pid, 0)[2]
    if result["n"] != rows or abs(result["coefficients"][1] / SLOPE - 1) > 0.01:
        sys.exit(f"wrong answer: {result}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {megabytes:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--other", type=Path, metavar="CHECKOUT")
    options = parser.parse_args()
    titles = ["log", "rows", "streamfit", "pandas, statsmodels", *["other"] * bool(options.other)]
    print("".join(f"{title:>21}" for title in titles))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log.csv"
        fit = ["-m", "streamfit_cli", "fit", str(path), "--json"]
        for name, style in STYLES.items():
            pandas = [
                "-c",
                PANDAS,
                str(path),
                json.dumps([style.pandas_options, style.time_format]),
            ]
            for rows in options.rows:
                noise = random.Random(0)
                with open(path, "w", encoding="utf-8") as file:
                    file.writelines(
                        style.line(t, 4.2 + SLOPE * t + noise.gauss(0, 0.01)) for t in range(rows)
                    )
                cells = [name, f"{rows:,}", measure(fit, rows), measure(pandas, rows)]
                if options.other:
                    cells.append(measure(fit, rows, options.other))
                print("".join(f"{cell:>21}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
