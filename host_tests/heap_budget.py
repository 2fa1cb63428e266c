"""The most heap that a monitor may hold, loaded from .mpy files."""

WITH_A_STATUS_KB = 90
EVERYTHING_ON_KB = 110


def check(used_bytes, limit_kb):
    assert used_bytes / 1024 <= limit_kb, f"it holds {used_bytes / 1024:.1f} KB"
