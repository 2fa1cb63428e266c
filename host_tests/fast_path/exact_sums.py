"""A line's counts and six sums as fractions: from the samples, and from a board's report."""

import ast
from collections import Counter
from fractions import Fraction


def expected(samples, near_zero=0, near_one=1, max_weight=1):
    """`samples` is an iterable of (x, y, w), or a mapping from each to how often it came."""
    n = skipped = clamped = 0
    sums = [Fraction(0)] * 6
    for sample, times in Counter(samples).items():
        x, y, w = map(Fraction, sample)
        if w <= near_zero:
            skipped += times
            continue
        if max_weight is not None and w > max_weight:
            clamped += times
            w = Fraction(max_weight)
        elif near_one <= w <= 1:
            w = 1
        n += times
        terms = (1, x, y, x * x, x * y, y * y)
        sums = [total + times * w * term for total, term in zip(sums, terms, strict=True)]
    return n, skipped, clamped, sums


def expected_of_ints(xs, ys):
    pairs = list(zip(xs, ys, strict=True))
    powers = ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2))
    return len(pairs), 0, 0, [sum(x**i * y**j for x, y in pairs) for i, j in powers]


def reported(output):
    """Return what each call of fast_path_cases.report() printed, in the form of expected()."""
    reports = []
    for *counts, (w, x, y), values in ast.literal_eval(f"[{output}]"):
        units = (w, w + x, w + y, w + x + x, w + x + y, w + y + y)
        sums = [value * Fraction(2) ** unit for value, unit in zip(values, units, strict=True)]
        reports.append((*counts, sums))
    return reports
