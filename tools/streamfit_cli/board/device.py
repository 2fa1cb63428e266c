"""The one file of the command that imports the library's private device modules."""

from streamfit._trend.trend import Trend
from streamfit.device import Monitor
from streamfit.device._chip import Chip
from streamfit.device._history import EVENTS, HEADING, LOSS, LOSS_TAG, ROW, ROW_TAG, VERSION
from streamfit.device._named import check_entry, entries_of, name_of, split_read
from streamfit.device._sampler import FACTS_FORMAT
from streamfit.device._settings import DEFAULTS, checked
from streamfit.device._status import Status
from streamfit.device._words import duration

__all__ = [
    "DEFAULTS",
    "EVENTS",
    "FACTS_FORMAT",
    "HEADING",
    "LOSS",
    "LOSS_TAG",
    "ROW",
    "ROW_TAG",
    "VERSION",
    "Chip",
    "Status",
    "check_entry",
    "checked",
    "duration",
    "entries_of",
    "name_of",
    "split_read",
    "status_of",
    "trend_of",
]


def status_of(monitor: Monitor) -> Status:
    return monitor._status()


def trend_of(monitor: Monitor) -> Trend:
    """Return what a monitor on this computer has learned, to look at after each sample."""
    return monitor._sampler.trend
