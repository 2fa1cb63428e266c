"""The settings that a flash leaves on a board: its own or the defaults, with the user's changes."""

import json
from typing import Any

from .. import bundle
from ..errors import CommandError
from .device import DEFAULTS, Chip, check_pin, checked

PATH = "/streamfit.json"
BOARDS = sorted(path.parent.name for path in bundle.BOARDS.glob("*/streamfit.json"))
_TEXT_KEYS = ("unit", "model", "name", "shape")
_SWITCHES = ("robust", "since_change")
_TRUTHS = {"true": True, "on": True, "yes": True, "1": True}
_TRUTHS |= {"false": False, "off": False, "no": False, "0": False}


def parse_changes(assignments: list[str]) -> dict[str, Any]:
    """Return the changes in KEY=VALUE texts. None, from an empty value, removes a setting."""
    changes: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise CommandError(f"--set takes KEY=VALUE, like period_ms=500, not {assignment!r}")
        changes[key] = None if text.lower() in ("", "null", "none") else _value(key, text)
    return changes


def _value(key: str, text: str) -> Any:
    if key in _TEXT_KEYS:
        return text
    if key in _SWITCHES:
        return _TRUTHS.get(text.lower(), text)
    if key == "alarms":
        return _alarms(text)
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            pass
    return text  # the check refuses it by name


def _alarms(text: str) -> Any:
    try:
        rules = json.loads(text)
    except ValueError as error:
        raise CommandError(
            f"alarms is not valid JSON ({error}): keep its double quotes from the shell, as in "
            """--set 'alarms=[{"below": 3.3, "pin": 25}]'"""
        ) from None
    return [rules] if isinstance(rules, dict) else rules


def unset_switches(content: bytes) -> list[str]:
    """Return the switches that a new board has on, and that these settings do not mention."""
    return [key for key in _SWITCHES if key not in json.loads(content.decode("utf-8-sig"))]


def board_of(chip: Chip) -> str | None:
    """Return the folder that holds this chip's default settings, if there is one."""
    picos = {"RP2040": "pico_w" if chip.has_radio else "pico", "RP2350": "pico2"}
    name = picos.get(chip.family, chip.family.lower())
    return name if name in BOARDS else None


def board_named_by(machine_name: str) -> str:
    name = board_of(Chip(machine_name))
    if not name:
        raise CommandError(
            f"there are no defaults for {machine_name}: "
            f"take the nearest with --board ({', '.join(BOARDS)}) and choose a --pin"
        )
    return name


def updated(
    saved: bytes | None, board: str | None, changes: dict[str, Any], machine_name: str
) -> bytes:
    """Return the checked settings file. With nothing to change, that is the saved one."""
    source = saved
    if source is None:
        folder = bundle.BOARDS / (board or board_named_by(machine_name))
        source = (folder / "streamfit.json").read_bytes()
    try:
        before = json.loads(source.decode("utf-8-sig"))
        if not isinstance(before, dict):
            raise ValueError("it is not an object")
    except ValueError as error:
        raise CommandError(
            f"{PATH} on the board is not valid JSON ({error}): mend it with "
            f"`mpremote resume edit :{PATH}`, or remove it to get the defaults"
        ) from None
    after = {**before, **changes}
    for key, value in changes.items():
        if value is None and (key in before or key in DEFAULTS):
            del after[key]
    try:
        _check_pins(checked(after), Chip(machine_name))
    except (TypeError, ValueError) as error:
        raise CommandError(f"bad setting, so nothing was changed: {error}") from None
    if after == before:
        return source
    return json.dumps(after, indent=2, ensure_ascii=False).encode() + b"\n"


def _check_pins(settings: dict[str, Any], chip: Chip) -> None:
    if settings["pin"] is None:
        raise ValueError("no pin is set: choose one with --pin")
    chip.check_adc_pin(settings["pin"])
    for rule in settings["alarms"] or ():
        if rule.get("pin") is not None:
            check_pin(rule["pin"], chip, settings["pin"])
