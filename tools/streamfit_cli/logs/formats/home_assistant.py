"""The CSV that Home Assistant's history panel downloads.

Its entities follow one another, and a state may be a word, such as unavailable, for any number of
rows. So the top of the file says little about the rest.
"""

from ..table import Table
from ..text import TextFile
from .delimited import Export


def recognise(file: TextFile) -> Table | None:
    table = Export.beginning(file, "entity_id", "state", "last_changed")
    if table and table.header:
        entity, state, last_changed = table.header[:3]
        table.sensor, table.axes = entity, (last_changed, state)
    return table
