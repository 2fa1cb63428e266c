import pytest

import fake_machine


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Off a board, a monitor keeps its files in the current folder."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def clock(monkeypatch):
    return fake_machine.Clock(monkeypatch, start_ms=fake_machine.WRAP - 5000)  # about to wrap


@pytest.fixture
def fake_board(monkeypatch, clock):
    def become(board="pico", volts=lambda seconds: 1.0):
        start_s = clock.ms / 1000
        return fake_machine.install(monkeypatch, clock, board, lambda s: volts(s - start_s))

    return become
