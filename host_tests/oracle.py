"""Exact weighted least squares with `fractions`, sharing no code with the library.

exact = oracle.fit(xs, ys, ws)                  # each x a number, or a tuple of columns
exact.rounded(SINGLE).coefficients              # what a board must report, bit for bit
oracle.fit(oracle.powers(xs, 3), ys).rounded()  # a cubic, in double precision
"""

import math
from collections import namedtuple
from fractions import Fraction

SINGLE, DOUBLE = 24, 53

Statistics = namedtuple("Statistics", "coefficients stderrs r2 residual_sd")


class Singular(Exception):
    """The samples do not determine the coefficients."""


def rounded(value, precision=DOUBLE):
    """Return the nearest float of that precision, ties to even. Single has no subnormals."""
    value = Fraction(value)
    if precision == DOUBLE or not value:
        return float(value)
    unit = Fraction(2) ** max(_floor_log2(abs(value)) + 1 - precision, -149)
    nearest = float(round(value / unit) * unit)
    return nearest if abs(nearest) >= 2.0**-126 else 0.0


def float32(value):
    return rounded(value, SINGLE)


def rounded_root(square, precision=DOUBLE):
    if not square:
        return 0.0
    unit = Fraction(2) ** (_floor_log2(square) // 2 - 2 * precision)
    root = math.isqrt(math.floor(square / unit**2)) * unit
    return rounded(root if root * root == square else root + unit / 2, precision)


def powers(xs, degree):
    return [tuple(Fraction(x) ** power for power in range(1, degree + 1)) for x in xs]


def fit(xs, ys, ws=None, *, through_origin=False):
    return ExactFit(xs, ys, [1] * len(ys) if ws is None else ws, through_origin)


class ExactFit:
    """Every attribute is a Fraction, or None where the samples do not define it."""

    def __init__(self, xs, ys, ws, through_origin):
        self._constant = [] if through_origin else [Fraction(1)]
        samples = [
            (self._row(x), Fraction(y), Fraction(w)) for x, y, w in zip(xs, ys, ws, strict=True)
        ]
        if not samples:
            raise Singular
        terms = range(len(samples[0][0]))
        gram = [[sum(w * r[i] * r[j] for r, _, w in samples) for j in terms] for i in terms]
        self._inverse = _inverted(gram)
        moments = [sum(w * r[i] * y for r, y, w in samples) for i in terms]
        self._solved = [_dot(row, moments) for row in self._inverse]

        squares = sum(w * (y - _dot(r, self._solved)) ** 2 for r, y, w in samples)
        mean = 0 if through_origin else moments[0] / gram[0][0]
        total = sum(w * (y - mean) ** 2 for _, y, w in samples)
        freedom = len(samples) - len(terms)
        padding = [Fraction(0)] * through_origin
        self.coefficients = padding + self._solved
        self.r2 = 1 - squares / total if total else None
        self.residual_variance = squares / freedom if freedom else None
        self.variances = padding + [
            squares / freedom * self._inverse[i][i] if freedom else None for i in terms
        ]

    def predict(self, x):
        return _dot(self._row(x), self._solved)

    def variance_at(self, x):
        row = self._row(x)
        return self.residual_variance * _dot(row, [_dot(other, row) for other in self._inverse])

    def rounded(self, precision=DOUBLE):
        def root(square):
            return None if square is None else rounded_root(square, precision)

        return Statistics(
            tuple(rounded(value, precision) for value in self.coefficients),
            tuple(map(root, self.variances)),
            None if self.r2 is None else rounded(self.r2, precision),
            root(self.residual_variance),
        )

    def _row(self, x):
        return self._constant + list(map(Fraction, x if isinstance(x, tuple | list) else [x]))


def statistics(library_fit):
    """Return a fit's numbers in the form of ExactFit.rounded()."""
    return Statistics(*(getattr(library_fit, name) for name in Statistics._fields))


def _floor_log2(value):
    guess = value.numerator.bit_length() - value.denominator.bit_length()
    return guess - (Fraction(2) ** guess > value)


def _dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def _inverted(matrix):
    """Gauss-Jordan. A Gram matrix needs no pivoting: a zero pivot means that it is singular."""
    size = len(matrix)
    rows = [row + [Fraction(i == j) for j in range(size)] for i, row in enumerate(matrix)]
    for k in range(size):
        if not rows[k][k]:
            raise Singular
        top = [value / rows[k][k] for value in rows[k]]
        rows = [[a - row[k] * b for a, b in zip(row, top, strict=True)] for row in rows]
        rows[k] = top
    return [row[size:] for row in rows]
