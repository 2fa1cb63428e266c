import textwrap

import pytest

from on_board.exact_text import single, text
from packed import with_short_names

_PRELUDE = """
import streamfit
from exact_text import single, text

def statistics(fit):
    return fit.coefficients, fit.stderrs, fit.r2, fit.residual_sd

def refusal(action, *arguments):
    try:
        action(*arguments)
    except (ValueError, TypeError, OSError) as error:
        return "%s: %s" % (type(error).__name__, error)
"""


def _asker(run, prelude):
    def ask(code, options=None, **values):
        given = "".join(f"{name} = {text(value)}\n" for name, value in values.items())
        program = prelude + given + textwrap.dedent(code) + "\nprint(text(answer))"
        return eval(run(program, **options or {}), {"single": single})

    return ask


@pytest.fixture
def ask(micropython):
    """Run code in single precision with these variables set, and return its `answer`."""
    return _asker(micropython, _PRELUDE)


@pytest.fixture(scope="module")
def ask_pico(new_pico, repository):
    """The same, on an emulated Pico. Starting one is slow, so a module's tests share it."""
    helper = (repository / "host_tests" / "on_board" / "exact_text.py").read_bytes()
    pico = new_pico({"exact_text.py": helper})
    pico.run(_PRELUDE)
    return _asker(lambda code: pico.run(with_short_names(code)), "")
