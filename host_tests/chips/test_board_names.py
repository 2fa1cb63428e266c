"""Every official board's name gives the chip that MicroPython's own build makes it for."""

import re
from collections import defaultdict

import pytest

from streamfit.device._chip import Chip
from streamfit_cli.board.settings import board_of

pytestmark = pytest.mark.chips

FOLDERS = {
    "RP2040": ("pico", "pico_w"),
    "RP2350": ("pico2",),
    **{name: (name.lower(),) for name in ("ESP32", "ESP32S2", "ESP32S3", "ESP32C3", "ESP32C6")},
}
SETTING = re.compile(
    r'(\w+/boards/\w+)/.*(BOARD_NAME|MCU_NAME|IDF_TARGET|PICO_PLATFORM)[ =]+"?([^")]+)'
)


def official_boards(text):
    """Yield each `sys.implementation._machine`, with the chip that it is built for."""
    boards = defaultdict(lambda: defaultdict(list))
    for folder, key, value in (m.groups() for m in map(SETTING.match, text.splitlines()) if m):
        boards[folder][key].append(value)
    for folder, board in boards.items():
        if folder.startswith("rp2"):  # the port names the chip, as its platform in capitals
            names = [name.upper() for name in board["PICO_PLATFORM"] or ["rp2040"]]
            chips = [(name, name.removesuffix("-RISCV")) for name in names]
        else:
            [target] = board["IDF_TARGET"] or ["esp32"]
            chips = [(name, target.upper()) for name in board["MCU_NAME"]]
        assert chips and board["BOARD_NAME"], folder
        for name in board["BOARD_NAME"]:
            yield from ((f"{name} with {chip}", family) for chip, family in chips)


def test_every_official_board_is_recognised(release):
    boards = dict(official_boards(release.built("board-names.txt").read_text()))
    assert len(boards) > 60 and "TinyPICO with ESP32-PICO-D4" in boards
    for name, family in boards.items():
        chip = Chip(name)
        if family in FOLDERS:
            assert (name, chip.family) == (name, family)
            assert board_of(chip) in FOLDERS[family], name
        else:  # such as the ESP32-C2, which must not pass for a classic ESP32
            assert chip.family not in FOLDERS and board_of(chip) is None, name
