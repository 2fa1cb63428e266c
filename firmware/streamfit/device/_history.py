"""Rows of history on flash, in the format of docs/internals.md.

A row is the difference of the trend's exact running totals, so it costs a sample little. Rows are
added to numbered files of one flash block each, and the oldest file is removed to make room.

A robust trend holds wild samples back, and may learn them rows later. A row with no others is
written from a tally of its own and marked `held`, and a later row says whether they were `upheld`.
"""

import json
import os
import struct
from binascii import crc32

from .._exact import FitError
from .._exact.numbers import ratio, root_of_ratio
from .._exact.sums import merged
from . import _board
from ._link import history_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._trend.estimate import Estimate
    from .._trend.marks import Mark
    from .._trend.trend import Trend

HEADING = b'["streamfit history", '
VERSION = 1
ROW = "<BIHIIfffBBB"
ROW_TAG = 82  # "R"
EVENTS = ("boot", "restore", "reset", "change", "spikes", "clipped", "held", "upheld")  # by bit
_BOOT, _RESTORE, _RESET, _CHANGE, _SPIKES, _CLIPPED, _HELD, _UPHELD = 1, 2, 4, 8, 16, 32, 64, 128
LOSS = "<BI"  # a count of the rows that are missing before the next
LOSS_TAG = 76  # "L"

_FILE_BYTES = 4096
_PIECE_BYTES = 256  # a heap that is in pieces has no room for a whole file
_MOST_FILES = 40
_SPARE_BYTES = 24576  # left free, so that a calibration can always be saved
_NO_SPACE = 28  # ENOSPC, which MicroPython's errno lacks
_NAN = float("nan")

_writers: "dict[str, object]" = {}  # by folder, the token of the latest History made for it


class _Tally:
    """The samples of one row, learned or not. Floats keep their digits as steps from the first."""

    n = 0
    _total = _squares = 0.0

    def add(self, time: int, y: float) -> None:
        if not self.n:
            self._start, self._first = time, y
        step = y - self._first
        self._total += step
        self._squares += step * step
        self._end, self.n = time, self.n + 1

    def summary(self) -> "tuple[int, int, float, float]":
        step = self._total / self.n
        spread = max(self._squares / self.n - step * step, 0) ** 0.5
        return self.n, (self._start + self._end) // 2, self._first + step, spread


class _Run:
    """One trend, and where in it the last row ended."""

    def __init__(self, trend: "Trend", offset_ms: int, events: int) -> None:
        self.trend = trend
        self.offset_ms = offset_ms  # from the trend's time to the history's
        self.events = events  # those that no row holds yet
        self.after_held = bool(events & _RESTORE)  # the last wake's row may have been
        self.end_row(trend.marks()[-1])

    def end_row(self, mark: "Mark") -> None:
        trend = self.trend
        self.mark, self.restarts, self.tally = mark, trend.restarts, _Tally()
        # Until it has a gate, a robust trend may yet change its mind about the samples so far.
        self.in_doubt = trend.robust and not trend.gate and mark.sums.n > 0


class History:
    """`describe` returns the monitor's unit, the facts of its alarms, and its Estimate."""

    _run: _Run

    def __init__(self, name: "str | None", log_s: float, describe: "Callable[[], Any]") -> None:
        self._folder = history_folder(name)
        self._token = _writers[self._folder] = object()
        self._every_ms = round(1000 * log_s)
        self._describe = describe
        self._times_on: dict[str, int] = {}
        self._polled = False
        self._cramped = False
        self._problem = self._last_loss = ""
        self.lost = 0  # rows that could not be written
        self.unmarked = 0  # those of them that the files do not count yet

    def carry_over(self, lost: int, unmarked: int) -> None:
        """Take the counts from before a deep sleep."""
        if not self.lost:
            self.lost, self.unmarked = lost, unmarked

    def note(self, time: int, y: float) -> None:
        """Take a sample that a robust trend was given."""
        self._run.tally.add(time, y)

    def follow(self, trend: "Trend", restored: bool = False) -> None:
        """Take the rows from a new trend."""
        old = getattr(self, "_run", None)
        if not old:
            self._run = _Run(trend, 0, _BOOT)
        elif restored:
            self._run = _Run(trend, 0, old.events & _BOOT | _RESTORE)
        else:
            self._run = _Run(trend, old.offset_ms + old.trend.end, old.events & _BOOT or _RESET)

    def warnings(self) -> "list[tuple[str, str]]":
        run, why = self._run, self._problem
        if _writers[self._folder] is not self._token:
            why = "a later monitor took its files; give each its own name"
        elif self._overdue_ms(run) > min(self._every_ms, 60_000) + 1000 or (
            not self._polled and run.trend.end - run.mark.time > 60_000
        ):
            why = "call monitor.poll() from the program's loop, or monitor.serve()"
        found = [("not logging", why)] if why else []
        if self._cramped and not why:
            found.append(("disk full", "old rows of history go early"))
        if self.lost:
            cause = self._last_loss and "; the latest cause: " + self._last_loss
            found.append(("rows lost", "%d could not be written%s" % (self.lost, cause)))
        return found

    def write(self) -> None:
        """Write a row, if one is due."""
        run = self._run
        self._polled = True
        if self._overdue_ms(run) >= 0 and _writers[self._folder] is self._token:
            mark = run.mark
            try:
                unit, alarms, estimate = self._describe()
                about = json.dumps([VERSION, unit, [alarm["name"] for alarm in alarms]])
                heading = _sealed(HEADING + about[1:].encode() + b"\n")
                loss = _sealed(struct.pack(LOSS, LOSS_TAG, self.unmarked)) if self.unmarked else b""
                self._append(heading, loss + self._row(run, alarms, estimate))
                run.events, self._problem, self.unmarked = 0, "", 0
            except Exception as error:  # the program must go on, with or without its history
                gone = run.mark is not mark  # otherwise the next poll() tries this row again
                self.lost += gone
                self.unmarked += gone
                full = isinstance(error, OSError) and error.errno == _NO_SPACE
                self._problem = "the disk is full" if full else repr(error)
                if gone:
                    self._last_loss = self._problem

    def _overdue_ms(self, run: _Run) -> int:
        since_due = (run.offset_ms + run.mark.time) % self._every_ms
        return run.trend.end - run.mark.time + since_due - self._every_ms

    def _row(self, run: _Run, alarms: "list[dict[str, Any]]", estimate: "Estimate") -> bytes:
        before, mark, tally = run.mark, estimate.marks[-1], run.tally
        revised = run.in_doubt and mark.spikes != before.spikes
        if run.trend.restarts != run.restarts:
            run.events |= _CHANGE
        run.end_row(mark)  # whatever fails now, it costs one row
        events = run.events | _SPIKES * (mark.spikes > before.spikes)
        events |= _CLIPPED * (mark.clipped > before.clipped)

        sums = merged(mark.sums, before.sums, -1)
        w, t, y, _, _, yy = sums.values
        n, time_ms = 0, (before.time + mark.time) // 2
        mean = spread = slope = _NAN
        sound = revised and tally.n == 1 and not estimate.latest_is_wild  # an earlier row's was not
        held = tally.n > 0 and sums.n < (tally.n if revised else 1) and not sound
        upheld = run.trend.robust and (revised or run.after_held) and sums.n > tally.n
        events |= _HELD * held | _UPHELD * upheld
        run.after_held = held or (run.after_held and not tally.n)
        if held or upheld or sound:  # the trend's sums do not hold just this row's samples
            if tally.n:
                n, time_ms, mean, spread = tally.summary()
        elif w > 0 and not revised:
            n, time_ms = sums.n, t // (w << -sums.exponents[1])
            mean = ratio(y, w, sums.exponents[2])
            spread = root_of_ratio(max(w * yy - y * y, 0), w * w, 2 * sums.exponents[2])
        try:
            slope = estimate.slope()
        except FitError:
            pass

        on = blind = 0
        for bit, alarm in enumerate(alarms):
            came_on = alarm["times_on"] > self._times_on.get(alarm["name"], 0)
            on |= (alarm["active"] or came_on) << bit
            blind |= bool(alarm["cannot_tell"]) << bit
        self._times_on = {alarm["name"]: alarm["times_on"] for alarm in alarms}

        now = _board.unix_time()
        date = now - (mark.time - time_ms) // 1000 if now else 0
        seconds, ms = divmod(run.offset_ms + time_ms, 1000)
        fields = seconds, ms, date, n, mean, spread, slope, events, on, blind
        return _sealed(struct.pack(ROW, ROW_TAG, *fields))

    def _append(self, heading: bytes, row: bytes) -> None:
        """Add the row to the newest file, after the heading unless that is in force there."""
        try:
            numbers = sorted([int(name) for name in os.listdir(self._folder) if name.isdigit()])
        except OSError:
            os.mkdir(self._folder)
            numbers = []
        data, path = heading + row, self._folder + "/%d"
        number = numbers[-1] if numbers else 0
        if numbers:
            with open(path % number, "rb") as file:
                size = file.seek(0, 2)
                file.seek(_last_heading(file, size))
                if file.read(len(heading)) == heading:
                    data = row
        if not numbers or size + len(data) > _FILE_BYTES:
            data, number = heading + row, number + 1
            self._cramped = len(numbers) < _MOST_FILES and self._is_cramped()
            if self._cramped and len(numbers) < 2:
                raise OSError(_NO_SPACE, "")
            if self._cramped or len(numbers) >= _MOST_FILES:
                os.remove(path % numbers[0])
        with open(path % number, "ab") as file:  # littlefs takes all of it at the close, or none
            file.write(data)

    def _is_cramped(self) -> bool:
        if not hasattr(os, "statvfs"):  # Windows
            return False
        disk = os.statvfs(self._folder)
        return disk[1] * disk[4] < _SPARE_BYTES + _FILE_BYTES


def _last_heading(file: "Any", size: int) -> int:
    """Return where a file's last heading starts, or 0."""
    for start in range(size // _PIECE_BYTES * _PIECE_BYTES, -1, -_PIECE_BYTES):
        file.seek(start)
        at = file.read(_PIECE_BYTES + len(HEADING)).rfind(HEADING)
        if at >= 0:
            return start + at
    return 0


def _sealed(record: bytes) -> bytes:
    return record + struct.pack("<H", crc32(record) & 0xFFFF)
