"""Find the MicroPython runtimes in the user's cache, and build them where that is possible."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from .. import terminal
from ..errors import CommandError
from .qemu import CORES

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "streamfit"
FOLDER = Path(os.environ.get("STREAMFIT_RUNTIMES") or _CACHE)
PICO_FIRMWARE = FOLDER / "pico.uf2"
MICROPYTHON_F32 = FOLDER / "micropython-f32"
NEWER = FOLDER / "newer"  # the same, from Debian's next release; those above are 1.25
_OFFICIAL = "1.25.0"


def build_obstacle() -> str | None:
    """Say why this machine cannot build the runtimes, or None if it can."""
    try:
        debian = platform.freedesktop_os_release()["ID"] == "debian"
    except OSError:
        debian = False
    if not debian or platform.machine() != "x86_64":
        return "they are built from Debian's packages, on x86-64 Debian only"
    missing = [tool for tool in ("gcc", "g++", "make", "cmake", "xz") if not shutil.which(tool)]
    if missing:
        return f"no {', '.join(missing)}: run `sudo apt install build-essential cmake`"
    return None


def build(*targets: Path, **environment: str) -> bool:
    """Build those that are missing, as build_runtimes.sh describes. Say whether all are there."""
    if missing := [target.relative_to(FOLDER) for target in targets if not target.exists()]:
        script = Path(__file__).with_name("build_runtimes.sh")
        subprocess.run(
            ["bash", script, FOLDER, *missing], stdout=sys.stderr, env=os.environ | environment
        )
    return all(target.exists() for target in targets)


def build_if_missing(*targets: Path) -> None:
    if all(target.exists() for target in targets):
        return
    if obstacle := build_obstacle():
        terminal.note(f"Not building the MicroPython runtimes: {obstacle}.")
        return
    terminal.note(f"Building MicroPython into {FOLDER}. This happens once, and takes minutes.")
    if not build(*targets):
        raise CommandError("could not build MicroPython: see above, or pass --firmware FILE.uf2")


def build_for_chip_tests() -> None:
    names = ["version.txt", "board-names.txt", "pico.uf2"]
    names += [f"micropython-{chip}" for chip in CORES]
    build_if_missing(*(FOLDER / name for name in names))
    # Debian's next release changes under us, so what no longer builds there is only reported.
    for name in names:
        if not build_obstacle() and not build(NEWER / name):
            terminal.note(f"The newer MicroPython's {name} did not build: its tests will skip.")


def pico_firmware() -> Path:
    """Return the Pico image built here, or else MicroPython's official one."""
    build_if_missing(PICO_FIRMWARE)
    if PICO_FIRMWARE.exists():
        return PICO_FIRMWARE
    from rp2040py.boards import BOARDS, resolve_firmware

    terminal.note("Using MicroPython's official image for the Pico.")
    try:
        return Path(str(resolve_firmware(BOARDS["pico"], "micropython", _OFFICIAL).image))
    except Exception as error:  # rp2040py documents no exception for a failed download
        raise CommandError(
            f"could not fetch MicroPython {_OFFICIAL} ({error}): "
            "download the Pico's .uf2 from micropython.org and pass --firmware FILE.uf2"
        ) from error


if __name__ == "__main__":
    if sys.argv[1:] == ["chips"]:
        build_for_chip_tests()
    else:
        build_if_missing(*(FOLDER / name for name in sys.argv[1:]))
