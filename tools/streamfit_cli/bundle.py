"""The files that go on a board, found in a checkout or in the installed package.

MicroPython's build imports this too, with nothing installed: see boards/library.py.
"""

import functools
import hashlib
import importlib.util
import json
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import streamfit

from .packing.folding import folded
from .packing.inlining import inlined
from .packing.linking import imported_as, linked
from .packing.lookups import with_preamble
from .packing.naming import renamed, shortened

_PACKAGED = Path(__file__).with_name("bundled")
_ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2]
_LIBRARY = Path(streamfit.__file__).parent

BOARDS = _ROOT / "boards"
MAIN_PY = _ROOT / "firmware" / "main.py"
SECTOR_BYTES = 4096  # what a flash chip erases at once, and a block of its file system
FROZEN_STAMP = "streamfit_frozen"  # a module beside a frozen library, whose SOURCES is its hash


def sources() -> dict[str, bytes]:
    """Return the library's source files by their path on a board, with Unix line ends."""
    return {
        f"lib/streamfit/{path.relative_to(_LIBRARY).as_posix()}": path.read_text("utf-8").encode()
        for path in sorted(_LIBRARY.rglob("*.py"))
    }


def sources_hash() -> str:
    return hashlib.sha256(repr(sorted(sources().items())).encode()).hexdigest()[:16]


def stage_for_freezing(folder: Path) -> None:
    """Leave in a folder only the modules that a firmware should freeze."""
    modules = {
        name.removeprefix("lib/"): folded(text.decode()).encode()
        for name, text in sources().items()
    }
    modules[FROZEN_STAMP + ".py"] = f"SOURCES = {sources_hash()!r}\n".encode()
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in modules.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text)


def can_compile() -> bool:
    """Some computers have no mpy-cross: see hatch_build.py."""
    return importlib.util.find_spec("mpy_cross") is not None


@functools.cache
def _joined() -> dict[str, str]:
    modules = {}
    for path, source in sources().items():
        module = path.removeprefix("lib/").removesuffix(".py").replace("/", ".")
        modules[module] = inlined(folded(source.decode()))
    return linked(modules)


@functools.cache
def short_names() -> dict[str, str]:
    """Return what each private name is in the .mpy files."""
    return shortened(_joined())


@functools.cache
def packed() -> dict[str, str]:
    """Return the text of each .mpy file, by its module's name."""
    return {
        name: with_preamble(renamed(name, text, short_names())) for name, text in _joined().items()
    }


@functools.cache
def compiled(architecture: str | None) -> dict[str, bytes]:
    """Return the library as .mpy files. With no architecture, the viper kernels are left out."""
    return {
        # A traceback shows the module's name: the board holds that already, and not its path.
        f"lib/{module.replace('.', '/')}.mpy": mpy(imported_as(module), text.encode(), architecture)
        for module, text in packed().items()
        if architecture or "@micropython." not in text
    }


def mpy(name: str, text: bytes, architecture: str | None = None) -> bytes:
    """Compile one module. Its tracebacks show `name` and each function, but not the line.

    Line numbers would take a monitor 1 to 2 KB of heap.
    """
    import mpy_cross

    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "module.py"), Path(folder, "module.mpy")
        source.write_bytes(text)
        command = [mpy_cross.mpy_cross, "-O3", "-s", name, "-o", output, source]
        subprocess.run(command + [f"-march={architecture}"] * bool(architecture), check=True)
        return output.read_bytes()


def startup(**settings: object) -> dict[str, bytes]:
    """Return the files that start a monitor with these settings at power-up."""
    return {"main.py": MAIN_PY.read_bytes(), "streamfit.json": json.dumps(settings).encode()}


def file_system(files: Mapping[str, bytes], sectors: int) -> bytes:
    """Return a Pico's littlefs of this size, with these files in it."""
    from littlefs import LittleFS  # comes with the extras `emulator` and `image`

    disk: Any = LittleFS(
        block_size=SECTOR_BYTES, block_count=sectors, prog_size=256, disk_version=0x00020000
    )
    for name, content in files.items():
        if "/" in name:
            disk.makedirs(str(PurePosixPath(name).parent), exist_ok=True)
        with disk.open(name, "wb") as file:
            file.write(content)
    return bytes(disk.context.buffer)
