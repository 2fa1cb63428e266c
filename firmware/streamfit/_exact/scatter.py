"""How far the samples lie from a solution, and so how well it is known."""

from .fractions import entry, root_of_ratio
from .rounding import ratio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .dyadic import Pair
    from .solution import Solution


def residual_sd(solution: "Solution", divisor: int) -> "float | None":
    """`divisor` is a factor that all the sums have in common, after a change of units."""
    if not solution.freedom:
        return None
    exponents = solution.sums.exponents
    bottom = solution.rows[-1][0] * solution.freedom * divisor
    return root_of_ratio(solution.squares, bottom, exponents[0] + 2 * exponents[-1])


def r2(solution: "Solution") -> "float | None":
    sums, y = solution.sums, len(solution.numerators)
    total, weight = sums.values[-1], 1
    if len(solution.rows) == y:  # with a constant term, measure y from its mean
        weight = sums.values[0]
        total = total * weight - entry(sums, 0, y) ** 2
    total *= solution.rows[-1][0]
    return ratio(total - solution.squares * weight, total) if total else None


def stderrs(solution: "Solution", factor: float) -> "tuple[float | None, ...]":
    """Return the standard errors. The constant's is multiplied by `factor`, and 0 if left out."""
    count = len(solution.numerators)
    errors: list[float | None] = [0.0] * (count - len(solution.rows))
    for j in range(len(errors), count):
        point = [(int(i == j), 0) for i in range(count)]
        errors.append(stderr(solution, point) * (1 if j else factor) if solution.freedom else None)
    return tuple(errors)


def stderr(solution: "Solution", point: "list[Pair]") -> float:
    """Return the standard error of sum(point[j] * coefficient j): s * sqrt(p' S^-1 p)."""
    exponents = [0] + solution.sums.exponents[1:]
    lowest = min(pair[1] - unit for pair, unit in zip(point, exponents))
    border = [m << e - unit - lowest for (m, e), unit in zip(point, exponents)]
    del border[: -len(solution.rows)]
    # Eliminating S bordered by p leaves -p' adj(S) p in the corner.
    corner, previous = 0, 1
    for k, top in enumerate(solution.rows):
        pivot, factor = top[0], border[k]
        if factor or corner:
            corner = (pivot * corner + factor * factor) // previous
        for i in range(k + 1, len(border)):
            border[i] = (pivot * border[i] - factor * top[i - k]) // previous
        previous = pivot
    bottom = previous * previous * solution.freedom
    return root_of_ratio(solution.squares * corner, bottom, 2 * (exponents[-1] + lowest))
