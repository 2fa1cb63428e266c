"""A battery's forecast follows its charge, which falls steadily while its volts do not.

No past reading shows the knee at the end, but the chemistry does. So volts become charge by a
general table, the charge is forecast, and that becomes volts again.
"""

from .._exact.numbers import real, shown
from .estimate import SCORED, Course, Estimate, Known
from .forecast import Forecaster, Knot
from .ladder import Ladder, width_ms
from .path import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .path import Band

# One cell's millivolts at 0%, 10%, ... 100%, as published:
# - li-ion is the mean of three: Meshtastic's default and its T1000-E's LiPo (src/power.h), and
#   Zephyr's Panasonic NCR18650BF (dt-bindings/battery/battery.h).
# - lifepo4 and alkaline are Meshtastic's, and nimh is Zephyr's Panasonic BK-1100FHU.
# - lead-acid is from the deep-cycle battery FAQ at windsun.com.
_TABLES = {
    "li-ion": (2901, 3363, 3496, 3568, 3636, 3699, 3767, 3846, 3930, 4009, 4137),
    "lifepo4": (3000, 3120, 3200, 3230, 3250, 3260, 3270, 3290, 3320, 3350, 3400),
    "lead-acid": (1750, 1885, 1930, 1958, 1983, 2010, 2033, 2053, 2070, 2083, 2117),
    "alkaline": (1000, 1100, 1150, 1190, 1230, 1250, 1280, 1300, 1350, 1400, 1580),
    "nimh": (1004, 1194, 1231, 1244, 1254, 1257, 1263, 1266, 1274, 1315, 1420),
}
_MOST_STEPS = 33
# Past empty the volts collapse, and past full a charger lifts them without adding much charge.
_CLIFF = 5  # times as steeply as in the table's step at that end
_TABLE_ERROR = 0.012  # of the volts, by which a real cell differs from a general table


def checked_battery(battery: "Any") -> "Any":
    """Return the setting `battery`, or raise an error that names what is wrong."""
    if isinstance(battery, str) and battery in _TABLES:
        return battery
    if not (isinstance(battery, (list, tuple)) and 1 < len(battery) <= _MOST_STEPS):
        raise ValueError(
            "battery must be %s, or a list of 2 to %d volts from empty to full, not %s"
            % (", ".join(sorted(_TABLES)), _MOST_STEPS, shown(battery))
        )
    volts = [real(each, "a battery's volts") for each in battery]
    if not all([0 < low < high < 1e6 for low, high in zip(volts, volts[1:])]):
        raise ValueError("a battery's volts must rise from empty to full, not " + shown(battery))
    return volts


class Battery:
    """`volts` are those of the whole battery, at even steps from empty to full."""

    def __init__(self, volts: "Sequence[float]") -> None:
        self.volts, self._step = volts, 100 / (len(volts) - 1)

    def charge_at(self, volts: float) -> float:
        """Return the percent, which goes on below 0 and above 100."""
        table, i = self.volts, 0
        while i < len(table) - 2 and volts > table[i + 1]:
            i += 1
        steps = i + (volts - table[i]) / (table[i + 1] - table[i])
        charge = self._step * steps
        return charge / _CLIFF if charge < 0 else min(charge, 100 + (charge - 100) / _CLIFF)

    def volts_at(self, charge: float) -> float:
        table, steps = self.volts, max(charge, 100 + (charge - 100) * _CLIFF) / self._step
        i = int(min(max(steps, 0), len(table) - 2))
        return table[i] + (table[i + 1] - table[i]) * (steps - i if steps > 0 else steps * _CLIFF)


class BatteryForecaster(Forecaster):
    """Its `ladder` holds the charge, and `readings` the volts, for the alarms."""

    def __init__(self, battery: "Any", cells: int) -> None:
        super().__init__()
        volts = [mv / 1000 for mv in _TABLES[battery]] if isinstance(battery, str) else battery
        self.table = [cells * each for each in volts]
        self._battery, self.readings = Battery(self.table), Ladder()

    def learn(self, time: int, y: float, w: float) -> None:
        self.readings.add(time, y, w)
        super().learn(time, self._battery.charge_at(y), w)

    def jump(self, time: int, before: float, after: float) -> None:
        steps, charge_at = self.steps, self._battery.charge_at
        super().jump(time, charge_at(before), charge_at(after))
        if self.steps > steps:
            self.readings.step(after - before)

    def knots(self) -> "list[Knot]":
        """A table's errors make the charge fall now faster, now slower, and cancel in the long run.
        So far ahead, go by the rate over all of this discharge.
        """
        knots, lines = super().knots(), self._lines(99)
        if not knots:
            return knots
        top = len(lines) - 1
        while top > 2 and not lines[top][0] >= lines[top - 1][0] > lines[top - 2][0] > lines[0][0]:
            top -= 1  # it was charged in that time
        rate, span = lines[top][2], width_ms(self.ladder.finest + top) / 1000
        if rate >= 0 or 8000 * span < self.ladder.end - self.start:
            return knots
        for i, (ahead, value, below, above) in enumerate(knots):
            shift = min(8 * ahead / span, 1) * (knots[0].value + rate * ahead - value)
            knots[i] = Knot(ahead, value + shift, max(below, shift), max(above, -shift))
        return knots

    def daily_swing(self, level: float) -> "float | None":
        swing, battery = super().daily_swing(level), self._battery
        charge = battery.charge_at(level)
        return swing and battery.volts_at(charge + swing / 2) - battery.volts_at(charge - swing / 2)


class VoltsPath:
    """A Path of the charge, read in volts."""

    def __init__(self, path: Path, battery: Battery) -> None:
        self._path, self._battery, self.caution = path, battery, path.caution

    def at(self, seconds: float) -> "Band":
        return self._in_volts(self._path.at(seconds))

    def furthest(self, start: float, stop: float, side: int) -> "Band":
        return self._in_volts(self._path.furthest(start, stop, side))

    def reaches(self, y: float, side: int, edge: int, start: float) -> "float | None":
        return self._path.reaches(self._battery.charge_at(y), side, edge, start)

    def _in_volts(self, band: "Band") -> "Any":
        return tuple(max(self._battery.volts_at(charge), 0.0) for charge in band)


class BatteryEstimate(Estimate):
    def __init__(self, known: Known) -> None:
        super().__init__(known)
        self._battery = battery = Battery(known.battery)
        if self.present is not None and not self.fault:
            # A charger lifts lead-acid by a quarter.
            self.wrong_battery = (
                not 0.75 * battery.volts[0] < self.present < 1.26 * battery.volts[-1]
            )
            if not self.wrong_battery:
                self.charge = min(max(battery.charge_at(self.present), 0.0), 100.0)

    def course(self) -> Course:
        if not self.path():
            return super().course()
        # In volts, the knee would make every band look wide.
        return Course(self._charge_path, self._battery.charge_at, True)

    def _choose(self) -> "tuple[Any, bool]":
        known, charge_at, line = self._known, self._battery.charge_at, self.line
        knots, base = known.knots, known.offset
        if not knots:  # it is young, and has only its exact line
            half = self.slope_half()
            if half is None:
                return None, True
            span, base = (self.end - self.start) / 1000, charge_at(line.level())
            move = base - charge_at(line.level(self.start - self.end))
            doubt = charge_at(line.level() + half * span) - base
            knots = [(0, 0, doubt / 2, doubt / 2), (span, move, 3 * doubt, 3 * doubt)]
        # On a plateau, a small error in the table hides much of the charge that has gone.
        volts = self.present
        hidden = charge_at(volts * (1 + _TABLE_ERROR)) - charge_at(volts * (1 - _TABLE_ERROR))
        wide = []
        for ahead, value, below, above in knots:
            doubt = 0.45 * abs(value - knots[0][1])
            faster = 2 * hidden * max(ahead, 0) / (self.run_s or 1)
            wide.append((ahead, value, max(below, doubt, faster), max(above, doubt)))
        quantum = charge_at(volts + known.quantum) - charge_at(volts)
        self._charge_path = self._path_through(wide, base, quantum, charge_at(volts))
        return VoltsPath(self._charge_path, self._battery), False

    def _daily_doubt(self) -> float:
        _, low, high = Path(self._known.knots, self._known.offset, SCORED).at(86_400)
        return self._battery.volts_at(high) - self._battery.volts_at(low)
