"""monitor.calibration, as users see it."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._calibrator import Calibrator


class Calibration:
    """It prints its points and their errors."""

    def __init__(self, calibrator: "Calibrator") -> None:
        self._calibrator = calibrator

    @property
    def points(self) -> "list[tuple[float, float, float]]":
        """Each point as (raw, reference, error), where error is what it now reads too high."""
        return self._calibrator.scale.rows()

    def undo(self) -> None:
        """Take back the last point, tare, loaded curve or clear()."""
        self._calibrator.editor().undo()

    def clear(self) -> None:
        """Go back to uncalibrated readings. undo() takes this back."""
        self._calibrator.editor().clear()

    def load(self, curve: "Any") -> None:
        """Apply a streamfit.Curve in place of the points. undo() takes this back."""
        self._calibrator.editor().load(curve)

    def __repr__(self) -> str:
        scale = self._calibrator.scale
        lines, rows = [scale.summary or "uncalibrated"], scale.rows()
        if rows:
            lines.append("%12s %12s %12s" % ("raw", "reference", "error"))
            lines += ["%12.7g %12.6g %+12.3g" % row for row in rows]
        return "\n".join(lines + ["warning  %s: %s" % w for w in scale.warnings(None)])
