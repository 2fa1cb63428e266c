"""What main.py runs at power-up."""

from ._monitor import Monitor, lower_abandoned_pins
from ._timers import running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal


class _Booted(Monitor):
    """Nobody is there to mend a bad rule, so it costs only its own alarm."""

    def __init__(self, read: "Any" = None, alarms: "Any" = None, **settings: "Any") -> None:
        if read is not None:
            from ._named import function_named

            read = function_named(read)
        self._rules = alarms if isinstance(alarms, list) else [alarms] if alarms else []
        super().__init__(read, **settings)

    def _set_alarms(self) -> None:
        for rule in self._rules:
            try:
                if not isinstance(rule, dict):
                    raise TypeError('a rule is like {"below": 3.3}, not %r' % (rule,))
                self.alarm(**rule)
            except (TypeError, ValueError) as error:
                warning = "alarm not set", str(error)
                self._sampler.refused.append(warning)
                print("warning  %s: %s" % warning)


def boot(path: str = "/streamfit.json") -> "Monitor | Absent":
    """Start the monitors in a file. Return the first, or a false object that says why not."""
    try:
        from ._settings import settings_in

        settings = settings_in(path)
        if "monitors" in settings or "name" in settings:
            from ._named import boot_each

            return boot_each(settings, _started, lambda why: Absent(path, why))
        return _started(settings)
    except Exception as error:  # whatever is wrong, the REPL must come up
        return Absent(path, error)
    finally:
        lower_abandoned_pins()  # only now have all the alarms taken theirs


def serve_history() -> None:
    """Call serve() if any running monitor has a history to write. Otherwise, return."""
    for monitor in list(running):
        if monitor.log_s:
            monitor.serve()


def _started(settings: "dict[str, Any]") -> Monitor:
    monitor = _Booted(**settings)
    monitor.start()
    return monitor


class Absent:
    """Stands in for the monitor, since nobody is listening yet when a USB board boots."""

    def __init__(self, path: str, why: object) -> None:
        self._why = "no monitor: %s: %s" % (path, why)
        print(self._why)

    def __bool__(self) -> "Literal[False]":
        return False

    def __repr__(self) -> str:
        return self._why

    def __getattr__(self, name: str) -> "Any":
        if running and name in ("poll", "serve"):  # the other monitors still need them
            return getattr(list(running)[0], name)
        raise AttributeError(self._why)
