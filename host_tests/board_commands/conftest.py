import pytest

from serial_rig import Rig
from streamfit_cli import bundle


@pytest.fixture
def flashed(new_pico, tmp_path):
    """Return a Rig whose Pico has booted as a flash leaves it."""

    def power_up(signal=lambda seconds: 1.0, files=None, **settings):
        installed = bundle.startup(**{"pin": 26, **settings})
        pico = new_pico(installed | (files or {}), signal=signal)
        pico.wait(1)
        pico.from_board.clear()
        return Rig(pico, tmp_path)

    return power_up
