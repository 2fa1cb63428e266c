"""An Estimate that follows a settling curve, once the readings show one."""

from .._exact import FitError
from .estimate import Course, Estimate
from .marks import parts
from .path import Caution
from .settling import fit_settling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .path import Band
    from .settling_fit import SettlingFit


class CurvePath:
    """A settling curve, with the methods of a Path."""

    caution = Caution(1.5, 1.5)

    def __init__(self, curve: "SettlingFit") -> None:
        self._curve = curve

    def at(self, seconds: float) -> "Band":
        return (self._curve.predict(seconds),) + self._curve.confidence_interval(seconds)

    def furthest(self, start: float, stop: float, side: int) -> "Band":
        return self.at(stop)

    def reaches(self, y: float, side: int, edge: int, start: float) -> "float | None":
        curve = self._curve
        if side * (curve.final - y) <= 0 or side * curve.amplitude >= 0:
            return None
        seconds = curve.crossing_interval(y)[edge < 0] if edge else curve.inverse(y)
        return None if seconds is None else max(seconds, start)


class SettlingEstimate(Estimate):
    """Until there is a curve, the slope and the level are the line's, and nothing is forecast."""

    _curve: "Any" = None

    def curve(self) -> "SettlingFit":
        """Return the curve against the seconds since the last sample, or raise FitError."""
        if not self._has_curve():
            raise self._curve
        return self._curve

    def slope(self) -> float:
        return self._curve.slope_at(0) if self._has_curve() else super().slope()

    def level(self, after_ms: int = 0) -> float:
        if self._has_curve():
            return self._curve.predict(after_ms / 1000)
        return super().level(after_ms)

    def slope_half(self) -> "float | None":
        if not self._has_curve():
            return super().slope_half()
        low, high = self._curve.slope_interval(0)
        return None if self.is_curved() or self.is_changed() or self.fault else (high - low) / 2

    def is_curved(self) -> bool:
        return self._curve.other_shape if self._has_curve() else super().is_curved()

    def is_changed(self) -> bool:
        if self._has_curve():  # any curve is better as two lines than as one
            return self._known.restarts_itself and self._jumped()
        return super().is_changed()

    def path(self) -> "Any":
        return (
            CurvePath(self._curve) if self._has_curve() and self.slope_half() is not None else None
        )

    def course(self) -> Course:
        path = self.path()  # any other forecast overshoots whatever settles
        return Course(path or super().path(), None, bool(path))

    def when(self, y: float, after: float) -> "float | None":
        self.curve()  # says why, if there is none
        return super().when(y, after)

    def _when(self, y: float, after: float) -> "float | None":
        if self.fault or not self._has_curve():
            return None
        seconds = CurvePath(self._curve).reaches(y, self._side(y), 0, after)
        return None if seconds is None else seconds - after

    def _has_curve(self) -> bool:
        if self._curve is None:
            try:
                self._curve = fit_settling(parts(self.marks), self.start, self.end, 1000, self.end)
            except FitError as error:
                self._curve = error
        return not isinstance(self._curve, FitError)
