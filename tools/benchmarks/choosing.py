"""How often `--model auto` finds the true family, and a mistyped point is named.

python -m benchmarks.choosing [runs for each family] [first seed]
"""

import sys
from collections.abc import Sequence

from benchmarks import scenarios
from streamfit_cli.fit import choosing
from streamfit_cli.fit.mistyped import mistyped

TRUE_FAMILIES = [name for name in scenarios.CURVES if name != "none"]


def points_of(case: scenarios.Case) -> list[choosing.Point]:
    return [(x, y, 1) for x, y in zip(case.x, case.y, strict=True)]


def true_family_share(n: int, seeds: Sequence[int]) -> float:
    found = [
        choosing.rank(points_of(scenarios.calibration(name, n, seed)))[0].name == name
        for name in TRUE_FAMILIES
        for seed in seeds
    ]
    return sum(found) / len(found)


def error_from_truth(name: str, case: scenarios.Case) -> float:
    """Return the RMS distance from the true curve, across the points' range."""
    fit = choosing.learned(name, points_of(case)).fit()
    low, high = min(case.x), max(case.x)
    xs = [low + (high - low) * step / 40 for step in range(41)]
    return (sum((fit.predict(x) - case.truth["curve"](x)) ** 2 for x in xs) / len(xs)) ** 0.5


def within_twice_share(n: int, seeds: Sequence[int], sd: float) -> float:
    """Compare the choice with the true family, or with poly3 for the curve that is in none."""
    close = []
    for name in scenarios.CURVES:
        for seed in seeds:
            case = scenarios.calibration(name, n, seed, sd)
            chosen = error_from_truth(choosing.rank(points_of(case))[0].name, case)
            try:
                close.append(chosen <= 2 * error_from_truth(name.replace("none", "poly3"), case))
            except ValueError:  # noise took a y below 0, so the true family has no fit
                continue
    return sum(close) / len(close)


def typo_shares(n: int, seeds: Sequence[int]) -> tuple[float, float, float]:
    """Return the shares of typos named, of wrong points named, and of clean tables accused."""
    named = wrong = accused = 0
    for name in scenarios.CURVES:
        for seed in seeds:
            case = scenarios.calibration(name, n, seed, typo=True)
            if suspect := mistyped(points_of(case)):
                named += suspect.index == case.truth["typo"]
                wrong += suspect.index != case.truth["typo"]
            accused += mistyped(points_of(scenarios.calibration(name, n, seed))) is not None
    runs = len(scenarios.CURVES) * len(seeds)
    return named / runs, wrong / runs, accused / runs


def main(runs: int = 80, first_seed: int = 5000) -> None:
    seeds = range(first_seed, first_seed + runs)
    print(
        "| Points | True family | Within twice its error, noise 0.3% | The same, 2% "
        "| Typo named | Wrong point named | Clean table accused |"
    )
    print("|---" * 7 + "|")
    for n in (5, 6, 8, 15, 30):
        close = [within_twice_share(n, seeds, sd) for sd in (0.003, 0.02)]
        shares = true_family_share(n, seeds), *close, *typo_shares(n, seeds)
        print(f"| {n} | " + " | ".join(f"{share:.1%}" for share in shares) + " |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
