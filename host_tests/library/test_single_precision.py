"""The 32-bit single-precision MicroPython against the exact oracle, bit for bit."""

import random
from fractions import Fraction

import pytest
from pytest import approx

import oracle
from benchmarks import nist
from library.catalogue import KINDS, WITHOUT_LOGARITHMS, exact_fit, samples, source
from oracle import SINGLE, float32


@pytest.mark.parametrize("name", KINDS)
def test_every_model_by_every_route(name, ask):
    points, others = samples(name), samples(name, seed=1)
    routes, found = ask(
        f"""
        forward, backward, rest = [{source(name)} for _ in range(3)]
        for point in points:
            forward.learn(*point)
        for point in others + points[11::-1]:
            backward.learn(*point)
        rest.learn_many(*zip(*points[12:]))
        backward.merge(rest)
        for point in others:
            backward.forget(*point)
        routes, fit = (forward.to_bytes(), backward.to_bytes()), backward.fit()
        backward.learn(*others[0])
        backward.reset()
        answer = routes, statistics(fit)
        """,
        points=points,
        others=others,
    )
    assert routes[0] == routes[1]
    exact = exact_fit(name, points).rounded(SINGLE)
    if name in WITHOUT_LOGARITHMS:
        assert found == exact
    else:  # the board's logarithms are rounded to 24 bits
        assert found[0][1:] == approx(exact.coefficients[1:], rel=1e-4)


def test_numbers_of_every_size_are_rounded_once(ask):
    draw = random.Random(5)

    def number(scale):
        if draw.random() < 0.3:
            return draw.randint(-(2 ** abs(scale)), 2 ** abs(scale))
        return float32(draw.uniform(-1, 1) * 2.0 ** (scale + draw.randint(-8, 8)))

    problems = []
    for _ in range(150):
        x_scale, y_scale = draw.randint(-50, 50), draw.randint(-50, 50)
        problems.append(
            [(number(x_scale), number(y_scale), draw.choice([1, 3, 0.375])) for _ in range(5)]
        )
    found = ask(
        """
        answer = []
        for points in problems:
            line = streamfit.LinearRegression(max_weight=None)
            for point in points:
                line.learn(*point)
            answer.append(statistics(line.fit()))
        """,
        problems=problems,
    )
    assert found == [oracle.fit(*zip(*points, strict=True)).rounded(SINGLE) for points in problems]


@pytest.mark.parametrize(
    ("start", "step", "n"), [(1_788_500_000, 1, 10**5), (1_788_500_000_000, 100, 10**6)]
)
def test_up_to_a_million_samples_at_epoch_times(start, step, n, ask):
    found = ask(
        """
        line = streamfit.LinearRegression()
        for i in range(n):
            line.learn(start + step * i, (4000000 - i + i * 997 % 5003) / 1048576)
        fit = line.fit()
        answer = fit.n, fit.intercept, fit.slope, fit.predict(start + 12345)
        """,
        {"compiled": True},
        n=n,
        start=start,
        step=step,
    )
    heights = [4000000 - i + i * 997 % 5003 for i in range(n)]
    moment = sum((2 * i - (n - 1)) * height for i, height in enumerate(heights))
    slope = Fraction(6 * moment, n * (n * n - 1) * step * 2**20)
    intercept = Fraction(sum(heights), n * 2**20) - slope * (start + Fraction(step * (n - 1), 2))
    assert found == (n, *map(float32, (intercept, slope, intercept + slope * (start + 12345))))


def assert_matches_the_oracle(problem, ask):
    several = problem.several_inputs
    xs = [tuple(map(float32, x)) if several else float32(x) for x in problem.xs]
    ys = list(map(float32, problem.ys))
    found = ask(
        """
        model = getattr(streamfit, kind)(terms, through_origin=through_origin)
        model.learn_many(xs, ys)
        answer = statistics(model.fit())
        """,
        kind="MultipleRegression" if several else "PolynomialRegression",
        terms=problem.terms,
        through_origin=problem.through_origin,
        xs=xs,
        ys=ys,
    )
    columns = xs if several else oracle.powers(xs, problem.terms)
    assert found == oracle.fit(columns, ys, through_origin=problem.through_origin).rounded(SINGLE)


@pytest.mark.parametrize("name", nist.SETS)
def test_nist(name, data_dir, ask):
    assert_matches_the_oracle(nist.read(data_dir, name), ask)


def test_wampler2_from_its_formula(ask):
    ys = [sum((x / 10) ** k for k in range(6)) for x in range(21)]
    assert_matches_the_oracle(nist.Problem(list(range(21)), ys, ([0] * 6, []), False), ask)


def test_degree_10_and_8_inputs_of_full_floats_in_a_small_heap(ask):
    draw = random.Random(6).uniform
    rows = [tuple(float32(draw(-3.3, 3.3)) for _ in range(8)) for _ in range(20)]
    ys, ws = ([float32(draw(0.01, 1)) for _ in rows] for _ in range(2))
    curve, plane = ask(
        """
        curve, plane = streamfit.PolynomialRegression(10), streamfit.MultipleRegression(8)
        curve.learn_many([row[0] for row in rows], ys, ws)
        plane.learn_many(rows, ys, ws)
        answer = statistics(curve.fit()), statistics(plane.fit())
        """,
        {"compiled": True, "heap": "140K"},
        rows=rows,
        ys=ys,
        ws=ws,
    )
    assert curve == oracle.fit(oracle.powers([row[0] for row in rows], 10), ys, ws).rounded(SINGLE)
    assert plane == oracle.fit(rows, ys, ws).rounded(SINGLE)


@pytest.mark.parametrize(
    ("model", "x"),
    [
        ("PolynomialRegression(10)", "wide()"),
        ("MultipleRegression(8)", "[wide() for _ in range(8)]"),
        ("PiecewiseRegression([k << bits - 4 for k in range(2, 10)])", "wide()"),
    ],
)
def test_the_widest_sums_that_a_board_accepts_are_solved_in_a_picos_heap(model, x, ask):
    bits, n, r2 = ask(
        f"""
        import random

        def wide():
            noise = bytes(random.getrandbits(8) for _ in range(bits // 4))
            return int.from_bytes(noise, "big") >> bits

        def learn():
            for _ in range(60):
                x = {x}
                model.learn(x, wide() if isinstance(x, list) else x + wide() % 1000)

        random.seed(1)
        for bits in range(1000, 0, -4):
            model = streamfit.{model}
            if not refusal(learn):
                break
        fit = model.fit()
        answer = bits, model.n, fit.r2
        """,
        {"compiled": True, "heap": "180K"},
    )
    assert 48 <= bits < 1000 and n == 60 and 0 < r2 <= 1
