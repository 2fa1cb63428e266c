"""Exact differences, for an x that has more digits than a float."""

from .dyadic import ratio, split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .dyadic import Pair


def minus(a: "Pair", b: "Pair") -> "Pair":
    unit = min(a[1], b[1])
    return (a[0] << a[1] - unit) - (b[0] << b[1] - unit), unit


def ratio_from(origin: float, top: int, bottom: int) -> float:
    """Return the float nearest to top / bottom - origin."""
    mantissa, exponent = split(origin, "origin")
    unit = min(exponent, 0)
    return ratio((top << -unit) - (mantissa * bottom << exponent - unit), bottom, unit)
