"""MicroPython's Pico build on an emulated RP2040, with its own heap, floats, timers and flash."""

import base64
import random
import struct

from pytest import approx
from scipy import stats

import oracle
from library.catalogue import samples
from oracle import SINGLE, float32


def test_the_battery_log_with_its_epoch_timestamps(data_dir, ask_pico):
    rows = [line.split() for line in (data_dir / "real" / "rp2040_battery.tsv").open()]
    xs, ys = [int(row[0]) for row in rows], [float32(float(row[1])) for row in rows]
    found = ask_pico(
        """
        import binascii, struct

        line, log = streamfit.LinearRegression(), binascii.a2b_base64(log)
        for at in range(0, len(log), 8):
            line.learn(*struct.unpack_from("<If", log, at))
        answer = statistics(line.fit())
        """,
        log=base64.b64encode(b"".join(map(struct.Struct("<If").pack, xs, ys))),
    )
    assert found == oracle.fit(xs, ys).rounded(SINGLE)
    assert f"{found[0][1]:.5e}" == "-5.32915e-05"


def test_degree_10_and_8_inputs_of_floats(ask_pico):
    draw = random.Random(6)  # short floats, as emulation is slow: full ones are tested natively
    columns = [draw.sample(range(-20, 20), 12) for _ in range(9)]
    *inputs, ys = ([k / 8 for k in column] for column in columns)
    curve, plane, refusals = ask_pico(
        """
        curve, plane = streamfit.PolynomialRegression(10), streamfit.MultipleRegression(8)
        for row in zip(*columns):
            row = [k / 8 for k in row]
            curve.learn(row[0], row[8])
            plane.learn(row[:8], row[8])
        refusals = [refusal(curve.learn, 1e-37, 1)]
        refusals += refusal(type(curve), 11), refusal(type(plane), 9)
        answer = curve.fit().coefficients, plane.fit().coefficients, refusals
        """,
        columns=columns,
    )
    assert curve == oracle.fit(oracle.powers(inputs[0], 10), ys).rounded(SINGLE).coefficients
    assert plane == oracle.fit(list(zip(*inputs, strict=True)), ys).rounded(SINGLE).coefficients
    for cause, message in zip(["past", "1 to 10", "1 to 8"], refusals, strict=True):
        assert message.startswith("ValueError") and cause in message


def test_intervals_inverse_and_a_save_to_flash(ask_pico):
    points = samples("quadratic-origin", 8)
    low, high, x, quantiles = ask_pico(
        """
        from streamfit._exact.student import quantile

        curve = streamfit.PolynomialRegression(2)
        for point in points:
            curve.learn(*point)
            if curve.n >= 7:
                curve.save("curve")
        fit = streamfit.load("curve").fit()
        quantiles = [quantile(0.875, freedom) for freedom in (1, 1000000)]
        answer = fit.confidence_interval(5) + (fit.inverse(fit.predict(5)), quantiles)
        """,
        points=points,
    )
    xs, ys, ws = zip(*points, strict=True)
    exact = oracle.fit(oracle.powers(xs, 2), ys, ws)
    half = stats.t.isf(0.025, 5) * float(exact.variance_at((5, 25))) ** 0.5
    assert ((low + high) / 2, x) == approx((float(exact.predict((5, 25))), 5), rel=1e-6)
    assert (high - low) / 2 == approx(half, rel=1e-4)
    assert quantiles == approx(stats.t.isf(0.0625, [1, 10**6]), rel=2e-5)


def test_a_window_is_read_while_a_timer_fills_it(ask_pico):
    readings = ask_pico(
        """
        from machine import Timer

        window, ticks = streamfit.Window(streamfit.LinearRegression(), 3), 0

        def tick(_):
            global ticks
            ticks += 1
            window.learn(ticks, ticks * ticks)

        for _ in range(3):
            tick(None)
        streamfit.from_bytes(window.to_bytes())  # import before the timer slows things
        timer = Timer(period=10, callback=tick)
        answer = [(window.fit(), window.to_bytes()) for _ in range(3)]
        timer.deinit()
        fits = [(live, streamfit.from_bytes(data).fit()) for live, data in answer]
        answer = [fit.coefficients for pair in fits for fit in pair]
        """
    )
    middles = [int(slope) // 2 for _, slope in readings]
    assert len(set(middles)) >= 3
    for k, found in zip(middles, readings, strict=True):
        xs = [k - 1, k, k + 1]
        assert found == oracle.fit(xs, [x * x for x in xs]).rounded(SINGLE).coefficients
