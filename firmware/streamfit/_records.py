"""Models, windows and curves, to and from the records of the saved format."""

import streamfit

from ._exact.dyadic import lossless, real, shown
from ._exact.sums import Sums
from ._model import Learner, Model
from ._saved.codec import decode, sums_from, sums_record, unpacked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._fit import Fit

_CLASSES = {
    "line": "LinearRegression",
    "polynomial": "PolynomialRegression",
    "multiple": "MultipleRegression",
    "piecewise": "PiecewiseRegression",
    "exponential": "ExponentialRegression",
    "logarithmic": "LogarithmicRegression",
    "power": "PowerRegression",
    "steinhart": "SteinhartHart",
}


class Curve(Learner):
    """A fitted model of one input, with what that input means and where the fit holds."""

    RAW_UNITS = ("counts10", "counts12", "counts16", "volts", "microvolts", "sensor")

    def __init__(
        self,
        model: Model,
        *,
        low: float,
        high: float,
        raw_units: "str | None" = None,
        unit: "str | None" = None,
    ) -> None:
        if not isinstance(model, Model) or model._KIND == "multiple":
            raise ValueError("a Curve takes a model of one input")
        if real(low, "low") > real(high, "high"):
            raise ValueError("low (%s) is above high (%s)" % (shown(low), shown(high)))
        if raw_units is not None and raw_units not in self.RAW_UNITS:
            choices = ", ".join(self.RAW_UNITS)
            raise ValueError("raw_units must be one of %s, not %s" % (choices, shown(raw_units)))
        if unit is not None and not isinstance(unit, str):
            raise TypeError("unit must be text, not " + shown(unit))
        self.model, self.raw_units, self.unit = model, raw_units, unit
        self.low, self.high = real(low, "low"), real(high, "high")
        self._range = [lossless(low, "low"), lossless(high, "high")]

    def fit(self) -> "Fit":
        return self.model.fit()

    def _current(self) -> Sums:
        return self.model._current()

    def _record(self) -> "list[Any]":
        return ["curve", self.model._record()] + self._range + [self.raw_units, self.unit]

    def _title(self) -> str:
        span = "%g to %g %s" % (self.low, self.high, self.raw_units or "in unstated units")
        return "Curve(%s, %s)" % (self.model._title(), span)


def from_bytes(data: bytes) -> "Any":
    """Return the model, Window or Curve whose to_bytes() gave these, or raise ValueError."""
    return decode(data, from_record)


def load(path: object) -> "Any":
    """Return the model, Window or Curve that save() wrote, or raise ValueError or OSError."""
    from ._saved.files import read

    return read(path, from_record)


def model_record(model: Model, sums: Sums) -> "list[Any]":
    return [model._KIND, model._shape, model._limits + [model._first], sums_record(sums)]


def from_record(record: "Any") -> "Any":
    if record[0] == "curve":
        _, model, low, high, raw_units, unit = record
        return Curve(_model_from(model), low=low, high=high, raw_units=raw_units, unit=unit)
    if record[0] == "window":
        return _window_from(record)
    return _model_from(record)


def _model_from(record: "Any") -> Model:
    if record[0] not in _CLASSES:
        raise ValueError("it holds %s, which is not a model" % shown(record[0]))
    kind, shape, (near_zero, near_one, max_weight, first), sums = record
    model = getattr(streamfit, _CLASSES[kind])(
        *shape, near_zero=near_zero, near_one=near_one, max_weight=max_weight, through_origin=first
    )
    model._sums = sums_from(sums, model._column_count() + 2, model._EVEN_COLUMNS)
    return model


def _window_from(record: "Any") -> "streamfit.Window":
    _, model, size, content = record
    window = streamfit.Window(_model_from(model), size)
    numbers, count = [], 0
    for number in unpacked(content):
        numbers.append(number)
        if len(numbers) == window._width:
            window.learn(*window._sample(numbers))
            numbers, count = [], count + 1
    if numbers or count > size:
        raise ValueError("its samples do not fit its window")
    return window
