import textwrap

import pytest

from packed import with_short_names
from streamfit_cli import bundle

PRELUDE = """
import fast_path_cases as cases
from streamfit import LinearRegression
assert LinearRegression.fast_path is True
"""


@pytest.fixture(scope="session")
def board_files(repository):
    source = repository / "host_tests" / "on_board" / "fast_path_cases.py"
    text = with_short_names(source.read_text(encoding="utf-8"))
    return {"fast_path_cases.mpy": bundle.mpy(source.name, text.encode())}


def _runner(pico):
    return lambda code: pico.run(with_short_names(PRELUDE + textwrap.dedent(code)), limit_s=3)


@pytest.fixture(scope="session")
def pico(new_pico, board_files):
    return new_pico(board_files)


@pytest.fixture(scope="session")
def on_pico(pico):
    """Run code on an emulated Pico that has the library as .mpy. The tests share it."""
    return _runner(pico)


@pytest.fixture(scope="session")
def on_pico_from_source(new_pico, board_files):
    """Like on_pico, but the board compiles the kernels: it prefers a .py to a .mpy."""
    kernels = {
        f"lib/{module.replace('.', '/')}.py": text.encode()
        for module, text in bundle.packed().items()
        if "@micropython." in text
    }
    run = _runner(new_pico({**board_files, **kernels}))
    assert run("from streamfit._exact import kernel; print(kernel.__file__)").endswith(".py\n")
    return run


@pytest.fixture(params=["source", "mpy"])
def on_unix(request, micropython):
    """Run code on the 32-bit MicroPython, with the library as source and as .mpy."""
    compiled = request.param == "mpy"
    return lambda code: micropython(PRELUDE + textwrap.dedent(code), compiled=compiled)


@pytest.fixture(params=["on_pico", "on_pico_from_source"])
def on_either_pico(request):
    return request.getfixturevalue(request.param)
