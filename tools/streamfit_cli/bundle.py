"""The files that go on a board, found in a checkout or in the installed package."""

import functools
import json
import re
import subprocess
import tempfile
from pathlib import Path

import mpy_cross

import streamfit

_PACKAGED = Path(__file__).with_name("bundled")
_ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2]
_LIBRARY = Path(streamfit.__file__).parent
_PRIVATE_NUMBER = re.compile(rb"^(_[A-Z_]+) = (\d[\d_]*(?: << \d+)?)(?=$|  #)", re.MULTILINE)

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
        name.removesuffix(".py") + ".mpy": mpy(_module_name(name), _folded(text), architecture)
        for name, text in sources().items()
        if architecture or b"@micropython." not in text
    }


def _folded(source: bytes) -> bytes:
    """Show the compiler what is constant, so that a board holds neither its name nor dead code.

    The source cannot say so, since CPython has no const().
    """
    source = source.replace(b"\nTYPE_CHECKING = False\nif TYPE_CHECKING:", b"\n\nif False:")
    return _PRIVATE_NUMBER.sub(rb"\1 = const(\2)", source)


def _module_name(path: str) -> str:
    """For tracebacks. The board holds this string already, while each path would take heap."""
    return path.removeprefix("lib/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def mpy(name: str, text: bytes, architecture: str | None = None) -> bytes:
    """Compile one module. Its tracebacks show `name` and each function, but not the line.

    Line numbers would take a monitor 1 to 2 KB of heap.
    """
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "module.py"), Path(folder, "module.mpy")
        source.write_bytes(text)
        command = [mpy_cross.mpy_cross, "-O3", "-s", name, "-o", output, source]
        subprocess.run(command + [f"-march={architecture}"] * bool(architecture), check=True)
        return output.read_bytes()


def startup(**settings: object) -> dict[str, bytes]:
    """Return the files that start a monitor with these settings at power-up."""
    return {"main.py": MAIN_PY.read_bytes(), "streamfit.json": json.dumps(settings).encode()}
