"""The readings of one sample, where `_adc_viper` cannot take them."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def steps_from(first: int, read: "Any", count: int, found: "Any") -> int:
    """Take more readings, and return the sum of their steps from the first.

    `found` gets the sum of their squares, as found[0] * 4096 + found[1], then whether one railed.
    """
    total = squares = found[2] = 0
    while count:
        step = read()
        if step == 65535 or not step:
            found[2] = 1
        step -= first
        total += step
        squares += step * step
        count -= 1
    found[1] = squares
    return total
