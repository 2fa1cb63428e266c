"""Seeded samples that are the same numbers on the host and on a board, and a report of sums."""

from array import array
from math import ldexp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

LIMITS = {"near_zero": 1 / 64, "near_one": 63 / 64, "max_weight": 2.5}
OPTIONS = ({}, LIMITS, {"max_weight": None}, {"max_weight": 3})

_state = 1


def _bits(count: int) -> int:
    global _state
    _state = (_state * 1103515245 + 12345) & 0x3FFFFFFFFF
    return _state >> 38 - count


def _one_of(*choices: "Any") -> "Any":
    return choices[_bits(16) % len(choices)]


def _float(lowest: int, highest: int) -> float:
    """Return a float of either sign, from 2**lowest to just under 2**highest in size."""
    mantissa = _one_of(1 << 23, (1 << 24) - 1, _bits(23) | 1 << 23, _bits(23) | 1 << 23)
    return ldexp(_one_of(mantissa, -mantissa), lowest + _bits(16) % (highest - lowest) - 23)


def _small_int() -> int:
    return _one_of(0, 1, -1, (1 << 30) - 1, 1 - (1 << 30), _bits(30), -_bits(30), -_bits(13))


def _number() -> float:
    return _one_of(_small_int(), _float(-49, 59), _float(-49, 59), _one_of(0.0, -0.0))


def _weight() -> float:
    edges = (0, -1, 1, 2, 3, 4, 0.0, -0.0, 1.0, 2.5, 3.0, 1 / 64, 63 / 64, 1 / 128, 127 / 128)
    return _one_of(_one_of(*edges), _one_of(*edges), abs(_float(-8, 3)), _number())


def _any_number() -> float:
    return _one_of(_number(), _float(-60, -45), _float(55, 70), 1 << 30, -_bits(30) << 9, True)


# The kernel takes every sample of these.
IN_RANGE: "dict[str, Callable[[], tuple[float, float, float]]]" = {
    "16-bit readings": lambda: (_one_of(65535, _bits(16)), _one_of(65535, _bits(16)), 1),
    "small ints": lambda: (_small_int(), _small_int(), 1),
    "floats": lambda: (_float(-49, 59), _float(-49, 59), 1),
    "falling floats": lambda: (-abs(_float(0, 4)), abs(_float(-3, 0)), 1),
    "weighted": lambda: (_number(), _number(), _weight()),
}
CASES = dict(IN_RANGE)
CASES["either path"] = lambda: (_any_number(), _any_number(), _one_of(_weight(), _any_number()))


def samples(case: str, count: int) -> "Iterator[tuple[float, float, float]]":
    global _state
    _state = len(case)
    return (CASES[case]() for _ in range(count))


def readings(count: int, seed: int, bits: int = 16) -> "array[int]":
    """A prime number of random readings and full-scale ones, repeated."""
    global _state
    _state = seed
    period = array("H", [_one_of((1 << bits) - 1, _bits(bits)) for _ in range(min(count, 61))])
    values = array("H")
    while len(values) < count:
        values.extend(period[: count - len(values)])
    return values


def report(model: "Any") -> None:
    sums = model._current()
    print("(%d, %d, %d, %r, [%s])," % (sums[:4] + (", ".join(map(hex, sums.values)),)))


def compare(case: str, count: int, options: "dict[str, Any]") -> None:
    """Report the sums of the fast path, and then those of the plain path."""
    from streamfit import LinearRegression
    from streamfit._models.model import Model

    fast, plain = LinearRegression(**options), Model(**options)
    assert fast.fast_path and not plain.fast_path
    for sample in samples(case, count):
        fast.learn(*sample)
        plain.learn(*sample)
    assert (case in IN_RANGE) == (not any(fast._tally.plain.values)), "the wrong path was taken"
    report(fast)
    report(plain)
