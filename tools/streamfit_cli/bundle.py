"""The files that go on a board, found in a checkout or in the installed package."""

import functools
import json
import subprocess
import tempfile
from pathlib import Path

import mpy_cross

import streamfit

_PACKAGED = Path(__file__).with_name("bundled")
_ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2]
_LIBRARY = Path(streamfit.__file__).parent

BOARDS = _ROOT / "boards"
MAIN_PY = _ROOT / "firmware" / "main.py"


def sources() -> dict[str, bytes]:
    """Return the library's source files by their path on a board."""
    return {
        f"lib/streamfit/{path.relative_to(_LIBRARY).as_posix()}": path.read_bytes()
        for path in sorted(_LIBRARY.rglob("*.py"))
    }


@functools.cache
def compiled(architecture: str | None) -> dict[str, bytes]:
    """Return the library as .mpy files. With no architecture, the viper kernels are left out."""
    return {
        name.removesuffix(".py") + ".mpy": mpy(_module_name(name), text, architecture)
        for name, text in sources().items()
        if architecture or b"@micropython." not in text
    }


def _module_name(path: str) -> str:
    """For tracebacks. The board holds this string already, while each path would take heap."""
    return path.removeprefix("lib/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def mpy(name: str, text: bytes, architecture: str | None = None) -> bytes:
    """Compile one module. Its tracebacks show `name`."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "module.py"), Path(folder, "module.mpy")
        source.write_bytes(text)
        command = [mpy_cross.mpy_cross, "-s", name, "-o", output, source]
        subprocess.run(command + [f"-march={architecture}"] * bool(architecture), check=True)
        return output.read_bytes()


def startup(**settings: object) -> dict[str, bytes]:
    """Return the files that start a monitor with these settings at power-up."""
    return {"main.py": MAIN_PY.read_bytes(), "streamfit.json": json.dumps(settings).encode()}
