"""The curve from a sensor's readings to the user's units, from a calibration's steps."""

import sys

from .._exact.dyadic import real
from .._model import Model
from . import _release
from ._calibration import Uncalibrated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._calibration import Steps
    from ._sensor import Sensor

_MOST_POINTS = 32
_MARGIN = 0.02  # of the calibrated range, so that noise at an end point does not warn


class Scale(Uncalibrated):
    def __init__(self, sensor: "Sensor", settings: "dict[str, Any]", steps: "Steps") -> None:
        super().__init__(sensor, settings)
        name = settings["model"]
        self._curve: Callable[[float], float] = sensor.uncalibrated
        self._input_units = None
        self._range: tuple[float, float] | None = None
        self._incomplete: str | None = None
        self._points: list[tuple[float, float]] = []
        loaded = steps[0][0] == "curve"
        tare = None
        for step in steps[loaded:]:
            if step[0] == "tare":
                tare = real(step[1], "a tare")
                continue
            if tare is not None:
                if self._points or loaded or name[:4] not in ("line", "poly"):
                    raise ValueError("after a tare, a reference could be net or gross: undo() it")
                self._points.append((tare, 0))  # an empty scale, before a known weight
            self._points.append((real(step[1], "a reading"), real(step[2], "a reference")))
            tare = None
        if len(self._points) > _MOST_POINTS:
            raise ValueError("a calibration holds at most %d points" % _MOST_POINTS)

        if self._points or loaded:
            only_offset = len(self._points) == 1 and not loaded
            self.unit = settings["unit"] or (self.unit if only_offset else "")
        self.summary = self._use_curve(steps[0][1]) if loaded else self._use_points(name)
        self._offset = 0.0
        if self._points and (loaded or not self._range):  # the points did not shape the curve
            self._offset = -sum(error for _, _, error in self.rows()) / len(self._points)
        self._tared = 0.0
        if tare is not None:
            self._tared = self.value(tare)
            self.summary += ", tared"

    def _use_curve(self, saved: bytes) -> str:
        loaded_before = list(sys.modules)
        from .._codec import decode
        from .._saved import from_record

        def build(record: "Any") -> "Any":
            if record[1][0] == "line":  # the same sums, without loading the kernel for ever
                record[1][:2] = ["polynomial", [1]]
            return from_record(record)

        curve = decode(saved, build)
        predict = _predictor(curve.model)
        _release(*(name for name in sys.modules if name not in loaded_before and "." in name))
        units, sensor = curve.raw_units, self._sensor
        if not units:
            raise ValueError("the curve does not say what its x is: give it raw_units")
        if not sensor.gives(units):
            raise ValueError("the curve takes a function's readings, not those of " + sensor.label)
        self._curve = predict
        self._input_units = units
        self._range = curve.low, curve.high
        self.unit = curve.unit or self.unit
        return "a loaded curve on %s from %g to %g" % (units, curve.low, curve.high)

    def _use_points(self, name: str) -> str:
        from .._names import model_named

        points = self._points
        if not points:
            return "uncalibrated"
        # The plain line spares a monitor the RAM of the fast one.
        model = Model() if name in ("line", "origin") else model_named(name)
        model._first = int(name == "origin")
        xs, ys = [x for x, _ in points], [y for _, y in points]
        for x, y in points:
            model.learn(x, y)  # refuses a point outside the model's domain
        distinct = min(len(set(xs)), len(set(ys)))  # repeats of a reference differ only by noise
        missing = model._column_count() + 1 - model._first - distinct
        summary = "%s, %d point%s" % (name, len(points), "s" * (len(points) > 1))
        if missing > 0:
            interim = "a line" if distinct > 1 else "an offset"
            summary += "; %d missing, so only %s for now" % (missing, interim)
            # An offset alone mends a reading that is already in the right unit.
            if name != "line" or self._sensor.unit not in (None, self.unit):
                self._incomplete = "%s needs %d more" % (name, missing)
            if distinct == 1:
                return summary
            model = Model()
            model.learn_many(xs, ys)
        self._curve = _predictor(model)
        xs += [0] * model._first
        self._range = min(xs), max(xs)
        return summary

    def input(self, raw: float) -> float:
        return self._sensor.converted(raw, self._input_units) if self._input_units else raw

    def value(self, x: float) -> float:
        return self._curve(x) + self._offset - self._tared

    def rows(self) -> "list[tuple[float, float, float]]":
        return [(x, y, self._curve(x) + self._offset - y) for x, y in self._points]

    def warnings(self, x: "float | None") -> "list[tuple[str, str]]":
        found = [("calibration incomplete", self._incomplete)] if self._incomplete else []
        if self._range and x is not None:
            low, high = self._range
            margin = _MARGIN * (high - low)
            if not low - margin <= x <= high + margin:
                why = "the raw reading is %g, and the calibration covers %g to %g" % (x, low, high)
                found.append(("outside calibration", why))
        return found


def _predictor(model: Model) -> "Callable[[float], float]":
    """Return the fit's predict(), and let go of the integers that it does not need."""
    fit: Any = model.fit()
    fit._model._sums = fit._solution.sums = fit._solution._rows = fit._solution._squares = None
    return fit.predict
