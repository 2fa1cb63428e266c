"""Rows that are left out, and why."""

from dataclasses import dataclass

CUT_SHORT = "the last line was cut short"
UNSAVED_FORMULA = "a formula with no saved value"  # stands in a workbook's cell
_MOST_LINES = 5


class Unusable(Exception):
    """Leaves one row out. Rows are counted by `reason`, and the first one's `text` is shown."""

    def __init__(self, reason: str, text: str = "") -> None:
        self.reason, self.text = reason, text


Values = list[float | Unusable]  # a column's, in a block of rows


def quoted(text: str) -> str:
    return f'"{text if len(text) <= 40 else text[:37] + "..."}"'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass
class _Group:
    count: int
    first_lines: list[int]
    example: str


class Dropped:
    def __init__(self) -> None:
        self.count = 0
        self._groups: dict[str, _Group] = {}

    def add(self, line: int, why: Unusable) -> None:
        self.count += 1
        group = self._groups.setdefault(why.reason, _Group(0, [], why.text))
        group.count += 1
        if group.count <= _MOST_LINES:
            group.first_lines.append(line)

    def explained(self) -> list[str]:
        """Return a line for each reason, the commonest first."""
        lines = []
        for reason, group in sorted(self._groups.items(), key=lambda item: -item[1].count):
            places = [str(line) for line in group.first_lines]
            places[0] += f" {quoted(group.example)}" if group.example else ""
            places += ["..."] * (group.count > _MOST_LINES)
            where = f"line{'s' * (group.count > 1)} {', '.join(places)}"
            lines.append(f"dropped {counted(group.count, 'row')}: {reason} ({where})")
        return lines
