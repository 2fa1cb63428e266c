"""One module to a format. Each has `recognise`, which returns a Table or None."""

from pathlib import Path

from ...errors import CommandError
from ..table import Table
from ..text import TextFile
from . import delimited, esphome, home_assistant, json_lines, labview, recordings, xlsx, yaml_points

_TEXT_FORMATS = (labview, home_assistant, recordings, esphome, json_lines, yaml_points)


def table_of(
    path: Path, encoding: str, decimal: str | None, time_format: str | None, sheet: str | None
) -> Table:
    """A file's content decides its format, as a pipe has no name and a .txt may hold anything."""
    if workbook := xlsx.recognise(path, sheet):
        return workbook
    if sheet is not None:
        raise CommandError("--sheet is for an .xlsx workbook, and this is a text file")
    file = TextFile(path, encoding)
    for text_format in _TEXT_FORMATS:
        if table := text_format.recognise(file):
            return table
    return delimited.recognise(file, decimal, time_format)
