"""Why weights or sums are refused. A board loads these words only if it needs them."""

from .dyadic import shown
from .sums import limit_bits


def bad_limits(near_zero: float, near_one: float, max_weight: "float | None") -> ValueError:
    if 0 <= near_zero < near_one <= 1:
        return ValueError("max_weight must be 1 or more, or None, not " + shown(max_weight))
    return ValueError(
        "need 0 <= near_zero < near_one <= 1, not near_zero=%s and near_one=%s"
        % (shown(near_zero), shown(near_one))
    )


def too_wide(columns: int, even: bool, sample: "tuple[object, ...]" = ()) -> ValueError:
    what = "x=%s, y=%s, w=%s" % tuple(map(shown, sample)) if sample else "these samples"
    return ValueError(
        "%s would take the sums past %d bits: round or rescale the values"
        % (what, limit_bits(columns, even))
    )
