"""What a learner and a fit print at the REPL."""

from .._exact import FitError
from .equation import equation_of
from .parts import sums_of, title_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def heading(learner: "Any") -> str:
    counts = sums_of(learner)
    text = "%s  %d sample%s" % (title_of(learner), counts.n, "" if counts.n == 1 else "s")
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
