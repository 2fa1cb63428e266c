"""Fixtures for the three tiers: CPython, 32-bit single-precision MicroPython, an emulated Pico."""

import os
import signal
import subprocess
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings

from packed import with_short_names
from streamfit_cli import bundle
from streamfit_cli.emulator import runtimes
from streamfit_cli.emulator.pico import Pico

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

REPOSITORY = Path(__file__).parents[1]


def pytest_configure():
    # A background job ignores SIGINT, and so would every command that a test stops with Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        # The second asks for its Pico only once it runs.
        on_pico = {"pico_firmware", "on_either_pico"} & set(item.fixturenames)
        if on_pico:
            item.add_marker("slow")
        if on_pico or item.get_closest_marker("chips"):
            item.add_marker(pytest.mark.timeout(900))  # an emulator crawls on a busy machine
    # At the end, the long tests would leave a core idle.
    items.sort(key=lambda item: not item.get_closest_marker("slow"))


def _runtime(path):
    if not path.exists():
        reason = runtimes.build_obstacle() or "`make test` builds it"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {path.name}: {reason}")
    return path


@pytest.fixture(scope="session")
def repository():
    return REPOSITORY


@pytest.fixture(scope="session")
def data_dir():
    folder = os.environ.get("STREAMFIT_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("STREAMFIT_DATA does not name a folder of reference data")
    return Path(folder)


@pytest.fixture(scope="session")
def compiled_for_x86(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mpy")
    for name, content in bundle.compiled("x86").items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for helper in (REPOSITORY / "host_tests" / "on_board").glob("*.py"):
        text = with_short_names(helper.read_text(encoding="utf-8"))
        (folder / "lib" / helper.name).write_text(text, encoding="utf-8")
    return folder / "lib"


@pytest.fixture
def micropython(tmp_path, compiled_for_x86):
    """Run code in tmp_path on the single-precision MicroPython, and return what it printed.

    It can import the library, and the helpers in host_tests/on_board.
    """
    program = _runtime(runtimes.MICROPYTHON_F32)

    def run(code, *, compiled=False, heap="8M"):
        library = compiled_for_x86 if compiled else REPOSITORY / "firmware"
        script = tmp_path / "script.py"
        code = textwrap.dedent(code)
        script.write_text(with_short_names(code) if compiled else code, encoding="utf-8")
        done = subprocess.run(
            [program, "-X", f"heapsize={heap}", script],
            env={"MICROPYPATH": f"{library}:{REPOSITORY / 'host_tests' / 'on_board'}"},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def pico_firmware():
    return _runtime(runtimes.PICO_FIRMWARE)


@pytest.fixture(scope="session")
def new_pico(pico_firmware):
    """Power up an emulated Pico that holds the library as .mpy, or else `library`, and `files`."""

    def power_up(files=None, *, library=None, **options):
        library = bundle.compiled("armv6m") if library is None else library
        return Pico(pico_firmware, {**library, **(files or {})}, **options)

    return power_up
