import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
import streamfit
from library.catalogue import KINDS, new, samples, source, taught
from streamfit import Window

OPTIONS = "near_zero=0.2, near_one=0.8"


def outcome(learner):
    try:
        fit = learner.fit()
        result = fit.slope, fit.r2, fit.residual_sd, fit.stderrs, fit.coefficients
    except streamfit.FitError as error:
        result = str(error)
    return learner.n, learner.skipped, learner.clamped, result


@pytest.mark.parametrize("name", KINDS)
@settings(max_examples=15)
@given(data=st.data(), size=st.integers(1, 7))
def test_after_any_history_it_is_a_fresh_model(name, data, size):
    value = st.floats(1e-30, 1e30) | st.integers(1, 10**13) | st.sampled_from([0.5, 1, 2])
    x = st.tuples(value, value, value) if name == "multiple" else value
    history = data.draw(st.lists(st.tuples(x, value, st.floats(0, 2)), min_size=1, max_size=20))
    window = Window(new(name, OPTIONS), size)
    for end, point in enumerate(history, 1):
        window.learn(*point)
        assert outcome(window) == outcome(taught(new(name, OPTIONS), history[:end][-size:]))
    batch = Window(new(name, OPTIONS), size)
    batch.learn_many(*zip(*history, strict=True))
    assert batch.to_bytes() == window.to_bytes()
    window.reset()
    assert window.to_bytes() == Window(new(name, OPTIONS), size).to_bytes()


@pytest.mark.parametrize(
    "extreme", [(1e-300, 1, 1), (1e300, 1, 1), (1, 1e-300, 1), (1, 1, 1e-300), (1e-99,) * 3]
)
def test_the_sums_narrow_as_soon_as_an_extreme_sample_leaves(extreme):
    def bits(learner):
        return max(value.bit_length() for value in learner._current().values)

    later = samples("line", 5, seed=1)
    window = taught(Window(new("line"), 5), [*samples("line", 3), extreme, *later[:4]])
    assert bits(window) > 900
    window.learn(*later[4])
    assert bits(window) <= bits(taught(new("line"), later)) + 48  # under 16 spare bits a factor


def test_a_departed_extreme_does_not_block_what_a_fresh_model_would_take():
    history = [(2.0**-100, 1), (1, 2), (2, 3), (2**100, 1)]
    with pytest.raises(ValueError, match="past"):
        taught(streamfit.PolynomialRegression(20), history)
    assert taught(Window(streamfit.PolynomialRegression(20), 3), history).n == 3


def test_a_list_that_the_caller_reuses_is_copied():
    window, x = Window(new("multiple"), 6), [0, 0, 0]
    for values, y, w in samples("multiple"):
        x[:] = values
        window.learn(x, y, w)
    assert outcome(window) == outcome(taught(new("multiple"), samples("multiple")[-6:]))


@pytest.mark.parametrize("name", KINDS)
def test_in_single_precision_it_is_a_fresh_model(name, ask):
    history = samples(name, 40)
    history[3] = (*history[3][:2], 3)
    history[9] = (history[9][0], 1e-30, 1)
    history[20] = ((1e-9,) * 3 if name == "multiple" else 1e-9, 1e9, 1)
    windowed, fresh = ask(
        f"""
        window = streamfit.Window({source(name, OPTIONS)}, 16)
        answer = [], []
        for end, point in enumerate(history):
            window.learn(*point)
            model = {source(name, OPTIONS)}
            for point in history[: end + 1][-16:]:
                model.learn(*point)
            for results, learner in zip(answer, (window, model)):
                fit = refusal(lambda: statistics(learner.fit())) or statistics(learner.fit())
                results.append((learner.n, learner.skipped, learner.clamped, fit))
        """,
        history=history,
    )
    assert windowed == fresh
    assert isinstance(fresh[-1][-1], tuple)


def test_numbers_of_any_size_come_back_out_exactly(ask):
    xs = [
        sign * (2**bits - less) for bits in (30, 31, 63, 99) for less in (0, 1) for sign in (1, -1)
    ]
    history = [(x, -x, 0.375) for x in xs] + [(1, 2), (2, 1), (3, 3)]
    assert taught(Window(new("line"), 3), history).fit().coefficients == (1, 0.5)
    assert ask(
        """
        window = streamfit.Window(streamfit.LinearRegression(), 3)
        for point in history:
            window.learn(*point)
        answer = window.fit().coefficients
        """,
        history=history,
    ) == (1, 0.5)


def test_a_boards_largest_window_loads_fills_and_saves_in_a_picos_heap(ask, tmp_path):
    doubles = [(1_788_500_000_000 + i, i / 7, 0.3) for i in range(600)]
    taught(Window(new("line"), 600), doubles).save(tmp_path / "host")
    from_host, refilled = ask(
        """
        window = streamfit.load("host")
        answer = [window.fit().slope]
        for i in range(600):
            window.learn(1788500000000 + i, i / 8, 0.375)
        window.save("board")
        answer.append(window.fit().slope)
        """,
        {"compiled": True, "heap": "200K"},
    )
    assert (from_host, refilled) == (oracle.float32(1 / 7), 1 / 8)
    assert streamfit.load(tmp_path / "board").fit().slope == 1 / 8
