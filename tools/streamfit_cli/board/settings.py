"""The settings that a flash leaves on a board: its own or the defaults, with the user's changes."""

import json
from typing import Any

from .. import bundle
from ..errors import CommandError
from .device import DEFAULTS, check_pin, checked, chip_of

PATH = "/streamfit.json"
BOARDS = sorted(path.parent.name for path in bundle.BOARDS.glob("*/streamfit.json"))
_TEXT_KEYS = ("unit", "model", "name")


def parse_changes(assignments: list[str]) -> dict[str, Any]:
    """Return the changes in KEY=VALUE texts. None, from an empty value, removes a setting."""
    changes: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise CommandError(f"--set takes KEY=VALUE, like period_ms=500, not {assignment!r}")
        if text.lower() in ("", "null", "none"):
            changes[key] = None
        else:
            changes[key] = text if key in _TEXT_KEYS else _number(text)
    return changes


def _number(text: str) -> int | float | str:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            pass
    return text  # the check refuses it by name


def board_named_by(machine_name: str) -> str:
    chip = chip_of(machine_name)
    name = {"RP2040": "pico", "RP2350": "pico2"}.get(chip, chip.lower())
    if name == "pico" and " W with " in machine_name:
        name = "pico_w"
    if name not in BOARDS:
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
        pin = checked(after)["pin"]
        if pin is None:
            raise ValueError("no pin is set: choose one with --pin")
        check_pin(pin, machine_name)
    except (TypeError, ValueError) as error:
        raise CommandError(f"bad setting, so nothing was changed: {error}") from None
    if after == before:
        return source
    return json.dumps(after, indent=2, ensure_ascii=False).encode() + b"\n"
