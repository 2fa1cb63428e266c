"""burst() on the emulated Pico, against the readings that the emulator served."""

import math
import random
import struct
import textwrap
from fractions import Fraction

import pytest

import oracle
from packed import with_short_names

VOLTS_PER_COUNT = Fraction(33, 10) / 4095
ADC_CLOCK_HZ = 48_000_000
CS_START_MANY = 1 << 3

PRELUDE = """
import gc, struct, time
from machine import ADC, Pin, Timer
from streamfit.device import burst
def show(fit):
    numbers = fit.coefficients + fit.stderrs + (fit.r2, fit.residual_sd)
    print(fit.n, struct.pack("<6f", *numbers).hex())
"""


class Bench:
    """A Pico whose ADC serves a noisy discharge during a burst, and 1000 counts at other times."""

    def __init__(self, new_pico):
        self.pico = new_pico(signal=self._signal)
        self.adc = self.pico.device.mcu.adc
        self.pico.run(PRELUDE)

    def _signal(self, seconds):
        counts = 1000
        if self.adc.cs & CS_START_MANY:
            counts = round(4000 * math.exp(-len(self.served) / 60_000)) + self._noise.randrange(96)
            self.served.append(counts)
            self.times.append(seconds)
            self.channels.add(self.adc.cs >> 12 & 7)
        return float(counts * VOLTS_PER_COUNT)

    def run(self, code):
        self.served, self.times, self.channels = [], [], set()
        self._noise = random.Random(1)
        return self.pico.run(with_short_names(textwrap.dedent(code)), limit_s=3)

    def check_fit(self, output, n, period_s):
        """The emulator's own clock gives the period, and integers give the textbook's sums."""
        assert self.times[n - 1] - self.times[0] == pytest.approx((n - 1) * period_s, rel=1e-6)
        ys = self.served[:n]
        mean_i, mean_y = Fraction(n - 1, 2), Fraction(sum(ys), n)
        xx = Fraction(n * (n * n - 1), 12) * period_s**2
        xy = (sum(i * y for i, y in enumerate(ys)) - n * mean_i * mean_y) * period_s
        yy = sum(y * y for y in ys) - n * mean_y**2
        slope = xy / xx * VOLTS_PER_COUNT
        variance = (yy - xy * xy / xx) / (n - 2) * VOLTS_PER_COUNT**2
        spreads = Fraction(1, n) + (mean_i * period_s) ** 2 / xx, 1 / xx
        exact = (
            oracle.float32(mean_y * VOLTS_PER_COUNT - slope * mean_i * period_s),
            oracle.float32(slope),
            *(oracle.rounded_root(variance * spread, oracle.SINGLE) for spread in spreads),
            oracle.float32(xy * xy / (xx * yy)),
            oracle.rounded_root(variance, oracle.SINGLE),
        )
        count, packed = output.split()
        assert (int(count), struct.unpack("<6f", bytes.fromhex(packed))) == (n, exact)

    def check_at_rest(self):
        assert not any(channel._ctrl & 1 for channel in self.pico.device.mcu.dma.channels)
        assert (self.adc.cs & CS_START_MANY, self.adc.fcs & 0xF, self.adc.clock_div) == (0, 0, 0)
        assert self.pico.run("print(ADC(Pin(26)).read_u16() >> 4)") == "1000\n"


@pytest.fixture(scope="module")
def bench(new_pico):
    return Bench(new_pico)


def test_100_000_samples_at_the_top_rate_lose_none(bench):
    bench.check_fit(bench.run("show(burst(26, 100_000))"), 100_000, Fraction(1, 500_000))
    bench.check_at_rest()


@pytest.mark.parametrize(
    ("pin", "samples", "rate_hz", "cycles"),
    [
        (27, 3, 733, Fraction(16_763_983, 256)),
        (28, 50, 44_100.0, Fraction(278_639, 256)),
        (29, 2048, 499_000, 96),
        (26, 4097, 400_000, 120),
    ],
)
def test_the_fit_uses_the_pin_and_the_rate_that_the_adc_had(bench, pin, samples, rate_hz, cycles):
    output = bench.run(f"show(burst({pin}, {samples}, rate_hz={rate_hz}))")
    bench.check_fit(output, samples, Fraction(cycles, ADC_CLOCK_HZ))
    assert bench.channels == {pin - 26}


def test_memory_does_not_grow_with_the_samples(bench):
    short, long = bench.run("""
        from streamfit.device._burst import _capture
        def allocated(samples):
            gc.collect()
            before = gc.mem_alloc()
            _capture(26, samples, 96 * 256)
            return gc.mem_alloc() - before
        allocated(2)
        print(allocated(4096), allocated(10 * 2048))
    """).split()
    # Nothing is collected after the start. One block for each further half would add 128 bytes.
    assert 16_384 < int(short) < 18_000 and int(long) - int(short) < 128


def test_a_heap_in_pieces_gets_a_smaller_ring(bench):
    bench.run("burst(26, 2)")  # to load its code
    output = bench.run("""
        gc.collect()
        pieces = [None] * 50
        try:
            for i in range(50):
                pieces[i] = bytearray(6000)
        except MemoryError:
            for i in range(0, 50, 2):
                pieces[i] = None
        show(burst(26, 5000, rate_hz=400_000))
        del pieces
    """)
    bench.check_fit(output, 5000, Fraction(1, 400_000))


DURING_A_BURST = """
    from machine import mem32
    def meddle(timer):
        if mem32[0x4004C000] & 8:
            timer.deinit()
            {meddling}
    timer = Timer(period=2, callback=meddle)
    try:
        show(burst(26, 8000))
    except OSError as error:
        print(error)
"""


def test_a_short_stall_loses_nothing(bench):
    output = bench.run(DURING_A_BURST.format(meddling="time.sleep_ms(3)"))
    bench.check_fit(output, 8000, Fraction(1, 500_000))


@pytest.mark.parametrize(
    "meddling",
    [
        "time.sleep_ms(9)",
        "time.sleep_ms(30)",
        "mem32[0x50000010] ^= 1; time.sleep_us(50); mem32[0x50000010] ^= 1",
    ],
    ids=["the ring laps", "the DMA ends", "the FIFO overflows"],
)
def test_an_overrun_is_reported(bench, meddling):
    assert bench.run(DURING_A_BURST.format(meddling=meddling)).startswith("overrun: readings were")
    bench.check_at_rest()


def interrupt_a_burst(bench):
    bench.run("pass")
    pico = bench.pico
    pico.from_board.clear()
    pico.to_board.extend(b"burst(26, 1_000_000)\x04")
    deadline = pico.seconds + 0.3
    while len(bench.served) < 100 and pico.seconds < deadline:
        pico.advance(0.001)
    assert bench.served
    pico.to_board.extend(b"\x03")
    pico.wait(0.02)
    assert b"KeyboardInterrupt" in pico.from_board


def test_ctrl_c_stops_the_dma_and_frees_its_channel(bench):
    interrupt_a_burst(bench)
    bench.check_at_rest()
    assert bench.run("import rp2; dma = rp2.DMA(); print(dma.channel); dma.close()") == "0\n"


def test_readings_left_in_the_fifo_are_not_learned(bench):
    bench.run("""
        from machine import mem32
        adc = ADC(Pin(26))
        mem32[0x4004C008] = 1
        for _ in range(6):
            adc.read_u16()
    """)
    assert bench.adc.fifo.full
    bench.check_fit(bench.run("show(burst(26, 20))"), 20, Fraction(1, 500_000))


def test_a_monitor_pauses_and_resumes(bench):
    bench.run("""
        from streamfit.device import Monitor
        monitor = Monitor(read=27, period_ms=10, average=1)
        monitor.start()
    """)
    try:
        output = bench.run("show(burst(26, 50, rate_hz=1000))")
        bench.check_fit(output, 50, Fraction(1, 1000))
        assert bench.channels == {0}
        interrupt_a_burst(bench)
        learned = bench.run("monitor.reset(); time.sleep_ms(100); print(monitor.fit().n)")
        assert int(learned) >= 8
    finally:
        bench.run("monitor.stop()")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("0, 100", "pin must be a whole number from 26 to 29, not 0"),
        ("'26', 100", "pin must be a number, not '26'"),
        ("26, 1", "samples must be a whole number from 2 to 1000000, not 1"),
        ("26, 1_000_001", "samples must be a whole number from 2 to 1000000, not 1000001"),
        ("26, 100, rate_hz=732", "rate_hz must be from 733 to 500000, not 732"),
        ("26, 100, rate_hz=500_001", "rate_hz must be from 733 to 500000, not 500001"),
        ("26, 100, rate_hz=float('nan')", "rate_hz must be finite, not nan"),
    ],
)
def test_a_bad_argument_is_named(bench, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        bench.run(f"burst({arguments})")
    assert not bench.served


@pytest.mark.parametrize("machine", ["Raspberry Pi Pico2 with RP2350", "ESP32S3 module"])
def test_another_chip_is_refused(monkeypatch, machine):
    from streamfit.device import _board, burst

    monkeypatch.setattr(_board, "MACHINE_NAME", machine)
    with pytest.raises(OSError, match=f"needs an RP2040, not {machine}"):
        burst(26, 100)


def test_a_pico_w_keeps_its_radios_pin(monkeypatch):
    from streamfit.device import _board, burst

    monkeypatch.setattr(_board, "MACHINE_NAME", "Raspberry Pi Pico W with RP2040")
    with pytest.raises(ValueError, match="26 to 28, not 29"):
        burst(29, 100)
