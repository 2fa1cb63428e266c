"""Damage saved bytes, mend their checksum, and check that the decoder still copes."""

import random
from binascii import crc32

import streamfit


def fuzz(seeds: "list[bytes]", rounds: int) -> "tuple[int, int]":
    """Return how many mutants loaded and how many were refused. Any other outcome raises."""
    random.seed(1)
    loaded = 0
    for _ in range(rounds):
        data = bytearray(random.choice(seeds)[:-4])
        for _ in range(random.randint(1, 2)):
            at = random.randrange(4, min(len(data), random.choice((60, 9999))))
            noise = [random.getrandbits(random.choice((2, 8))) for _ in range(random.randint(1, 2))]
            replaced = random.choice((len(noise), len(noise), random.randint(0, 3)))
            data[at : at + replaced] = bytes(noise)
        try:
            state = streamfit.from_bytes(bytes(data) + crc32(data).to_bytes(4, "little"))
        except ValueError:
            continue
        loaded += 1
        saved = state.to_bytes()
        assert streamfit.from_bytes(saved).to_bytes() == saved
        repr(state)
        try:
            fit = state.fit()
            repr(fit)
            (fit.crossing_interval if hasattr(fit, "tau") else fit.inverse_interval)(10)
        except streamfit.FitError:
            pass
    return loaded, rounds - loaded
