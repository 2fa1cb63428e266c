"""learn_many() on arrays of readings: in viper on the Unix port, and in assembly on the Pico."""

from array import array

import pytest

from fast_path.exact_sums import expected, expected_of_ints, reported
from on_board import fast_path_cases as cases


def check_blocks(run, loops, *inputs):
    output = run(f"""
        import sys
        from array import array
        class BlocksOnly(LinearRegression):
            learn = None
        for xs, ys in [{", ".join(f"({given})" for given in inputs)}]:
            line = BlocksOnly()
            line.learn_many(xs, ys)
            cases.report(line)
        assert sys.modules["streamfit._exact.blocks"].add_moments is (
            sys.modules["streamfit._exact.{loops}"].add_moments
        )
        del xs, ys
    """)
    names = {"cases": cases, "array": array}
    assert reported(output) == [expected_of_ints(*eval(given, names)) for given in inputs]


@pytest.mark.parametrize("n", [1, 2, 1000, 2**16, 2**16 + 1, 140_000])
def test_viper_keeps_exact_sums(on_unix, n):
    check_blocks(
        on_unix,
        "blocks_viper",
        f"cases.readings({n}, 1), cases.readings({n}, 2)",
        f"range({n}), cases.readings({n}, 3)",
        f"range(10**9, 10**9 - 7000 * {n}, -7000), cases.readings({n}, 4, 12)",
        f"array('H', [65535] * {n}), array('H', [65535] * {n})",
    )


def test_assembly_keeps_exact_sums(on_either_pico):
    check_blocks(
        on_either_pico,
        "blocks_thumb",
        "cases.readings(1, 1), cases.readings(1, 2)",
        "cases.readings(1000, 1), cases.readings(1000, 2)",
        "range(50, -2950, -3), cases.readings(1000, 3)",  # enough to carry in every 64-bit sum
    )


def test_other_arrays_and_weights_are_learned_one_by_one(on_unix):
    output = on_unix("""
        from array import array
        readings = array("H", [1, 65535])
        for given in (
            (array("h", [-1, 2]), readings),
            (readings, array("h", [-1, 2])),
            (range(2), array("f", [0.5, 2])),
            (readings, readings, [0.5, 0]),
            (range(0), array("H")),
        ):
            line = LinearRegression()
            line.learn_many(*given)
            cases.report(line)
    """)
    assert reported(output) == [
        expected_of_ints([-1, 2], [1, 65535]),
        expected_of_ints([1, 65535], [-1, 2]),
        expected([(0, 0.5, 1), (1, 2, 1)]),
        expected([(1, 1, 0.5), (65535, 65535, 0)]),
        expected([]),
    ]


def test_a_block_adds_to_what_was_learned_and_unequal_lengths_add_nothing(on_unix):
    output = on_unix("""
        from array import array
        line = LinearRegression()
        line.learn(0.5, 0.25, 0.125)
        line.learn_many(range(2), array("H", [7, 9]))
        for xs in range(3), range(1), array("H", [1]):
            try:
                line.learn_many(xs, array("H", [7, 9]))
            except ValueError as error:
                assert "unequal lengths" in str(error)
            else:
                raise AssertionError(xs)
        cases.report(line)
    """)
    assert reported(output) == [expected([(0.5, 0.25, 0.125), (0, 7, 1), (1, 9, 1)])]
