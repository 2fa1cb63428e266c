"""A monitor's trend and alarms, kept on flash across a deep sleep."""

from .._trend.records import restore, trend_record
from ._storage import fingerprints, load_trend, save_trend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._trend.trend import Trend
    from ._alarms import Alarms
    from ._sampler import Sampler


def save(sampler: "Sampler", stem: str) -> None:
    def fields() -> "list[Any]":
        return trend_record(sampler.trend) + [sampler.alarms and sampler.alarms.record()]

    save_trend(stem, _meaning(sampler), sampler.alone(fields))


def wake(sampler: "Sampler", stem: str, alarms: "Callable[[], Alarms]") -> bool:
    def build(fields: "list[Any]") -> "tuple[Trend, Any]":
        trend = sampler.new_trend()
        restore(trend, *fields[:2])
        return trend, any(fields[2:]) and alarms().parsed(fields[2])

    def resume(trend: "Trend", saved_alarms: "Any") -> None:
        sampler.follow(sampler.scale, trend)
        if saved_alarms:
            alarms().restore(saved_alarms)

    try:
        saved = load_trend(stem, _meaning(sampler), build)
    except ValueError as error:
        sampler.last_error, saved = error, None
    if saved:
        sampler.alone(resume, *saved)
    return bool(saved)


def _meaning(sampler: "Sampler") -> "Any":
    return fingerprints(sampler.sensor, sampler.settings, sampler.scale.in_force)
