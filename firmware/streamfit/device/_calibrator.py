"""A monitor's calibration, and where its files are.

An uncalibrated monitor loads only this module. A saved calibration also loads `_scale`, which
applies it, and for a moment `_steps`, which makes it. Only a change loads `_calibration_editor`.
"""

import os

from . import _board
from ._loading import is_loaded, unload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._calibration_editor import Editor
    from ._scale import Scale
    from ._sensor import Sensor
    from ._settle import Take


class Uncalibrated:
    """Stands in for a Scale until a monitor has a calibration file."""

    def __init__(self, sensor: "Sensor", settings: "dict[str, Any]") -> None:
        self.summary = self.model = None
        self.value = sensor.uncalibrated
        self.unit = sensor.unit or settings["unit"] or ""

    def meaning(self) -> "list[Any]":
        return []

    def input(self, raw: float) -> float:
        return raw

    def inputs(self, low: float, high: float) -> "tuple[float, float]":
        return low, high

    def bound(self, raw: float, side: int) -> "tuple[float, int]":
        return self.value(raw), side

    def warnings(self, x: "float | None") -> "list[tuple[str, str]]":
        return []

    def rows(self) -> "list[tuple[float, float, float]]":
        return []


class Calibrator:
    """The monitor's side of a calibration. `switch` is given each scale after the first."""

    def __init__(
        self,
        sensor: "Sensor",
        settings: "dict[str, Any]",
        sample: "Take",
        switch: "Callable[[Scale], None]",
    ) -> None:
        self._sensor, self._settings, self._sample, self._switch = sensor, settings, sample, switch
        stem = "streamfit-" + settings["name"] if settings["name"] else "streamfit"
        self.stem = _board.FOLDER + stem  # of all this monitor's files
        self.scale: Scale | Uncalibrated = Uncalibrated(sensor, settings)
        files = os.listdir(_board.FOLDER or ".")
        if any([name.startswith(stem + ".calibration") for name in files]):
            from ._steps import saved_scale

            self.scale = saved_scale(sensor, settings, self.stem + ".calibration")
            unload("device._steps")
            if not is_loaded("_saved.codec"):  # or else the program saves, and needs these too
                for module in "_saved.files", "_saved.reading", "_saved":
                    unload(module)

    def editor(self) -> "Editor":
        """Return an editor for one change."""
        from ._calibration_editor import Editor

        scale = None if isinstance(self.scale, Uncalibrated) else self.scale
        path = self.stem + ".calibration"
        return Editor(self._sensor, self._settings, path, scale, self._sample, self._adopt)

    def _adopt(self, scale: "Scale") -> None:
        self._switch(scale)
        self.scale = scale
