"""What a model and a fit print at the REPL."""

from ._exact import FitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._fit import Fit
    from ._model import Learner, Model


def title(model: "Model") -> str:
    arguments = [repr(value) for value in model._shape]
    if model._first:
        arguments.append("through_origin=True")
    return "%s(%s)" % (type(model).__name__, ", ".join(arguments))


def of_learner(learner: "Learner") -> str:
    sums = learner._current()
    text = "%s  %d sample%s" % (learner._title(), sums.n, "" if sums.n == 1 else "s")
    for count, what in ((sums.skipped, "skipped"), (sums.clamped, "clamped")):
        if count:
            text += ", %d %s" % (count, what)
    excuse = "no fit:"
    try:
        fit = learner.fit()
        excuse = "predict() works, but"
        return text + "\n" + fit._equation()
    except FitError as error:
        return "%s\n%s %s" % (text, excuse, error)


def of_fit(fit: "Fit") -> str:
    try:
        lines = [fit._equation()]
        if fit.residual_sd is not None:
            lines.append("standard errors " + ", ".join(_figure(e, 3) for e in fit.stderrs))
        r2, scatter = _figure(fit.r2, 6), _figure(fit.residual_sd, 3)
    except FitError as error:
        return "a fit of %d samples; predict() works, but %s" % (fit.n, error)
    return "\n".join(lines + ["n %d  r2 %s  residual sd %s" % (fit.n, r2, scatter)])


def equation(fit: "Fit", x: str, y: str) -> str:
    model: Any = fit._model
    kind, values = model._KIND, fit.coefficients
    if kind == "exponential":
        return "%s = %.6g * exp(%.6g * %s)" % (y, values[0], values[1], x)
    if kind == "power":
        return "%s = %.6g * %s^%.6g" % (y, values[0], x, values[1])
    if kind in ("logarithmic", "steinhart"):
        x = "ln(%s)" % x
    if kind == "steinhart":
        y = "1/(%s + 273.15)" % y
    terms = [x if power == 1 else "%s^%d" % (x, power) for power in model._powers]
    if kind == "multiple":
        terms = model._names
    if kind == "piecewise":
        terms += ["max(0, %s %s)" % (x, _signed(-float(at))) for at in model._shape[0]]
    right = " ".join("%s * %s" % (_signed(value), term) for value, term in zip(values[1:], terms))
    if model._first:
        return "%s = %s%s" % (y, "-" * (values[1] < 0), right[2:])
    return "%s = %.6g %s" % (y, values[0], right)


def _signed(value: float) -> str:
    return "%s %.6g" % ("-" if value < 0 else "+", abs(value))


def _figure(value: "float | None", digits: int) -> str:
    return "undefined" if value is None else "%.*g" % (digits, value)
