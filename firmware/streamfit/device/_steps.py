"""From a calibration's steps, or the file that holds them, to a Scale."""

from .._exact.numbers import real
from .._saved.files import DamagedFile, exists, file_stamp, read_or_set_aside
from ._scale import SAVED_FIELDS, Scale, Step, line_through

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._sensor import Sensor

_MOST_POINTS = 32
_TOP_COUNTS = {"counts10": 1023, "counts12": 4095, "counts16": 65535}


def saved_scale(sensor: "Sensor", settings: "dict[str, Any]", path: str) -> Scale:
    """Return the scale of a calibration file, or an uncalibrated one that says why not."""
    scale = scale_of(sensor, settings, [])
    try:
        made_for, steps = _load_steps(path)
        # A function's calibration is another's only if both have a unit, and the two differ.
        if made_for in (scale.made_for, sensor.identity) or (
            made_for.startswith(scale.made_for + " in ") and not settings["unit"]
        ):
            scale = scale_of(sensor, settings, steps)
            scale.made_for = made_for
        elif _in_force(steps):
            raise ValueError("it was made for %s, not %s" % (made_for, scale.made_for))
    except DamagedFile as error:
        scale.problem = "%s; calibrate again, or clear()" % error
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        remedy = "put the settings back, give this monitor its own name, or clear() it"
        scale.problem, scale.foreign = "%s; %s" % (error, remedy), True
    scale.stamp = file_stamp(path)
    return scale


def scale_of(sensor: "Sensor", settings: "dict[str, Any]", steps: "list[Step]") -> Scale:
    """Raise ValueError if the steps give no curve."""
    name, unit, in_force = settings["model"], settings["unit"], _in_force(steps)
    made_for = sensor.identity + (" in " + unit if unit and settings["pin"] is None else "")
    scale = Scale(sensor, steps, in_force, made_for)
    loaded = bool(in_force) and in_force[0].kind == "curve"
    points, tare = _points_and_tare(in_force[loaded:], not loaded and name[:4] in ("line", "poly"))
    scale.unit = sensor.unit or unit or ""
    if loaded or points:  # one point is only an offset, which keeps the sensor's unit
        scale.unit = unit or ("" if loaded or len(points) > 1 else scale.unit)
    if loaded:
        _use_curve(scale, sensor, in_force[0].given)
    elif points:
        _use_points(scale, sensor, name, points)
    scale.finish(points, tare)
    return scale


def _points_and_tare(
    steps: "list[Step]", may_start_empty: bool
) -> "tuple[list[tuple[float, float]], float | None]":
    points: list[tuple[float, float]] = []
    tare = None
    for step in steps:
        if step.kind == "tare":
            tare = real(step.given, "a tare")
            continue
        if tare is not None:
            if points or not may_start_empty:
                raise ValueError("after a tare, a reference could be net or gross: undo() it")
            points.append((tare, 0))  # an empty scale, before a known weight
        points.append((real(step.given, "a reading"), real(step.reference, "a reference")))
        tare = None
    if len(points) > _MOST_POINTS:
        raise ValueError("a calibration holds at most %d points" % _MOST_POINTS)
    return points, tare


def _use_curve(scale: Scale, sensor: "Sensor", saved: bytes) -> None:
    from .._models.fit import predictor_of
    from .._models.records import from_bytes

    curve = from_bytes(saved)
    units = curve.raw_units
    scale.convert(_converter(sensor, units), _TOP_COUNTS.get(units or ""))
    predict = predictor_of(curve.fit())
    scale.follow(predict, predict, curve.low, curve.high)
    scale.unit = curve.unit or scale.unit
    scale.summary = "a loaded curve on %s from %g to %g" % (units, curve.low, curve.high)


def _use_points(
    scale: Scale, sensor: "Sensor", name: str, points: "list[tuple[float, float]]"
) -> None:
    model, scale.model = None, name
    needed = {"line": 2, "origin": 1}.get(name)
    if not needed:  # a line does without the models' code
        from .._models.fit import predictor_of
        from .._models.kinds import model_named
        from .._models.model import points_needed

        model = model_named(name)
        needed = points_needed(model)
        for x, y in points:
            model.learn(x, y)  # refuses a point outside the model's domain
    xs = [x for x, _ in points]
    # Repeats of a reference differ only by noise.
    distinct = min(len(set(xs)), len({y for _, y in points}))
    missing = needed - distinct
    scale.summary = "%s, %d point%s" % (name, len(points), "s" * (len(points) > 1))
    if missing > 0:
        interim = "a line" if distinct > 1 else "an offset"
        scale.summary += "; %d missing, so only %s for now" % (missing, interim)
        # An offset alone mends a reading that is already in the right unit.
        if name != "line" or sensor.unit not in (None, scale.unit):
            scale.incomplete = "%s needs %d more" % (name, missing)
        if distinct == 1:
            return
    if model is not None and missing <= 0:
        exact = quick = predictor_of(model.fit())
    else:
        exact, quick = line_through(points, name == "origin")
    xs += [0] * (name == "origin")
    scale.follow(exact, quick, min(xs), max(xs))


def _in_force(steps: "list[Step]") -> "list[Step]":
    """Return the steps since the last clear, or from the last curve on."""
    kept: list[Step] = []
    for step in steps:
        if step.kind in ("clear", "curve"):
            kept = []
        if step.kind != "clear":
            kept.append(step)
    return kept


def _load_steps(path: str) -> "tuple[str, list[Step]]":
    """Return the sensor that the saved steps were made for, and the steps."""

    def build(record: "Any") -> "tuple[str, list[Step]]":
        kind, made_for, steps = record
        if kind != "calibration" or any(SAVED_FIELDS[step[0]] != len(step) for step in steps):
            raise ValueError("it is not a calibration")
        return made_for, [Step(*(step + [None, None])[:3]) for step in steps]

    saved = read_or_set_aside(path, build)
    if not saved and exists(path + ".damaged1"):  # every boot says so, until a new one is saved
        raise DamagedFile("a damaged file was set aside as %s.damaged1" % path)
    return saved or ("", [])


def _converter(sensor: "Sensor", units: "str | None") -> "Callable[[float], float] | None":
    """Return what turns the latest raw sample into these units, or None if it needs nothing."""
    if not units:
        raise ValueError("the curve does not say what its x is: give it raw_units")
    if not sensor.volts_per_raw:
        return None
    if units == "sensor":
        raise ValueError("the curve takes a function's readings, not those of " + sensor.label)
    if units == "volts":
        return sensor.uncalibrated
    if units == "microvolts":
        return lambda raw: raw * (sensor.volts_per_raw * 1e6)
    share, counts = _TOP_COUNTS[units] / 65535, getattr(sensor, "counts", None)
    return lambda raw: (counts() if counts else raw) * share
