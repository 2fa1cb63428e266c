"""The result, in words, as a terminal plot, and as JSON."""

import math
from datetime import timedelta
from typing import Any

from .. import terminal
from ..logs.dropped import counted
from ..plot import terminal_plot
from .analysis import Analysis
from .crossing import Crossing
from .quantities import Quantity
from .samples import Samples

_FAR_FROM_ZERO = 1000  # times the range of x


def as_json(samples: Samples, analysis: Analysis, crossing: Crossing | None) -> dict[str, Any]:
    fit = analysis.fit
    document = {
        "n": fit.n,
        "coefficients": fit.coefficients,
        "stderrs": fit.stderrs,
        "r2": fit.r2,
        "residual_sd": fit.residual_sd,
        "dropped": samples.log.dropped.count,
        "warnings": analysis.warnings,
    }
    if crossing:
        document["when"] = {"x": crossing.x, "interval": crossing.interval}
    return document


def equation(samples: Samples, analysis: Analysis) -> str:
    x, y = (
        quantity.name if quantity.name.isidentifier() else letter
        for quantity, letter in ((samples.x, "x"), (samples.y, "y"))
    )
    return analysis.fit._equation(*(("x", "y") if x == y else (x, y)))


def axis_label(quantity: Quantity) -> str:
    return quantity.name + " (seconds)" * _is_time(quantity)


def in_words(model_name: str, samples: Samples, analysis: Analysis) -> list[str]:
    fit = analysis.fit
    lines = [equation(samples, analysis)]
    names = _coefficient_names(model_name, len(fit.coefficients))
    for name, value, error in zip(names, fit.coefficients, fit.stderrs, strict=True):
        if name:
            lines.append(f"  {name:<10}{value:>17.10g} +/- {_figure(error, 3)}")
    of = {"exp": " (of ln y)", "power": " (of ln y)", "steinhart": " (of 1/K)"}.get(model_name, "")
    lines.append(
        f"n {fit.n}  r2 {_figure(fit.r2, 8)}  residual sd {_figure(fit.residual_sd, 3)}{of}"
    )
    x, y, _, line = analysis.worst
    lines.append(
        f"worst error {analysis.worst_error:.4g} at line {line}, "
        f"where x is {x:.12g} and y is {y:.12g}"
    )
    roles = {"x": samples.x, "y": samples.y, "weight": samples.weight, "sigma": samples.sigma}
    return lines + [f"{role}: {_origin(samples, q)}" for role, q in roles.items() if q]


def remarks(samples: Samples) -> list[str]:
    """What was left out or assumed while reading."""
    return [*samples.log.notes, *samples.log.dropped.explained()]


def warnings_in_words(model_name: str, samples: Samples, analysis: Analysis) -> list[str]:
    lines = []
    if analysis.curved:
        lines.append(
            f"warning: the residuals are curved: {model_name} misses some of the data's shape.\n"
            "  Trust the worst error before the error bars, or try another --model."
        )
    if analysis.turning_points:
        places = ", ".join(_place(x, analysis) for x in analysis.turning_points)
        lines.append(
            f"warning: the curve turns round inside the data, at x = {places}.\n"
            "  One y can come from more than one x."
        )
    far = abs(analysis.low) > _FAR_FROM_ZERO * (analysis.high - analysis.low) > 0
    if far and model_name.startswith(("line", "poly")):
        shift = f"{'+' if analysis.low < 0 else '-'} {abs(analysis.low)}"
        lines.append(
            "x is far from 0, so the equation needs more digits than are shown.\n"
            f'  Take them from --json, or use -x "{terminal.printable(samples.x.name)} {shift}"'
        )
    return "\n".join(lines).splitlines()


def crossing_in_words(samples: Samples, analysis: Analysis, crossing: Crossing) -> list[str]:
    x = crossing.x
    text = f"y reaches {crossing.y:g} at x = {_place(x, analysis)}"
    if _is_time(samples.x) and 0 < x < 1e10:
        text += f" ({timedelta(seconds=round(x))} after the first row)"
    if x > analysis.high:
        text += f", {x - analysis.high:.6g} above the data's range"
    elif x < analysis.low:
        text += f", {analysis.low - x:.6g} below the data's range"
    if crossing.interval:
        low, high = (_place(end, analysis) for end in crossing.interval)
        weight = f" of weight {crossing.weight:.3g}" * bool(samples.weight or samples.sigma)
        return [text, f"  95% interval for one reading{weight}: {low} to {high}"]
    cause = "the residuals are curved" if analysis.curved else "the data do not define one"
    return [text, f"  no interval: {cause}"]


def show_plots(samples: Samples, analysis: Analysis) -> None:
    points = [(x, y) for x, y, _, _ in analysis.shown]
    residuals = [(x, y - analysis.height(x)) for x, y in points]
    zero = [(analysis.low, 0.0), (analysis.high, 0.0)]
    x_label, y_label = axis_label(samples.x), axis_label(samples.y)
    if len(points) < analysis.fit.n:
        y_label += f" ({len(points):,} of {counted(analysis.fit.n, 'row')} shown)"
    curve = analysis.curve(160)
    terminal.out.print(terminal_plot(points, curve, x_label="", y_label=y_label, height=18))
    terminal.out.print(
        terminal_plot(residuals, zero, x_label=x_label, y_label="residuals", height=10)
    )


def _coefficient_names(model_name: str, count: int) -> list[str]:
    named = {
        "line": ["intercept", "slope"],
        "origin": ["", "slope"],
        "exp": ["factor", "rate"],
        "power": ["factor", "exponent"],
        "log": ["constant", "ln x"],
        "steinhart": ["A", "B", "C"],
    }
    return named.get(model_name) or ["constant", "x", *(f"x^{power}" for power in range(2, count))]


def _is_time(quantity: Quantity) -> bool:
    return not quantity.is_expression and any(column.is_time for column in quantity.columns)


def _origin(samples: Samples, quantity: Quantity) -> str:
    times = [column for column in dict.fromkeys(quantity.columns) if column.is_time]
    text = quantity.origin
    for column in times:
        subject = f"with {column.name} " * quantity.is_expression
        text += f", {subject}in seconds since {samples.log.time_readers[column].first_cell}"
    return text


def _place(x: float, analysis: Analysis) -> str:
    """Write an x with enough digits to tell it from its neighbours, even if it is a timestamp."""
    span = analysis.high - analysis.low
    return f"{x:.{6 + (int(math.log10(abs(x) / span)) if abs(x) > span > 0 else 0)}g}"


def _figure(value: float | None, digits: int) -> str:
    return "undefined" if value is None else f"{value:.{digits}g}"
