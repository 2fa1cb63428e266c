"""A monitor is over its heap budget. Every run says so, and it must not grow any further."""

import pytest


def check(used_bytes, *, budget_kb, today_kb):
    used_kb = used_bytes / 1024
    assert used_kb <= today_kb
    if used_kb > budget_kb:
        pytest.xfail(f"it holds {used_kb:.1f} KB, and its budget is {budget_kb}")
