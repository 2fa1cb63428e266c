"""How often a monitor's 95% interval covers the true slope, beside the textbook interval."""

import random

from streamfit._exact.student import quantile
from streamfit.device import Monitor

RUNS, SLOPE = 1000, 0.01
CASES = ((0, 60), (0, 1000), (0.9, 60), (0.9, 120), (0.9, 300), (0.9, 1000), (0.98, 1000))


def run(noise: random.Random, correlation: float, samples: int) -> Monitor:
    error = noise.gauss(0, (1 - correlation**2) ** -0.5)
    readings = []
    for second in range(samples):
        error = correlation * error + noise.gauss(0, 1)
        readings.append(SLOPE * second + error)
    monitor = Monitor(iter(readings).__next__, name="benchmark")
    for _ in readings:
        monitor.step(dt_ms=1000)
    return monitor


def main() -> None:
    print("| Lag-1 correlation | Samples | Covered | Textbook covers | Called curved |")
    print("|---|---|---|---|---|")
    for correlation, samples in CASES:
        noise = random.Random(1)
        covered = textbook = curved = 0
        for _ in range(RUNS):
            monitor = run(noise, correlation, samples)
            interval, fit = monitor.slope_interval, monitor.fit()
            covered += interval is not None and interval[0] <= SLOPE <= interval[1]
            textbook += abs(fit.slope - SLOPE) <= quantile(0.95, samples - 2) * (
                fit.stderrs[1] or 0
            )
            curved += "curved" in monitor.warnings
        shares = " | ".join(f"{count / RUNS:.1%}" for count in (covered, textbook, curved))
        print(f"| {correlation} | {samples:,} | {shares} |")


if __name__ == "__main__":
    main()
