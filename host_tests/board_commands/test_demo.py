"""`streamfit demo` and `streamfit emulate`, as a user runs them."""

import re
import signal
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "streamfit_cli"]


def demo(*arguments):
    done = subprocess.run([*COMMAND, "demo", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    slopes = re.findall(r"^  (\w+) +(\S+) V/s", done.stdout, re.MULTILINE)
    return done.stdout, {name: float(slope) for name, slope in slopes}


def test_the_demo_finds_the_slope_through_interference(pico_firmware):
    _, slopes = demo()
    assert slopes["true"] == -0.004
    assert slopes["weighted"] == pytest.approx(-0.004, rel=0.04)  # over 3 standard errors
    assert abs(slopes["unweighted"] + 0.004) > 5 * abs(slopes["weighted"] + 0.004)


def test_a_replay_of_the_real_battery(pico_firmware, data_dir):
    output, slopes = demo("--divider", "2", "--replay", data_dir / "real" / "rp2040_battery.tsv")
    assert "Time is compressed" in output
    assert slopes["true"] == -5.32915e-5
    assert slopes["fitted"] == pytest.approx(-5.32915e-5, rel=0.02)


def test_plain_mpremote_opens_the_emulator(pico_firmware, tmp_path):
    (tmp_path / "log.csv").write_text("seconds,volts\n0,4.4\n3600,4.4\n")
    arguments = ["--firmware", pico_firmware, "--replay", tmp_path / "log.csv", "--divider", "4"]
    with subprocess.Popen([*COMMAND, "emulate", *arguments], stdout=subprocess.PIPE) as emulator:
        try:
            port = re.search(rb"/dev/[\w/]+", emulator.stdout.readline())[0]
            code = "import machine; print(machine.ADC(26).read_u16())"
            counts = subprocess.check_output(
                [sys.executable, "-m", "mpremote", "connect", port, "exec", code]
            )
        finally:
            emulator.send_signal(signal.SIGINT)
    assert int(counts) == pytest.approx(65535 / 3, abs=16)
    assert emulator.returncode == 0
