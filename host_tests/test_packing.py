"""What is done to the source on its way to .mpy changes nothing that a program can see."""

import ast
import gc
import inspect
import re
import textwrap

import pytest

import streamfit
from streamfit import regressino
from streamfit._models.fit import Fit
from streamfit._trend.settling_fit import SettlingFit
from streamfit.device import Monitor, boot, burst
from streamfit.device._alarms import Alarm
from streamfit.device._calibration import Calibration
from streamfit.device._settle import Settled
from streamfit_cli import bundle
from streamfit_cli.packing import linking
from streamfit_cli.packing.folding import folded
from streamfit_cli.packing.inlining import inlined
from streamfit_cli.packing.naming import renamed, shortened


def result(text):
    scope = {}
    exec(text, scope)
    return scope["main"]()


def test_only_private_integers_and_the_typing_flag_are_folded():
    kept = 'TEXT = """\n_QUOTED = 1\n"""\nPUBLIC = 1\n_SHARE = 0.5\n_FLAG = True\n'
    source = "TYPE_CHECKING = False\n\nif TYPE_CHECKING:\n    import typing\n_TOP = 1 << 9  # é\n"
    expected = "pass\n\nif False:\n    import typing\n_TOP = const(1 << 9)  # é\n"
    assert folded(kept + source) == kept + expected


@pytest.mark.parametrize(
    "body, left",
    [
        ("return [x * x for x in xs if x > 1], x", 0),
        ("xs = [y for x in xs for y in range(x) if y]\nreturn xs, x", 0),
        ("return [xs for xs in xs], xs", 0),
        ("return 'é', sum(\n    [a - b for a, b in zip(xs, xs[1:])]\n) + 1", 0),
        (
            "t = []\nfor x in [-x for x in xs]:\n    t = [u for u in t + [x]]\nreturn t",
            0,
        ),
        ("return xs.pop(), [x for x in xs]", 1),
        ("return xs[0], [xs.pop(0) for _ in (1, 2)]", 1),
        ("return x or [1 / 0 for _ in xs]", 1),
        ("return x if x else [1 / 0 for _ in xs]", 1),
        ("return 0 > x > len([1 / 0 for _ in xs])", 1),
        ("if x:\n    return x\nelif [1 / 0 for _ in xs]:\n    pass", 1),
        ("while [x for x in xs]:\n    xs.pop()\nreturn xs", 1),
        ("if not x: return [1 / 0 for _ in xs]", 1),
        ("return [f() for f in [lambda: x for x in xs]]", 2),
    ],
)
def test_a_comprehension_is_written_out_only_where_that_is_the_same(body, left):
    source = "def main(x=7, xs=None):\n    xs = [1, 2, 3]\n" + textwrap.indent(body, "    ") + "\n"
    text = inlined(source)
    assert result(text) == result(source)
    assert sum(isinstance(node, ast.ListComp) for node in ast.walk(ast.parse(text))) == left


@pytest.mark.parametrize(
    "first, second, why",
    [
        ("_LIMIT = 1\n", "_LIMIT = 2\n", "both define _LIMIT"),
        ("def abs(x): pass\n", "", "builtins and .* both define abs"),
        ("size = 1\n", "from . import a\ndef f(size): return a.size\n", "has a size of its own"),
    ],
)
def test_modules_that_would_share_a_name_are_not_joined(monkeypatch, first, second, why):
    monkeypatch.setattr(linking, "_GROUPS", {"b": "a b"})
    with pytest.raises(ValueError, match=why):
        linking.linked({"streamfit.a": first, "streamfit.b": second})


def test_short_names_keep_a_program_working(micropython):
    source = textwrap.dedent("""
        from collections import namedtuple
        Pair = namedtuple("Pair", ("left", "right"))
        class Base:
            def __init__(self): self._first, self.by_text = 1, 2
            def count(self): return [self._first].count(1)
        class Child(Base):
            _second = 3
            def _both(self, extra=0): return Pair(self._first, self._second + extra)
        def main():
            child = Child()
            child.from_outside = 5
            return (
                tuple(child._both(extra=1)), child._both().right, getattr(child, "by_text"),
                child.count(), child.from_outside,
            )
    """)
    short = shortened({"streamfit.a": source})
    assert {"Base", "_first", "_both", "right"} <= set(short)
    assert len(set(short.values())) < len(short)
    program = renamed("streamfit.a", source + "print(main())", short)
    assert micropython(program) == "((1, 4), 3, 2, 1, 5)\n"


def test_no_object_of_a_monitor_has_two_names_that_become_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    readings = (4 - i / 1000 + i % 7 / 500 for i in range(500))
    monitor = Monitor(lambda: next(readings), battery="li-ion", log_s=60)
    monitor.alarm(below=3, within_s=600)
    for _ in range(500):
        monitor.step(1000)
    kept_alive = monitor._status(), monitor.fit(), monitor.calibration
    ours = [each for each in gc.get_objects() if str(type(each).__module__)[:10] == "streamfit."]
    assert len({type(each) for each in ours}) > 30 and kept_alive[0] in ours
    for each in ours:
        names = [bundle.short_names().get(name, name) for name in dir(each)]
        assert len(set(names)) == len(names), type(each)


def test_the_names_that_users_are_shown_stay(repository):
    pages = [repository / "README.md", *(repository / "docs").glob("*.md")]
    pages += (repository / "examples").glob("*.py")
    text = "".join(page.read_text("utf-8") for page in pages if page.name != "internals.md")
    of_ours = r"\b(?:monitor|alarm|calibration|model|line|curve|window|table|fit)"
    shown = set(re.findall(of_ours + r"(?:\(\))?\.(\w+)", text) + re.findall(r"`(\w+)\(", text))
    assert len(shown) > 60
    assert shown & set(bundle.short_names()) == set()


def test_the_members_and_keywords_of_public_classes_stay():
    classes = [getattr(streamfit, name) for name in streamfit.__all__] + [
        *vars(regressino).values()
    ]
    classes += [Monitor, Alarm, Calibration, Settled, Fit, SettlingFit, boot, burst]
    names = set()
    for each in filter(callable, classes):
        if not getattr(each, "__module__", "").startswith(("streamfit._exact", "math")):
            members = {name: getattr(each, name) for name in dir(each) if name[0] != "_"}
            names.update(members)
            for function in filter(inspect.isfunction, [each, each.__init__, *members.values()]):
                names.update(inspect.signature(function).parameters)
    assert {"correlation", "timeout_s", "final", "through_origin"} <= names
    assert names & set(bundle.short_names()) == set()


def test_no_name_of_micropythons_own_objects_is_shortened(new_pico):
    theirs = new_pico().run(
        "import machine, rp2, select, sys, os, io, array\n"
        "def generator(): yield\n"
        "for each in (machine.Pin, machine.ADC, machine.Timer, rp2.DMA, select.poll(), sys.stdin,"
        " sys.stdin.buffer, sys.implementation, open('file', 'wb'), io.BytesIO, generator(),"
        " OSError(1), memoryview, array.array, range(1), str, bytes, list, tuple, dict, set):\n"
        " print(*dir(each))"
    )
    used = {
        node.attr
        for text in bundle.sources().values()
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Attribute)
    }
    assert {"read_u16", "send", "seek"} <= used & set(theirs.split())
    assert used & set(theirs.split()) & set(bundle.short_names()) == set()
