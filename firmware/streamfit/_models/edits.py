"""Changes that only exact sums allow: taking a sample out, and adding another model's."""

from .._exact.dyadic import shown
from .._exact.fractions import minus
from .._exact.sums import Sums
from .parts import absorb, basis_of, is_model, sums_of, title_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._exact.tally import Tally
    from .basis import Basis


def forget(tally: "Tally", sample: "tuple[Any, float, float]") -> None:
    total, before = tally.sums(), tally.plain
    sums = tally.added(before, sample, -1)
    n, skipped, clamped = (total[i] + sums[i] - before[i] for i in range(3))
    if n < 0:
        x, y = map(shown, sample[:2])
        raise ValueError("cannot forget x=%s, y=%s: no sample is left" % (x, y))
    tally.plain = Sums(
        sums.n, sums.skipped - min(skipped, 0), sums.clamped - min(clamped, 0), *sums[3:]
    )


def merge(model: "Any", other: "Any") -> None:
    if not (is_model(other) and _same_columns(basis_of(model), basis_of(other))):
        is_learner = hasattr(other, "_current") and not isinstance(other, type)
        name = title_of(other) if is_learner else shown(other)
        raise ValueError("cannot merge %s into %s" % (name, title_of(model)))
    absorb(model, sums_of(other))


def _same_columns(a: "Basis", b: "Basis") -> bool:
    forms = [(type(c), c.first, c.count, c.log_x, c.y_form) for c in (a, b)]
    return forms[0] == forms[1] and not any(minus(p, q)[0] for p, q in zip(a.breaks, b.breaks))
