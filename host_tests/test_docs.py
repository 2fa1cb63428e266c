"""The code in the README and in docs/ is run here.

pycon    doctest under CPython; after `<!-- on the board -->`, typed into the emulated Pico
console  run, with `...` for omitted output
sh       each `streamfit` line must parse, since most need a board
"""

import doctest
import random
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from streamfit_cli import bundle
from streamfit_cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "boards" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(?:<!-- (on the board.*) -->\n)?```(\w+)\n((?s:.*?))^```$", re.MULTILINE)
NUMBER = re.compile(r" *[-+]?\d+(\.\d+)?(e[-+]?\d+)?")


def blocks(page, language, on_board=False):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [
        (mark, code) for mark, kind, code in found if (kind, bool(mark)) == (language, on_board)
    ]


def pages_with(language, on_board=False):
    pages = [page for page in PAGES if blocks(page, language, on_board)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


def matches(expected, output):
    return doctest.OutputChecker().check_output(expected, output, doctest.ELLIPSIS)


@pages_with("pycon")
def test_python_sessions(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "\n".join(code for _, code in blocks(page, "pycon"))
    session = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session)
    assert attempted and not failed


@pages_with("pycon", on_board=True)
def test_board_sessions(page, new_pico):
    """Readings are noisy, so any number matches any other."""
    noise, held = random.Random(1), []
    pico = new_pico(
        bundle.startup(pin=26, average=8),
        signal=lambda s: (held[-1] if held else 2.8 - 0.004 * s) + noise.gauss(0, 0.002),
    )
    pico.wait(5)
    for mark, code in blocks(page, "pycon", on_board=True):
        held += map(float, re.findall(r"([\d.]+) V", mark))
        for example in doctest.DocTestParser().get_examples(code):
            output = pico.type(example.source.strip())
            assert matches(NUMBER.sub("#", example.want), NUMBER.sub("#", output)), output


@pytest.mark.slow
@pages_with("console")
def test_shell_sessions(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for _, code in blocks(page, "console"):
        for command, expected in re.findall(r"^\$ streamfit (.*)\n((?:(?!\$ ).*\n)*)", code, re.M):
            output = subprocess.check_output(
                [sys.executable, "-m", "streamfit_cli", *shlex.split(command)],
                cwd=tmp_path,
                encoding="utf-8",
            )
            # A line of `...` may stand for no lines at all.
            assert matches(expected.replace("...\n", "..."), output), output


@pages_with("sh")
def test_commands_parse_and_make_targets_exist(page):
    commands = typer.main.get_command(app).commands
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    for _, code in blocks(page, "sh"):
        for program, first, *rest in (
            shlex.split(line, comments=True) for line in code.splitlines()
        ):
            if program == "streamfit":
                commands[first].make_context(first, rest)
            assert program != "make" or first in (*targets, "-C")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
