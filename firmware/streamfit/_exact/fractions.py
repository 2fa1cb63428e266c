"""More arithmetic on exact numbers, which learning a line and reading its slope do not need."""

from math import sqrt

from .dyadic import PRECISION, bit_length, split
from .rounding import nearest, ratio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .dyadic import Pair
    from .sums import Sums


def entry(sums: "Sums", i: int, j: int) -> int:
    """Return S[i][j] as an integer, for i <= j."""
    return sums.values[i * len(sums.exponents) - i * (i + 1) // 2 + j]


def shifted(n: int, bits: int) -> int:
    return n << bits if bits >= 0 else n >> -bits


def minus(a: "Pair", b: "Pair") -> "Pair":
    unit = min(a[1], b[1])
    return (a[0] << a[1] - unit) - (b[0] << b[1] - unit), unit


def ratio_from(origin: float, top: int, bottom: int) -> float:
    """Return the float nearest to top / bottom - origin."""
    mantissa, exponent = split(origin, "origin")
    unit = min(exponent, 0)
    return ratio((top << -unit) - (mantissa * bottom << exponent - unit), bottom, unit)


def root_of_ratio(top: int, bottom: int, exponent: int = 0) -> float:
    """Return the float nearest to sqrt(top / bottom * 2**exponent)."""
    if not top:
        return 0.0
    shift = 2 * PRECISION + 4 + bit_length(bottom) - bit_length(top)
    shift += (shift - exponent) & 1
    square, rest = divmod(top << max(shift, 0), bottom << max(-shift, 0))
    root = int(sqrt(square))
    root = (root + square // root) >> 1  # Newton's step never lands below the root
    while root * root > square:
        root -= 1
    return nearest(root, rest or square - root * root, (exponent - shift) >> 1)
