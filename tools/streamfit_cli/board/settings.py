"""The settings that a flash leaves on a board: its own or the defaults, with the user's changes."""

import copy
import json
from typing import Any

import yaml

from .. import bundle, units
from ..errors import CommandError
from .device import DEFAULTS, Chip, check_entry, checked, entries_of, name_of, split_read

PATH = "/streamfit.json"
BOARDS = sorted(path.parent.name for path in bundle.BOARDS.glob("*/streamfit.json"))
_TEXT_KEYS = ("unit", "model", "name", "shape", "read")
_SWITCHES = ("robust", "since_change")
_TRUTHS = {"true": True, "on": True, "yes": True, "1": True}
_TRUTHS |= {"false": False, "off": False, "no": False, "0": False}
_LISTS_OF_MAPPINGS = ("alarms", "monitors")
# These describe one kind of sensor, and would be wrong for the other.
_SENSOR_KEYS = ("pin", "read", "atten", "divider", "average", "noise")
_NOTHING = ("", "null", "none")


def parse_changes(assignments: list[str]) -> dict[str, Any]:
    """Return the changes in KEY=VALUE texts. None, from an empty value, removes a setting."""
    changes: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise CommandError(f"--set takes KEY=VALUE, like period_ms=500, not {assignment!r}")
        changes[key] = None if text.lower() in _NOTHING else _value(key, text)
    return changes


def _value(key: str, text: str) -> Any:
    if key in _TEXT_KEYS or not text.startswith(("[", "{")):
        return _typed(key, text)
    try:
        value = _typed(key, _structure(text))
    except (yaml.YAMLError, RecursionError):
        raise CommandError(
            f"{key} is not a whole list or mapping: {text[:80]!r}. Put double quotes around it "
            'all, as in --set "alarms=[{below: 3.3, within_s: 2h}]"'
        ) from None
    return [value] if key in _LISTS_OF_MAPPINGS and isinstance(value, dict) else value


def _structure(text: str) -> Any:
    """Read JSON, or else YAML, which needs none of the quotes that Windows' shells take away."""
    try:
        return json.loads(text)
    except ValueError:
        return _from_yaml(yaml.compose(text, yaml.BaseLoader))


def _from_yaml(node: Any) -> Any:
    """Leave scalars as text for their key to type, since YAML makes `no` false and `1e-3` text."""
    if isinstance(node, yaml.ScalarNode):
        return None if node.value in ("", "null") and not node.style else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_from_yaml(item) for item in node.value]
    mapping = {}
    for key_node, value_node in node.value:
        key, value = str(_from_yaml(key_node)), _from_yaml(value_node)
        if value is None and ":" in key:  # to YAML, {below:3.3} is one key with no value
            key, text = key.split(":", 1)
            value = None if text == "null" else text
        mapping[key] = value
    return mapping


def _typed(key: str, value: Any) -> Any:
    """Return what a value means under its key. Text that means nothing is left for the checks."""
    if isinstance(value, list):
        return [_typed(key, item) for item in value]
    if isinstance(value, dict):
        return {inner: _typed(inner, item) for inner, item in value.items()}
    if not isinstance(value, str) or key in _TEXT_KEYS:
        return value
    if key in _SWITCHES:
        return _TRUTHS.get(value.lower(), value)
    if key.endswith("_s"):
        return units.seconds(value, key)
    if key.endswith("_ms"):
        return units.milliseconds(value, key)
    if key.startswith("slope_"):
        return units.per_second(value, key)
    number = units.number(value)
    return value if number is None else number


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
    saved: bytes | None,
    board: str | None,
    changes: dict[str, Any],
    machine_name: str,
    name: str | None = None,
    remove: bool = False,
) -> bytes:
    """Return the checked settings file. With nothing to change, that is the saved one.

    The changes are for the monitor of that name, which is added if it is new, or else the first.
    """
    source = _defaults(board or board_named_by(machine_name)) if saved is None else saved
    before, changes = _parsed(source), dict(changes)
    after = copy.deepcopy(before)
    if "monitors" in changes:
        if name:
            raise CommandError("--set monitors gives the whole list, so it takes no --name")
        listed = changes.pop("monitors")
        if saved is None and listed and not changes:  # nobody asked for the default pin
            after.clear()
        after["monitors"] = listed
    first_on_top = bool(after.keys() - {"monitors"})
    entries = entries_of(after)
    place = _place_of(name, entries)
    if remove:
        if place is None or len(entries) == 1:
            raise CommandError(f"cannot remove {name}: the board has {_listed(entries)}")
        del entries[place]
    elif place is not None:
        if isinstance(entries[place], dict):
            _change(entries[place], changes)
    elif saved is None:
        _change(entries[0], {"name": name, **changes})
    elif changes.get("pin") is None and changes.get("read") is None:
        raise CommandError(
            f"no monitor is named {name!r}: the board has {_listed(entries)}. "
            "To add one, give it --pin or --set read=MODULE.FUNCTION"
        )
    else:
        usual = board or board_of(Chip(machine_name))
        entries.append({"name": name, **(_parsed(_defaults(usual)) if usual else {})})
        _change(entries[-1], changes)
    _check(entries, Chip(machine_name))
    if entries == entries_of(before):
        return source
    after = {"monitors": entries}
    if first_on_top or len(entries) == 1:
        after = entries[0] | ({"monitors": entries[1:]} if entries[1:] else {})
    return json.dumps(after, indent=2, ensure_ascii=False).encode() + b"\n"


def monitors_in(file: bytes) -> list[Any]:
    """Return each monitor's settings, the first one's first."""
    return entries_of(_parsed(file))


def _defaults(board: str) -> bytes:
    return (bundle.BOARDS / board / "streamfit.json").read_bytes()


def _parsed(file: bytes) -> dict[str, Any]:
    try:
        settings = json.loads(file.decode("utf-8-sig"))
        if not isinstance(settings, dict):
            raise ValueError("it is not an object")
    except ValueError as error:
        raise CommandError(
            f"{PATH} on the board is not valid JSON ({error}): mend it with "
            f"`mpremote resume edit :{PATH}`, or remove it to get the defaults"
        ) from None
    return settings


def _place_of(name: str | None, entries: list[Any]) -> int | None:
    names = [name_of(entry) for entry in entries]
    if name is not None and name in names:
        return names.index(name)
    return 0 if name in (None, "monitor") else None


def _listed(entries: list[Any]) -> str:
    names = [name_of(entry) or "monitor" for entry in entries]
    return ", ".join(names) if names[1:] else f"only {names[0]}"


def _change(entry: dict[str, Any], changes: dict[str, Any]) -> None:
    other_kind = "pin" if entry.get("read") else "read"
    if changes.get(other_kind) is not None:
        for key in _SENSOR_KEYS:
            entry.pop(key, None)
    for key, value in changes.items():
        if value is None and (key in entry or key in DEFAULTS or key == "read"):
            entry.pop(key, None)
        else:
            entry[key] = value


def _check(entries: list[Any], chip: Chip) -> None:
    inputs = [entry.get("pin") for entry in entries if isinstance(entry, dict)]
    for place, entry in enumerate(entries):
        try:
            check_entry(entry, entries[:place])
            _check_monitor(dict(entry), chip, inputs)
        except (TypeError, ValueError) as error:
            which = f"{name_of(entry) or f'number {place + 1}'}: " if entries[1:] else ""
            raise CommandError(f"bad setting, so nothing was changed: {which}{error}") from None


def _check_monitor(entry: dict[str, Any], chip: Chip, inputs: list[Any]) -> None:
    read = entry.pop("read", None)
    settings = checked(entry)
    pin = settings["pin"]
    if read is None and pin is None:
        raise ValueError("no pin is set: choose one with --pin, or --set read=MODULE.FUNCTION")
    if read is None:
        chip.check_adc_pin(pin)
    elif pin is None:
        split_read(read)
    else:
        raise ValueError("give either read or pin, not both")
    for rule in settings["alarms"] or ():
        if (output := rule.get("pin")) is not None:
            chip.check_output_pin(output, pin)
            if output in inputs:
                raise ValueError(f"an alarm cannot drive pin {output}, which another monitor reads")
