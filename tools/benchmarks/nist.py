"""Print the correct digits on NIST's StRD linear regression sets, beside numpy and statsmodels.

STREAMFIT_DATA=folder python tools/benchmarks/nist.py, with NIST's .dat files in folder/nist.
"""

import math
import os
import re
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import streamfit

SETS = ("Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley") + tuple(
    f"Wampler{number}" for number in range(1, 6)
)
_CERTIFIED_DIGITS = 15
_HEADER_LINES = 60

Estimates = tuple[Sequence[float], Sequence[float]]  # coefficients, standard errors


class Problem(NamedTuple):
    xs: list[Any]  # numbers, or tuples for several inputs
    ys: list[float]
    certified: Estimates
    through_origin: bool

    @property
    def several_inputs(self) -> bool:
        return isinstance(self.xs[0], tuple)

    @property
    def terms(self) -> int:
        """The degree, or the number of inputs."""
        return len(self.certified[0]) - 1 + self.through_origin


def read(folder: Path, name: str) -> Problem:
    lines = (folder / "nist" / f"{name}.dat").read_text().splitlines()
    header = "\n".join(lines[:_HEADER_LINES])
    names, values, errors = zip(
        *re.findall(r"^ +(B\d+) +(\S+) +(\S+) *$", header, re.M), strict=True
    )
    rows = [list(map(float, line.split())) for line in lines[_HEADER_LINES:] if line.strip()]
    return Problem(
        [tuple(row[1:]) if len(row) > 2 else row[1] for row in rows],
        [row[0] for row in rows],
        (list(map(float, values)), list(map(float, errors))),
        "B0" not in names,
    )


def digits(found: Sequence[float], certified: Sequence[float]) -> float:
    """Return the worst log relative error, or log absolute error where the true value is 0."""
    worst = max(abs(a - b) / (abs(b) or 1) for a, b in zip(found, certified, strict=True))
    return max(0, -math.log10(max(worst, 10.0**-_CERTIFIED_DIGITS)))


def by_streamfit(problem: Problem) -> Estimates:
    kind = (
        streamfit.MultipleRegression if problem.several_inputs else streamfit.PolynomialRegression
    )
    model = kind(problem.terms, through_origin=problem.through_origin)
    model.learn_many(problem.xs, problem.ys)
    fit: Any = model.fit()
    return fit.coefficients[problem.through_origin :], fit.stderrs[problem.through_origin :]


def _in_single_precision(problem: Problem) -> Sequence[float]:
    """Round the inputs and the coefficients to 24 bits, as a board does."""
    import numpy

    xs, ys = (numpy.array(values, numpy.float32).tolist() for values in problem[:2])
    rounded = problem._replace(xs=list(map(tuple, xs)) if problem.several_inputs else xs, ys=ys)
    return [float(numpy.float32(value)) for value in by_streamfit(rounded)[0]]


def _design(problem: Problem) -> Any:
    import numpy

    if problem.several_inputs:
        return numpy.array([(1, *x) for x in problem.xs])
    matrix = numpy.vander(problem.xs, problem.terms + 1, increasing=True)
    return matrix[:, int(problem.through_origin) :]


def _by_numpy(problem: Problem) -> Sequence[float]:
    import numpy

    if problem.several_inputs or problem.through_origin:
        return list(numpy.linalg.lstsq(_design(problem), problem.ys)[0])
    return list(numpy.polynomial.Polynomial.fit(problem.xs, problem.ys, problem.terms).convert())


def _by_statsmodels(problem: Problem, method: str) -> Estimates:
    import statsmodels.api  # type: ignore[import-untyped]

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the table shows the ill-conditioning that it warns of
        result = statsmodels.api.OLS(problem.ys, _design(problem)).fit(method=method)
    return result.params, result.bse


def _cell(found: Estimates, certified: Estimates) -> str:
    return " / ".join(f"{digits(a, b):.1f}" for a, b in zip(found, certified, strict=True))


def main() -> None:
    folder = Path(os.environ.get("STREAMFIT_DATA", ""))
    try:
        problems = {name: read(folder, name) for name in SETS}
    except OSError as error:
        sys.exit(f"no {error.filename}: set STREAMFIT_DATA to the folder that holds nist/")
    print("| Set | streamfit | numpy | statsmodels | statsmodels, QR | streamfit, single |")
    print("|---|---|---|---|---|---|")
    for name, problem in problems.items():
        cells = [
            name,
            _cell(by_streamfit(problem), problem.certified),
            f"{digits(_by_numpy(problem), problem.certified[0]):.1f}",
            *(_cell(_by_statsmodels(problem, way), problem.certified) for way in ("pinv", "qr")),
            f"{digits(_in_single_precision(problem), problem.certified[0]):.1f}",
        ]
        print("| " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
