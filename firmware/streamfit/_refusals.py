"""Why a model refuses. This is apart from the models so that a board loads it on first use."""

from ._exact import FitError
from ._exact.dyadic import shown
from ._exact.sums import limit_bits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._model import Model


def bad_option(model: "Model", through_origin: object) -> ValueError:
    if not 0 <= model._near_zero < model._near_one <= 1:
        return ValueError(
            "need 0 <= near_zero < near_one <= 1, not near_zero=%s and near_one=%s"
            % (shown(model._near_zero), shown(model._near_one))
        )
    if model._max_weight is not None and model._max_weight < 1:
        return ValueError("max_weight must be 1 or more, or None, not " + shown(model._max_weight))
    name = type(model).__name__
    return ValueError("%s cannot take through_origin=%s" % (name, shown(through_origin)))


def too_wide(model: "Model", sample: "tuple[object, ...]" = ()) -> ValueError:
    what = "x=%s, y=%s, w=%s" % tuple(map(shown, sample)) if sample else "these samples"
    limit = limit_bits(model._column_count() + 2, model._EVEN_COLUMNS)
    return ValueError(
        "%s would take the sums past %d bits: round or rescale the values" % (what, limit)
    )


def too_few(n: int, needed: int) -> FitError:
    have = {0: "no samples", 1: "only one sample"}.get(n, "only %d samples" % n)
    return FitError("%s: this fit needs at least %d" % (have, needed))


def why_redundant(model: "Model", column: int) -> str:
    if column > 1:
        needed = "%d besides 0" if model._first else "%d"
        count = model._column_count() + 1 - model._first
        return "too few distinct x: this fit needs at least " + needed % count
    return "x has no spread: it is constant" + (", at 0" if model._first else "")
