"""A fit in words: what the REPL prints, with an equation that can be typed back in.

Far from x = 0 the terms of a curve are large and cancel, so six digits of each are not enough. The
equation is then written about a round x in the middle of the data, with the digits that it needs.
"""

from math import floor, log

from .._exact import FitError
from .._exact.numbers import PRECISION, ratio, root_of_ratio, split
from .._exact.solve import entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._exact.numbers import Pair
    from .._exact.solve import Solution
    from .._exact.sums import Sums
    from .basis import Basis

    Decimal = tuple[int, int]  # digits / 10**places

_DIGITS = 6
_MOST_DIGITS = 8 if PRECISION == 24 else 17
_REACH = 2.5  # the data are taken to lie within this many standard deviations of their mean


def heading(learner: "Any") -> str:
    counts = learner._current()
    text = "%s  %d sample%s" % (learner._title(), counts.n, "" if counts.n == 1 else "s")
    for count, what in ((counts.skipped, "skipped"), (counts.clamped, "clamped")):
        if count:
            text += ", %d %s" % (count, what)
    return text


def of_learner(learner: "Any") -> str:
    try:
        fit = learner.fit()
    except FitError as error:
        return "%s\nno fit: %s" % (heading(learner), error)
    return heading(learner) + "\n" + _described(fit, False)


def of_fit(fit: "Any") -> str:
    return _described(fit, True)


def _described(fit: "Any", in_full: bool) -> str:
    lines = []
    try:
        lines.append(equation_of(fit))
        getattr(fit, "coefficients", None)  # a centred equation can hide one that is past a float
        if in_full:
            if fit.residual_sd is not None and fit.coefficients:
                lines.append("standard errors " + ", ".join(_figure(e, 3) for e in fit.stderrs))
            r2, scatter = _figure(fit.r2, 6), _figure(fit.residual_sd, 3)
            lines.append("n %d  r2 %s  residual sd %s" % (fit.n, r2, scatter))
    except FitError as error:
        start = "a fit of %d samples; " % fit.n if in_full else ""
        lines.append("%spredict() works, but %s" % (start, error))
    return "\n".join(lines)


def _figure(value: "float | None", digits: int) -> str:
    return "undefined" if value is None else "%.*g" % (digits, value)


def equation_of(fit: "Any", x: "Any" = "x", y: str = "y") -> str:
    """Return any fit's equation with these names. For several inputs, x may be a list of them."""
    if hasattr(fit, "_equation"):  # it is not a sum of columns, and words its own
        return fit._equation(x, y)
    basis, solution = fit._basis, fit._solution
    sums = solution.sums
    inputs = _input_names(basis, x)
    tolerance = _tolerance(basis, sums)
    try:
        values = _rounded(basis, solution.numerators, solution.denominator)
        sizes = [_size(sums, j) for j in range(1, basis.count + 1)]
        if _error(basis, values, sizes, _DIGITS) <= tolerance:
            return _written(basis, values, _terms(basis, inputs, inputs[0]), y, _DIGITS)
    except FitError:  # a coefficient is past a float's range, which it may not be once centred
        pass

    centres = [_round_centre(sums, j + 1) for j in range(len(inputs))]
    values = _rounded(basis, *_about(basis, solution, centres))
    sizes = [_REACH * _sd(sums, j + 1) for j in range(len(inputs))]
    for j in range(len(sizes) + 1, len(values)):  # a break's column, or the next power
        sizes.append(_size(sums, j) if basis.breaks else sizes[-1] * sizes[0])
    digits = _DIGITS
    while digits < _MOST_DIGITS and not _error(basis, values, sizes, digits) <= tolerance:
        digits += 1
    shifted = [_less(name, centre) for name, centre in zip(inputs, centres)]
    return _written(basis, values, _terms(basis, shifted, inputs[0], len(values)), y, digits)


def centred(fit: "Any", centre: float, scale: float = 1) -> "tuple[list[int], int]":
    """Return the exact coefficients of t = (u - centre) / scale, over one denominator."""
    (top, a), (step, b) = split(centre, "centre"), split(scale, "scale")
    unit = min(a, b, 0)
    basis, solution = fit._basis, fit._solution
    return _substituted(basis, solution, top << a - unit, step << b - unit, 1 << -unit)


def _substituted(
    basis: "Basis", solution: "Solution", top: int, step: int, bottom: int
) -> "tuple[list[int], int]":
    """Put u = (top + step * t) / bottom into a polynomial, by Horner's rule."""
    numerators = dict(zip((0,) + basis.powers, solution.numerators))
    degree = basis.powers[-1]
    terms = [numerators[degree]]
    for power in range(degree - 1, -1, -1):
        terms = [top * same + step * lower for same, lower in zip(terms + [0], [0] + terms)]
        terms[0] += numerators.get(power, 0) * bottom ** (degree - power)
    return terms, solution.denominator * bottom**degree


def _about(
    basis: "Basis", solution: "Solution", centres: "list[Decimal]"
) -> "tuple[list[int], int]":
    """Return the coefficients, over one denominator, with each input measured from its centre."""
    bottom = 10 ** max(places for _, places in centres)
    tops = [digits * bottom // 10**places for digits, places in centres]
    if not (basis.tuples or basis.breaks):
        return _substituted(basis, solution, tops[0], bottom, bottom)
    terms = [numerator * bottom for numerator in solution.numerators]
    terms[0] += sum(top * numerator for top, numerator in zip(tops, solution.numerators[1:]))
    return terms, solution.denominator * bottom


def _rounded(basis: "Basis", numerators: "list[int]", denominator: int) -> "list[float]":
    values = [ratio(numerator, denominator) for numerator in numerators]
    return [basis.constant(values[0])] + values[1:]


def _tolerance(basis: "Basis", sums: "Sums") -> float:
    """Return the error allowed in the target: about five digits of it, and three of its range."""
    span = 2 * _REACH * _sd(sums, basis.count + 1)
    size = 1.0 if basis.y_form == "ln" else _size(sums, basis.count + 1)
    return min(2e-5 * max(size, span), 1e-3 * span) or 2e-5 * size


def _error(basis: "Basis", values: "list[float]", sizes: "list[float]", digits: int) -> float:
    """Return the most that printing these many digits changes the target, at columns this large."""
    errors = [abs(float("%.*g" % (digits, v)) - v) + abs(v) / (1 << PRECISION) for v in values]
    if basis.y_form == "ln":
        errors[0] /= values[0]
    return errors[0] + sum(error * size for error, size in zip(errors[1:], sizes) if error)


def _sd(sums: "Sums", column: int) -> float:
    weight, total = sums.values[0], entry(sums, 0, column)
    spread = abs(entry(sums, column, column) * weight - total * total)
    return root_of_ratio(spread, weight * weight, 2 * sums.exponents[column])


def _size(sums: "Sums", column: int) -> float:
    mean = ratio(entry(sums, 0, column), sums.values[0], sums.exponents[column])
    return abs(mean) + _REACH * _sd(sums, column)


def _round_centre(sums: "Sums", column: int) -> "Decimal":
    """Return a column's mean, rounded to a power of ten that is at most its deviation."""
    power = floor(log(_sd(sums, column) or 1) / log(10))
    places, step = max(-power, 0), 10 ** max(power, 0)
    bottom = sums.values[0] * step << -sums.exponents[column]
    return (2 * entry(sums, 0, column) * 10**places + bottom) // (2 * bottom) * step, places


def _less(name: str, centre: "Decimal") -> str:
    digits, places = centre
    if not digits:
        return name
    whole, part = divmod(abs(digits), 10**places)
    decimals = ("." + str(part + 10**places)[1:]).rstrip("0").rstrip(".")
    return "(%s %s %s%s)" % (name, "+" if digits < 0 else "-", str(whole), decimals)


def _input_names(basis: "Basis", x: "Any") -> "list[str]":
    if not isinstance(x, str):
        return list(x)
    if basis.tuples:
        return ["%s[%d]" % (x, i) for i in range(basis.count)]
    return ["ln(%s)" % x if basis.log_x else x]


def _terms(basis: "Basis", inputs: "list[str]", x: str, count: int = 0) -> "list[str]":
    """Return what each coefficient multiplies. With a `count` of them, no power is left out."""
    if basis.tuples:
        return inputs
    if basis.breaks:
        return inputs + ["max(0, %s)" % _past(x, point) for point in basis.breaks]
    powers = range(1, count) if count else basis.powers
    return [inputs[0] + ("^%d" % power if power > 1 else "") for power in powers]


def _past(x: str, point: "Pair") -> str:
    mantissa, exponent = point
    size = abs(mantissa) << exponent if exponent >= 0 else ratio(abs(mantissa), 1, exponent)
    return "%s %s %r" % (x, "-" if mantissa > 0 else "+", size)


def _written(basis: "Basis", values: "list[float]", terms: "list[str]", y: str, digits: int) -> str:
    texts = ["%.*g" % (digits, value) for value in values]
    if basis.y_form == "ln":
        if basis.log_x and terms[0].startswith("ln("):
            return "%s = %s * %s^%s" % (y, texts[0], terms[0][3:-1], texts[1])
        return "%s = %s * exp(%s * %s)" % (y, texts[0], texts[1], terms[0])
    if basis.y_form == "kelvin":
        y = "1/(%s + 273.15)" % y
    parts = texts[:1] + ["%s * %s" % pair for pair in zip(texts[1:], terms)]
    if basis.first and not values[0]:
        del parts[0]
    signed = ["- " + part[1:] if part[0] == "-" else "+ " + part for part in parts[1:]]
    return " ".join([y, "=", parts[0]] + signed)
