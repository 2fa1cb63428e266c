"""What models and fits are made of, for the rest of streamfit.

A plain name on a public class would be public for ever. So their parts have private names, and
this file alone reads them.
"""

from .._exact.rounding import ratio
from .._exact.solution import height
from .._exact.sums import limit_bits, merged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._exact.solution import Solution
    from .._exact.sums import Sums
    from .._exact.tally import Tally
    from .basis import Basis


def is_model(value: object) -> bool:
    """Return whether this is least squares on one set of sums: not a table, or a Window."""
    return hasattr(value, "_new_basis") and not isinstance(value, type)


def basis_of(model_or_fit: "Any") -> "Basis":
    return model_or_fit._basis


def tally_of(model: "Any") -> "Tally":
    return model._tally


def sums_of(learner: "Any") -> "Sums":
    return learner._current()


def parts_of(fit: "Any") -> "tuple[Basis, Solution]":
    return basis_of(fit), fit._solution


def title_of(learner: "Any") -> str:
    if hasattr(learner, "_title"):
        return learner._title()
    arguments = []
    if is_model(learner):
        basis = basis_of(learner)
        arguments = list(map(repr, basis.shape)) + ["through_origin=True"] * basis.first
    return "%s(%s)" % (type(learner).__name__, ", ".join(arguments))


def points_needed(learner: "Any") -> int:
    return basis_of(learner).count + 1 - basis_of(learner).first if is_model(learner) else 2


def options_of(model: "Any") -> "list[Any]":
    return tally_of(model).weights.given + [basis_of(model).first]


def made(cls: "Any", shape: "Any", options: "Any") -> "Any":
    zero, one, most, first = options
    return cls(*shape, near_zero=zero, near_one=one, max_weight=most, through_origin=first)


def fresh(model: "Any") -> "Any":
    """Return an empty model like this one."""
    return made(type(model), basis_of(model).shape, options_of(model))


def absorb(model: "Any", more: "Sums") -> None:
    """Add sums of the model's own columns, or raise ValueError if that makes them too wide."""
    tally, even = model._tally, model._basis.even  # two calls would slow a small block by a tenth
    sums, columns = merged(tally.plain, more), len(more.exponents)
    if max(sums.values) >> limit_bits(columns, even) > 0:
        from .._exact.refusals import too_wide

        raise too_wide(columns, even)
    tally.plain = sums


def predictor_of(fit: "Any") -> "Callable[[float], float]":
    """Return a function like fit.predict that holds none of the sums."""
    if hasattr(fit, "_predictor"):
        return fit._predictor()
    basis, solution = parts_of(fit)
    numerators, denominator = solution.numerators, solution.denominator

    def predict(x: float) -> float:
        top, exponent = height(numerators, basis.columns(x))
        return basis.y_at(ratio(top, denominator, exponent))

    return predict
