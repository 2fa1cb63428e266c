"""The CSV file of `streamfit watch`. It is only ever added to."""

import csv
from datetime import datetime, timedelta
from pathlib import Path

from ..errors import CommandError
from .device import Status

_HEADER = "time,seconds,value,unit,slope_per_s,n"


class Recording:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._last_ms: int | None = None
        with path.open("a+", encoding="utf-8-sig", errors="replace", newline="") as file:
            file.seek(0)
            first = file.readline(len(_HEADER) + 2)
        if first and first.rstrip() != _HEADER:
            raise CommandError(f"{path} holds something else: choose a new file for --csv")
        if not first:
            path.write_text(_HEADER + "\n", encoding="utf-8")
        elif not path.read_bytes().endswith(b"\n"):
            self._append([])

    def add(self, status: Status) -> None:
        """Record the latest sample, unless it is the one already recorded."""
        time_ms, unit = status.trend[-1][0], status.facts["unit"]
        if time_ms == self._last_ms or status.facts["value"] is None:
            return
        self._last_ms = time_ms
        taken = datetime.now() - timedelta(milliseconds=status.facts["age_ms"])
        self._append(
            [
                taken.astimezone().isoformat(timespec="milliseconds"),
                time_ms / 1000,
                status.facts["value"],
                # A spreadsheet would run such a cell as a formula.
                "'" + unit if unit.lstrip()[:1] in tuple("=+-@") else unit,
                status.fit.slope if status.fit else "",
                status.n,
            ]
        )

    def _append(self, row: list[object]) -> None:
        with self._path.open("a", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerow(row)
