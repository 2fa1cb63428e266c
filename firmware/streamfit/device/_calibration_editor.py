"""Changes to a calibration. Each reaches both the flash and the monitor, or neither."""

import streamfit

from .._exact.numbers import real
from .._saved.codec import checksum, dump
from .._saved.files import file_stamp, set_aside, write
from ._scale import Step, step_records
from ._settle import settle
from ._steps import scale_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._scale import Scale
    from ._sensor import Sensor
    from ._settle import Settled, Take


class Editor:
    """Makes one change to `scale`, saves it at `path`, and hands the new scale to `adopt`."""

    def __init__(
        self,
        sensor: "Sensor",
        settings: "dict[str, Any]",
        path: str,
        scale: "Scale | None",
        sample: "Take",
        adopt: "Callable[[Scale], None]",
    ) -> None:
        self._sensor, self._settings, self._path = sensor, settings, path
        self._scale = scale or scale_of(sensor, settings, [])
        self._sample, self._adopt = sample, adopt

    def point(self, reference: float, timeout_s: float) -> "Settled":
        reference = real(reference, "reference")
        settled, steps = self._settled(timeout_s), self._scale.steps
        zero = [(step.given, 0, 0) for step in steps[-1:] if step.kind == "tare"]
        for x, other, _ in self._scale.rows() or zero:
            if other != reference and abs(x - settled.mean) <= settled.noise:
                why = "the reading has not moved since the point for %g" % other
                raise ValueError(why + ": change the input, or undo() that point")
        self._commit(steps + [Step("point", settled.mean, reference)])
        return settled

    def tare(self, timeout_s: float) -> "Settled":
        settled, steps = self._settled(timeout_s), self._scale.steps
        if [step.kind for step in steps[-2:]] == ["tare", "tare"]:
            steps = steps[:-2] + steps[-1:]  # a scale is tared for ever; undo needs only one
        self._commit(steps + [Step("tare", settled.mean, None)])
        return settled

    def load(self, curve: "Any") -> None:
        if not isinstance(curve, streamfit.Curve):
            raise TypeError("need a Curve, as `streamfit fit --save` makes")
        self._refuse_if_foreign()
        self._commit(self._scale.in_force + [Step("curve", curve.to_bytes(), None)])

    def undo(self) -> None:
        self._refuse_if_foreign()
        if not self._scale.steps:
            raise ValueError("there is nothing to undo")
        self._commit(self._scale.steps[:-1])

    def clear(self) -> None:
        if self._scale.problem:
            self._commit([], keep_old_file=True)
        elif self._scale.in_force:
            self._commit(self._scale.in_force + [Step("clear", None, None)])

    def _settled(self, timeout_s: float) -> "Settled":
        def sample() -> "float | None":
            raw = self._sample()
            return None if raw is None else self._scale.input(raw)

        self._refuse_if_foreign()
        return settle(sample, timeout_s, self._settings["robust"])

    def _refuse_if_foreign(self) -> None:
        if self._scale.foreign:
            raise ValueError("a saved calibration is in the way: %s" % self._scale.problem)

    def _commit(self, steps: "list[Step]", keep_old_file: bool = False) -> None:
        path, old = self._path, self._scale
        scale = scale_of(self._sensor, self._settings, steps)  # refuses steps that give no curve
        if old.in_force and not self._settings["unit"]:
            scale.made_for = old.made_for  # so that the file keeps the unit which it was made in
        record = ["calibration", scale.made_for, step_records(steps)]
        scale.stamp = checksum(record)
        before = file_stamp(path)
        if not keep_old_file and before not in (None, old.stamp):
            why = "%s changed after this monitor read it" % path
            raise ValueError(why + ": give each monitor its own name, or restart this one")
        try:
            if keep_old_file:
                set_aside(path, "old")
            write(path, lambda emit: dump(record, emit))
            self._adopt(scale)
        except BaseException:
            # Ctrl-C or a MemoryError can come after the flash has changed. The monitor follows it.
            if file_stamp(path) != before:
                self._adopt(scale)
            raise
