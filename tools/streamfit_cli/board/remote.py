"""A monitor on a board, by name. Every string of code or request that is sent to it is here."""

import base64
import re
from typing import Annotated, Any, NamedTuple

import typer

import streamfit

from .. import terminal
from ..errors import CommandError
from . import files
from .connection import Board, Refusal
from .device import FACTS_FORMAT, Status, split_read

NameOption = Annotated[
    str | None,
    typer.Option(
        "--name", metavar="NAME", help="Which monitor, by its name setting or its variable."
    ),
]
InterruptOption = Annotated[
    bool, typer.Option("--interrupt", help="Stop a program that does not call monitor.poll().")
]

BOOT = "from streamfit.device import boot\nmonitor = boot()"
_SETTLE_WAIT_S = 60  # the board gives up after 30

# These leave nothing among the user's globals.
_RUNNING = "getattr(__import__('sys').modules.get('streamfit.device._monitor'), 'running', ())"
_GLOBALS = "[(k, m) for k, m in globals().items() if hasattr(type(m), '_facts')]"
_MONITORS = f"[(id(m), k) for k, m in {_GLOBALS} + [(None, m) for m in {_RUNNING}]]"
_VERSION = "getattr(__import__('sys').modules.get('streamfit'), '__version__', None)"
_HAS_RUN = "'streamfit.device' in __import__('sys').modules"
_ABSENT = "[(k, repr(m)) for k, m in globals().items() if type(m).__name__ == 'Absent']"
# The mark that this leaves on the monitor is gone after a reboot.
_FACTS = "(lambda m: (m._facts(), hasattr(m, '_watched'), setattr(m, '_watched', 1))[:2])({})"
_HISTORY = "__import__('streamfit.device._link', None, None, ['poll']).history_folder({!r})"
# A module that is loaded already may be older than its file.
_IS_FUNCTION = (
    "(__import__('sys').modules.pop({module!r}, None), "
    "callable(getattr(__import__({module!r}, None, None, ['']), {function!r}, None)))[1]"
)
_LIST = "__import__('os').listdir({})"
_READ = (
    "(lambda f: (__import__('binascii').b2a_base64(f.read(4096)), f.close())[0])"
    "(open({} + '/{}', 'rb'))"
)


class Gone(CommandError):
    """The monitor is no longer there: the board restarted, or its program made another."""


class OtherVersion(CommandError):
    def __init__(self) -> None:
        super().__init__(
            f"this board's streamfit is not {streamfit.__version__}: run `streamfit flash`, "
            "which keeps its settings, calibration and history"
        )


class _Found(NamedTuple):
    id: int
    variables: tuple[str, ...]  # the globals that hold it

    @property
    def variable(self) -> str | None:
        """The most telling of them: a loop's variable is short."""
        return max(self.variables, key=lambda name: (name == "monitor", len(name)), default=None)


class RemoteMonitor:
    """With no name, it is the only monitor, or else the one in the global `monitor`."""

    def __init__(self, board: Board, name: str | None = None) -> None:
        self._board = board
        self._never_asked: set[int] = set()
        self._found = self._choose(name)

    def status(self) -> Status:
        return Status(self._facts(self._found))

    def has_restarted(self) -> bool:
        """Whether a status since the last call was the first that the monitor ever gave."""
        ids, self._never_asked = self._never_asked, set()
        return self._found.id in ids

    def run(self, code: str) -> str:
        """Run code in which {monitor} stands for this monitor."""
        return self._board.run(code.replace("{monitor}", _expression(self._found)))

    def evaluate(self, expression: str, wait_s: float = 30) -> Any:
        code = expression.replace("{monitor}", _expression(self._found))
        return self._board.evaluate(code, wait_s)

    def read(self) -> float:
        return float(self.evaluate("{monitor}.read()"))

    def points(self) -> list[tuple[float, float, float]]:
        return list(self.evaluate("[tuple(point) for point in {monitor}.calibration.points]"))

    def calibrate(self, reference: float) -> tuple[float, float, float]:
        """Take a point, and return the mean, noise and drift of the settled reading."""
        return self._settled(f"calibrate({reference!r})")

    def tare(self) -> tuple[float, float, float]:
        return self._settled("tare()")

    def undo(self) -> None:
        self.run("{monitor}.calibration.undo()")

    def clear(self) -> None:
        self.run("{monitor}.calibration.clear()")

    def install(self, curve: bytes) -> None:
        loaded = f"__import__('streamfit').from_bytes({curve!r})"
        self._board.run(f"{_expression(self._found)}.calibration.load({loaded})", _SETTLE_WAIT_S)

    def history_files(self) -> list[int]:
        """Return the numbers of the history's files, oldest first."""
        facts = self._facts(self._found)
        self._folder = _HISTORY.format(facts["name"])
        names = self._unless_missing(f"l {self._found.id}", _LIST.format(self._folder)) or []
        return sorted(int(name) for name in names if re.fullmatch(r"0|[1-9][0-9]*", name))

    def history_file(self, number: int) -> bytes:
        """Return a file that history_files() listed, or nothing if it has been dropped since."""
        request, code = f"r {self._found.id} {number}", _READ.format(self._folder, number)
        return base64.b64decode(self._unless_missing(request, code) or b"")

    def _settled(self, call: str) -> tuple[float, float, float]:
        mean, noise, drift = self.evaluate(f"tuple({{monitor}}.{call})", _SETTLE_WAIT_S)
        return mean, noise, drift

    def _get(self, request: str, expression: str) -> Any:
        board = self._board
        return board.ask(request) if board.polling else board.evaluate(expression)

    def _unless_missing(self, request: str, expression: str) -> Any:
        try:
            return self._get(request, expression)
        except Refusal as refusal:
            if not refusal.is_missing_file:
                raise
            return None

    def _facts(self, found: _Found) -> dict[str, Any]:
        try:
            facts, asked_before = self._get(f"s {found.id}", _FACTS.format(_expression(found)))
        except Refusal as refusal:
            if refusal.kind in ("NameError", "AttributeError", "LookupError", "KeyError"):
                raise Gone(f"the monitor is gone from the board: {refusal}") from None
            raise
        if facts["format"] != FACTS_FORMAT:  # a program that polls does not say its version
            raise OtherVersion
        if not asked_before:
            self._never_asked.add(found.id)
        return dict(facts)

    def _choose(self, name: str | None) -> _Found:
        monitors, absent = self._monitors(), self._absent()
        if not monitors:
            raise CommandError("; ".join(dict.fromkeys(absent.values())) or self._why_none())
        if len(monitors) == 1 and name is None and "monitor" not in absent:
            return monitors[0]
        facts = {found: self._facts(found) for found in monitors}
        # One that has neither a name of its own nor a variable goes by its place in the list.
        names = [facts[found]["name"] for found in monitors]
        titles = {
            found: own if own and names.count(own) == 1 else found.variable or str(place)
            for place, (found, own) in enumerate(zip(monitors, names, strict=True), 1)
        }
        listed = ", ".join(
            f"{title} ({facts[found]['label'].rpartition(': ')[2]})"
            for found, title in titles.items()
        )
        chosen = [found for found in monitors if titles[found] == name]
        chosen += [found for found in monitors if (name or "monitor") in found.variables]
        if chosen and name is None:
            terminal.note(f"This is `monitor`. Choose another with --name: {listed}")
        if chosen:
            return chosen[0]
        if why := absent.get(name or "monitor"):
            raise CommandError(f"{why}. The board does have {listed}")
        if name is None:
            raise CommandError(f"found {len(monitors)} monitors, so choose with --name: {listed}")
        reasons = "; ".join([listed, *dict.fromkeys(absent.values())])
        raise CommandError(f"no monitor is named {name!r}: the board has {reasons}")

    def _absent(self) -> dict[str, str]:
        """Return why boot() could not start a monitor, by the variable that stands for it."""
        if not self._board.polling:
            return dict(self._board.evaluate(_ABSENT))
        return {
            each.variables[0]: each.why_absent for each in self._board.polled if each.why_absent
        }

    def _monitors(self) -> list[_Found]:
        if self._board.polling:
            started = [each for each in self._board.polled if not each.why_absent]
            return [_Found(each.id, tuple(each.variables)) for each in started]
        if self._board.evaluate(_VERSION) not in (None, streamfit.__version__):
            raise OtherVersion
        variables: dict[int, tuple[str, ...]] = {}
        for identity, variable in self._board.evaluate(_MONITORS):
            variables[identity] = variables.get(identity, ()) + ((variable,) if variable else ())
        return [_Found(*each) for each in variables.items()]

    def _why_none(self) -> str:
        main = None if self._board.evaluate(_HAS_RUN) else files.read(self._board, "main.py")
        if not main:
            return "this board has no `monitor`: run `streamfit flash`"
        reset = f"`mpremote connect {self._board.port} reset`"
        if b"streamfit" not in main:
            return (
                f"no monitor is running: if main.py makes one, start it again with {reset}; "
                "if not, run `streamfit flash`"
            )
        return (
            "the monitor was ended by a soft reset, which mpremote does unless it is given "
            f"`resume`: start it again with {reset}"
        )


def check_function(board: Board, read: str) -> None:
    """Refuse a `read` setting that names no function on the board. This imports its module."""
    module, function = split_read(read)
    try:
        if board.evaluate(_IS_FUNCTION.format(module=module, function=function)):
            return
        why = f"{module} has no function {function}"
    except Refusal as refusal:
        if refusal.kind == "MemoryError":
            raise
        if refusal.kind == "ImportError" and "streamfit" in str(refusal):  # it is yet to be copied
            return
        why = f"importing {module} gives {refusal.kind}: {refusal}"
        if refusal.kind == "ImportError":
            why += ". Copy what is missing with `mpremote resume cp FILE :`"
    raise CommandError(f"bad setting, so nothing was changed: read is {read}, but {why}")


def _expression(found: _Found) -> str:
    if found.variable:
        return f"globals()[{found.variable!r}]"
    return f"{{id(m): m for m in {_RUNNING}}}[{found.id:d}]"
