"""Whether the last cell of a file that ends without a newline is all there.

Loggers lose power in mid-line, but editors and spreadsheets also save whole lines that way. So
the cell has to look like the beginning of what the rows above lead one to expect.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from .numbers import rough_value
from .times import time_kind

RECENT = 20  # cells above that are worth looking at
_FEWEST_FOR_A_HABIT = 6  # rows with the same number of decimals
_ENDING = re.compile(r"\d(?:[.,](?P<decimals>\d*))?$")


def is_cut_short(cell: str, above: Sequence[str]) -> bool:
    """`above` is the cells of the same column in the last few rows, in the file's order."""
    above = [other for other in above if other]
    if len(above) < 3 or not cell:
        return False
    if time_kind(above[-1], None):
        return len(cell) < min(map(len, above))
    value, ending = rough_value(cell), _ENDING.search(cell)
    if value is None:
        return cell not in above and sum(other.startswith(cell) for other in above) > 1
    numbers = [other for other in above if rough_value(other) is not None]
    if not ending or len(numbers) < 3:
        return False
    return _lacks_decimals(ending, numbers) or _lacks_digits(cell, value, ending, numbers)


def _lacks_decimals(ending: re.Match[str], numbers: list[str]) -> bool:
    """4.0 under 4.12, 4.10 and 4.09, where the logger prints a fixed number of decimals."""
    decimals = [match["decimals"] or "" for match in map(_ENDING.search, numbers) if match]
    if len(set(map(len, decimals))) != 1 or len(ending["decimals"] or "") >= len(decimals[0]):
        return False
    # Someone who types 1.5, 2.5, 3.5 and 4 would not have typed a 0 at the end of a number.
    is_padded = len(decimals) >= _FEWEST_FOR_A_HABIT and any(d.endswith("0") for d in decimals)
    return is_padded or ending["decimals"] == ""


def _lacks_digits(cell: str, value: float, ending: re.Match[str], numbers: list[str]) -> bool:
    """39 under 3946, 3944 and 3942: far off as it stands, and in line with more digits."""
    scales = [10.0**more for more in range(1, 20)] if value and ending["decimals"] is None else []
    if len(cell) < len(numbers[-1]) and re.search("[.,]", "".join(numbers)):
        scales.append(1)  # decimals may be all that is missing
    if not scales or len(cell) > len(numbers[-1]):
        return False
    values = [rough_value(number) or 0 for number in numbers]
    steps = [after - before for before, after in pairwise(values)]
    expected = values[-1] + median(steps)
    scatter = median(abs(step - median(steps)) for step in steps)
    if cell.startswith("-"):
        value, expected = -value, -expected
    miss, place = abs(value - expected), 10.0 ** -len(ending["decimals"] or "")
    nearest = min(max(value * k - expected, expected - (value + place) * k, 0) for k in scales)
    # Readings that hardly move give no measure of a usual step, so allow them 2% as well.
    usual = 6 * scatter + 2 * median(map(abs, steps)) + 0.02 * abs(expected)
    return miss > max(10 * nearest, usual)
