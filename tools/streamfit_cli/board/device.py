"""The one file of the command that imports the library's private device modules."""

from streamfit.device._settings import DEFAULTS, check_pin, checked, chip_of
from streamfit.device._status import Status, duration

__all__ = ["DEFAULTS", "Status", "check_pin", "checked", "chip_of", "duration"]
