"""learn() through the viper kernel keeps the very sums that the plain path and fractions give."""

import pytest

from fast_path.exact_sums import expected, reported
from on_board import fast_path_cases as cases

# The limbs of these are as large as they can be, and so is what each sample adds to a slot.
FULL_INT = 2**30 - 1
FULL_FLOAT = (2**24 - 1) * 2.0**-12
LARGEST_FLOAT = (2**24 - 1) * 2.0**35


def check_against_fractions(run, case, count, options):
    fast, plain = reported(run(f"cases.compare({case!r}, {count}, {options})"))
    assert fast == plain == expected(cases.samples(case, count), **options)


@pytest.mark.parametrize("case", cases.CASES)
def test_both_paths_keep_exact_sums(on_unix, case):
    check_against_fractions(on_unix, case, 2000, {})


@pytest.mark.parametrize("options", cases.OPTIONS[1:], ids=str)
@pytest.mark.parametrize("case", ["weighted", "either path"])
def test_both_paths_treat_weights_alike(on_unix, case, options):
    check_against_fractions(on_unix, case, 1000, options)


@pytest.mark.parametrize("case", ["16-bit readings", "small ints", "floats", "weighted"])
def test_both_paths_keep_exact_sums_on_the_pico(on_pico, case):
    check_against_fractions(on_pico, case, 20, cases.LIMITS)


def test_the_pico_compiles_the_kernel_from_source(on_pico_from_source):
    check_against_fractions(on_pico_from_source, "either path", 15, cases.LIMITS)


def check_repeats(run, samples, times):
    output = run(f"""
        from math import ldexp
        def repeat(x, y, w):
            line = LinearRegression(max_weight=None)
            for _ in range({times}):
                line.learn(x, y, w)
            assert not any(line._tally.plain.values)
            cases.report(line)
        for sample in [{", ".join(map(exactly, samples))}]:
            repeat(*sample)
    """)
    assert reported(output) == [expected({sample: times}, max_weight=None) for sample in samples]


def exactly(sample):
    def number(value):
        top, bottom = value.as_integer_ratio()
        return str(value) if isinstance(value, int) else f"ldexp({top}, {1 - bottom.bit_length()})"

    return f"({', '.join(map(number, sample))})"


def test_long_runs_of_the_largest_limbs_overflow_nothing(on_unix):
    worst = [
        (FULL_INT, -FULL_INT, 1),
        (-1, -1, 1),
        (-1, -1, FULL_INT),
        (FULL_FLOAT, -(2.0**-1), FULL_FLOAT),
        (LARGEST_FLOAT, -LARGEST_FLOAT, LARGEST_FLOAT),
        (2.0**-49, -(2.0**-49), 2.0**-49),
        (1, 1, 0),
    ]
    check_repeats(on_unix, worst, 2**20 + 50)  # past the first slot of a counter, too


def test_long_runs_overflow_nothing_on_the_pico(on_either_pico):
    # Without a carry, 130 products of two full limbs overflow a slot.
    check_repeats(on_either_pico, [(FULL_INT, -1, 1), (-1, -LARGEST_FLOAT, FULL_INT)], 300)


def test_subnormal_floats_count_as_zero(on_unix):
    output = on_unix("""
        line, tiny = LinearRegression(), 2.0**-100 * 2.0**-40
        assert tiny > 0
        for sample in (tiny, 3), (5, -tiny), (7, 7, tiny):
            line.learn(*sample)
        cases.report(line)
    """)
    assert reported(output) == [expected([(0, 3, 1), (5, 0, 1), (7, 7, 0)])]


def test_a_whole_weight_is_clamped_as_on_the_plain_path(on_unix):
    output = on_unix("""
        from streamfit._models.model import Model
        for ceiling in 1.5, 2**24 + 1, 2.0**24, 2**40, 1e30:
            for model in LinearRegression(max_weight=ceiling), Model(max_weight=ceiling):
                for w in 1, 2, 2**24, 2**24 + 1, 2**24 + 2, 2**30 - 1, 2.0**24, 2.0**41, 1e31:
                    model.learn(3, 5, w)
                cases.report(model)
    """)
    reports = reported(output)
    assert len(reports) == 10 and reports[::2] == reports[1::2]


BAD_SAMPLES = """
    line = LinearRegression(near_zero=0.25)
    line.learn(1, 2)
    for bad in float("nan"), float("inf"), -float("inf"), None, "1", "no such name", b"1234", [1]:
        for sample in (bad, 1), (1, bad), (1, 1, bad), (bad, 1, 0.125), (1, bad, 0.5):
            try:
                line.learn(*sample)
            except (TypeError, ValueError) as error:
                name = "xyw"[[value is bad for value in sample].index(True)]
                assert str(error).startswith(name + " must")
            else:
                raise AssertionError(sample)
    cases.report(line)
"""


def test_a_bad_sample_is_named_and_changes_nothing(on_unix):
    assert reported(on_unix(BAD_SAMPLES)) == [expected([(1, 2, 1)])]


def test_a_bad_sample_changes_nothing_on_the_pico(on_pico):
    assert reported(on_pico(BAD_SAMPLES)) == [expected([(1, 2, 1)])]


def test_forget_merge_save_and_reset_see_the_kernels_samples(on_unix):
    output = on_unix("""
        import streamfit
        line, other = LinearRegression(), LinearRegression()
        learn = line.learn
        for sample in (1, 2.5), (2, 4, 0.5), (9, 9, 0), (1 << 40, 3), (8, 8, 7):
            learn(*sample)
        other.learn(x=-3, y=0.25, w=0.75)
        line.merge(other)
        line.forget(2, 4, 0.5)
        line.forget(9, 9, 0)
        cases.report(line)
        cases.report(streamfit.from_bytes(line.to_bytes()))
        line.reset()
        learn(6, 7)
        cases.report(line)
    """)
    kept = expected([(1, 2.5, 1), (1 << 40, 3, 1), (8, 8, 7), (-3, 0.25, 0.75)])
    assert reported(output) == [kept, kept, expected([(6, 7, 1)])]


def test_a_subclass_keeps_its_own_learn(on_unix):
    output = on_unix("""
        class Doubling(LinearRegression):
            def learn(self, x, y, w=1):
                super().learn(x, 2 * y, w)
        line = Doubling()
        line.learn(3, 4)
        assert not any(line._tally.plain.values)
        cases.report(line)
    """)
    assert reported(output) == [expected([(3, 8, 1)])]
