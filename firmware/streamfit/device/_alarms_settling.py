"""Where a settling curve will be at the end of an alarm's `within_s`."""

from .._exact import FitError
from .._trend.settling import fit_settling
from .._trend.view import View  # now, as a timer's callback must not be the first to need it

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .._trend.settling_fit import SettlingFit
    from ._alarms_rule import Rule

_REST_MS = 5000  # between fits, each of which takes a Pico some tenths of a second
_SURE = 1.5  # half-widths of the 95% interval, since it is asked again and again


class SettlingForecast:
    def __init__(self, view: "Callable[[], View]") -> None:
        self._view = view
        self._fit: SettlingFit | None = None
        self._fitted: int | None = None  # when

    def forget(self) -> None:
        self._fitted = None

    def forecast(self, rule: "Rule", now: int) -> "tuple[bool, bool] | None":
        """Return whether it will surely be past the limit, and whether surely not. Or None."""
        if self._fitted is None or now - self._fitted >= _REST_MS:
            view = self._view()
            self._fit, self._fitted = None, now
            try:  # noqa: SIM105
                self._fit = fit_settling(view.parts(), view.start, view.end, 1000, view.end)
            except FitError:
                pass
        if not self._fit:
            return None
        low, high = self._fit.confidence_interval((now - self._fitted) / 1000 + rule.within_s)
        past, doubt = rule.sign * ((low + high) / 2 - rule.limit), _SURE * (high - low) / 2
        if self._fit.other_shape and past <= doubt:  # such a curve can rule nothing out
            return None
        return past > doubt, past < -doubt
