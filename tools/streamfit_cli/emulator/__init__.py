"""Real MicroPython with no board: a Raspberry Pi Pico on rp2040py."""
