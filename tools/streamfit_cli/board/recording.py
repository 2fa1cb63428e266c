"""The CSV file of `streamfit watch`. It is only ever added to."""

import csv
from datetime import datetime, timedelta
from pathlib import Path

from ..errors import CommandError
from .device import Status

_HEADER = "time,seconds,value,unit,slope_per_s,n"


def check_header(path: Path, header: str) -> None:
    """Refuse a file that is neither empty nor one of ours."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        first = file.readline(len(header) + 2)
    if first and first.rstrip() != header:
        raise CommandError(f"{path} holds something else: choose a new file for --csv")


def inert(text: str) -> str:
    """Return a cell that a spreadsheet will not run as a formula."""
    return "'" + text if text.lstrip()[:1] in tuple("=+-@") else text


class Recording:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._last_s: float | None = None
        path.touch()
        check_header(path, _HEADER)
        if not path.stat().st_size:
            path.write_text(_HEADER + "\n", encoding="utf-8")
        elif not path.read_bytes().endswith(b"\n"):
            self._append([])

    def add(self, status: Status) -> None:
        """Record the latest sample, unless it is the one already recorded."""
        if status.end_s == self._last_s or status.facts["value"] is None:
            return
        self._last_s = status.end_s
        taken = datetime.now() - timedelta(milliseconds=status.facts["age_ms"])
        self._append(
            [
                taken.astimezone().isoformat(timespec="milliseconds"),
                status.end_s,
                status.facts["value"],
                inert(status.facts["unit"]),
                status.slope,
                status.n,
            ]
        )

    def _append(self, row: list[object]) -> None:
        with self._path.open("a", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerow(row)
