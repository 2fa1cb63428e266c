"""The library alone under asyncio: one task learns, and another reads the fit.

This runs unchanged on a board and under CPython. Put your own sensor in read_level().
"""

import asyncio
import random

from streamfit import LinearRegression, Window

recent = Window(LinearRegression(), 20)


def read_level(tick: int) -> float:
    """A tank that fills by 2 mm a tick, then drains by 1."""
    return min(2 * tick, 120 - tick) + random.uniform(-0.1, 0.1)


async def sample() -> None:
    for tick in range(80):
        recent.learn(tick, read_level(tick))
        await asyncio.sleep(0.02)


async def main() -> None:
    sampling = asyncio.create_task(sample())
    while not sampling.done():
        await asyncio.sleep(0.4)
        print("%+.1f mm a tick" % recent.fit().slope)


asyncio.run(main())
