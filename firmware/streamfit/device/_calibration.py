"""A monitor's calibration: the steps that made it, kept on flash, and the scale that they give.

A step is ["point", x, reference], ["tare", x], ["curve", bytes] or ["clear"].
"""

import os
import sys

from . import _release

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._monitor import Monitor
    from ._sensor import Sensor
    from ._settle import Settled

    Steps = list[list[Any]]


class Uncalibrated:
    """The scale of a monitor with no steps. It loads no fitting or file code."""

    summary: "str | None" = None

    def __init__(self, sensor: "Sensor", settings: "dict[str, Any]") -> None:
        self._sensor = sensor
        self.unit = sensor.unit or settings["unit"] or ""

    def input(self, raw: float) -> float:
        return raw

    def value(self, x: float) -> float:
        return self._sensor.uncalibrated(x)

    def warnings(self, x: "float | None") -> "list[tuple[str, str]]":
        return []

    def rows(self) -> "list[tuple[float, float, float]]":
        return []


class Calibration:
    """Prints its points and their errors."""

    def __init__(self, monitor: "Monitor") -> None:
        self._monitor = monitor
        name = monitor._settings["name"]
        # `mpremote mount` changes a board's current folder.
        folder = "/" if sys.platform in ("rp2", "esp32") else ""
        stem = "streamfit-" + name if name else "streamfit"
        self._stem = folder + stem
        self._steps: Steps = []
        self._stamp: int | None = None  # of the file, when this monitor last read or wrote it
        self._scale = self._scale_of([])
        self._problem: tuple[str, str] | None = None  # why the saved steps are not applied
        if any(file.startswith(stem + ".calibration") for file in os.listdir(folder or ".")):
            self._load()

    @property
    def points(self) -> "list[tuple[float, float, float]]":
        """Each point as (raw, reference, error), where error is what it now reads too high."""
        return self._scale.rows()

    def undo(self) -> None:
        """Take back the last point, tare, loaded curve or clear()."""
        if not self._steps:
            self._refuse_if_foreign()
            raise ValueError("there is nothing to undo")
        self._commit(self._steps[:-1])

    def clear(self) -> None:
        """Go back to uncalibrated readings. undo() takes this back."""
        if self._problem:
            from ._storage import set_aside

            set_aside(self._stem + ".calibration", "old")
            self._commit([])
        elif self._in_force():
            self._commit(self._in_force() + [["clear"]])

    def load(self, curve: "Any") -> None:
        """Apply a streamfit.Curve in place of the points. undo() takes this back."""
        from .._saved import Curve

        if not isinstance(curve, Curve):
            raise TypeError("need a Curve, as `streamfit fit --save` makes")
        self._install(curve.to_bytes())

    def __repr__(self) -> str:
        lines = [self._scale.summary or "uncalibrated"]
        if self.points:
            lines.append("%12s %12s %12s" % ("raw", "reference", "error"))
            lines += ["%12.7g %12.6g %+12.3g" % row for row in self.points]
        return "\n".join(lines + ["warning  %s: %s" % w for w in self._warnings(None)])

    def _install(self, saved_curve: bytes) -> None:
        self._refuse_if_foreign()
        self._commit(self._in_force() + [["curve", saved_curve]])

    def _measure(self, reference: "float | None", timeout_s: float) -> "Settled":
        """Add a point, or with no reference a tare."""
        from ._settle import settle

        def sample() -> "float | None":
            raw, _, railed = self._monitor._sample()
            return None if railed else self._scale.input(raw)

        self._refuse_if_foreign()
        settled = settle(sample, timeout_s)
        steps = self._steps
        if reference is not None:
            zero = [(step[1], 0, 0) for step in steps[-1:] if step[0] == "tare"]
            for x, other, _ in self.points or zero:
                if other != reference and abs(x - settled.mean) <= settled.noise:
                    why = "the reading has not moved since the point for %g" % other
                    raise ValueError(why + ": change the input, or undo() that point")
            self._commit(steps + [["point", settled.mean, reference]])
        else:
            if [step[0] for step in steps[-2:]] == ["tare", "tare"]:
                steps = steps[:-2] + steps[-1:]  # a scale is tared for ever; undo needs only one
            self._commit(steps + [["tare", settled.mean]])
        return settled

    def _in_force(self, steps: "Steps | None" = None) -> "Steps":
        """Return the steps since the last clear, or from the last curve on."""
        kept: Steps = []
        for step in self._steps if steps is None else steps:
            if step[0] in ("clear", "curve"):
                kept = []
            if step[0] != "clear":
                kept.append(step)
        return kept

    def _scale_of(self, steps: "Steps") -> Uncalibrated:
        monitor, steps = self._monitor, self._in_force(steps)
        if not steps:
            return Uncalibrated(monitor._sensor, monitor._settings)
        from ._scale import Scale

        return Scale(monitor._sensor, monitor._settings, steps)

    def _commit(self, steps: "Steps") -> None:
        from ._storage import save_steps

        scale = self._scale_of(steps)  # refuses steps that give no curve, before anything changes

        def switch() -> None:
            self._monitor.reset()
            self._steps, self._scale, self._problem = steps, scale, None

        save_steps(self, steps)
        self._monitor._alone(switch)
        _release()

    def _load(self) -> None:
        from ._storage import load_steps

        try:
            identity, steps = load_steps(self)
        except ValueError as error:
            self._problem = "calibration damaged", "%s; calibrate again, or clear()" % error
            return
        try:
            now = self._monitor._sensor.identity
            if identity != now and self._in_force(steps):
                raise ValueError("it was made for %s, not %s" % (identity, now))
            self._scale = self._scale_of(steps)
            self._steps = steps if identity == now else []
        except (ValueError, TypeError, LookupError) as error:
            remedy = "put the settings back, give this monitor its own name, or clear() it"
            self._problem = "calibration not applied", "%s; %s" % (error, remedy)

    def _refuse_if_foreign(self) -> None:
        if self._problem and self._problem[0] == "calibration not applied":
            raise ValueError("a saved calibration is in the way: " + self._problem[1])

    def _warnings(self, x: "float | None") -> "list[tuple[str, str]]":
        return [self._problem] if self._problem else self._scale.warnings(x)
