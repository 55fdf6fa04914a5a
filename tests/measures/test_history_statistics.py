"""The steady-case test, turns and shifts over time, against counts and known truths."""

import math

import numpy as np
import pytest
from scipy import stats

from scopestore.measures.design import PLAIN
from scopestore.measures.run_shifts import shift_over_time
from scopestore.measures.steady_cases import steady_tests
from scopestore.measures.turns import find_turns


def matrix(*patterns):
    """A row for each pattern such as `110`, where a dot is unknown."""
    return np.array([[np.nan if c == "." else float(c) for c in row] for row in patterns])


def clearest(values, repeats=1):
    tests = steady_tests(values[:, :-repeats], values[:, -repeats:], 1e-9)
    return min(tests, key=lambda test: test.p)


def test_lone_misses_are_tested_against_the_binomial():
    values = matrix(*["111110"] * 4, "101111", "111011", "111111", "000000", "000001")
    test = clearest(values)
    assert test.fell.tolist() == [True] * 4 + [False] * 5
    assert test.p == pytest.approx(stats.binomtest(4, 6, 1 / 6, alternative="greater").pvalue)


def test_with_repeats_a_case_must_fall_in_all_of_them():
    test = clearest(matrix("111100", "111100", "111101", "001111"), repeats=2)
    assert test.fell.tolist() == [True, True, False, False]
    even = clearest(matrix("111100", "001111"), repeats=2)
    assert even.chances == pytest.approx([1 / math.comb(6, 2)] * 2)


def test_a_case_needs_three_earlier_results():
    test = clearest(matrix("...110", "..1110", "111110", "11111."))
    assert test.chances == pytest.approx([0, 1 / 4, 1 / 6, 0])


def test_an_unlucky_run_is_due_more_misses():
    steady = ["111110"] * 5 + ["011111", "110111"]
    unlucky = ["011110", "101110", "110110", "111010"] * 30
    assert clearest(matrix(*steady)).p < 0.02 < clearest(matrix(*steady, *unlucky)).p


def test_a_break_that_was_reverted_does_not_hide_the_same_break():
    for pattern in ("11011111110", "11111111010"):
        assert clearest(matrix(*[pattern] * 8)).fell.all()


def test_a_case_that_was_fixed_lately_is_steady():
    assert clearest(matrix(*["0000111110"] * 4)).p < 0.02


def test_cases_that_grew_flaky_at_the_baseline_do_not_block_its_successor():
    assert clearest(matrix(*["11111111101", "11111111110"] * 12)).p > 0.4


@pytest.mark.parametrize("runs", [3, 10])
@pytest.mark.parametrize("top", [1, 4])
def test_false_alarms_are_rare_when_runs_shift(runs, top):
    random, alarms = np.random.default_rng(0), 0
    for _ in range(200):
        logits = random.normal(1, 3, (200, 1)) + random.normal(0, 0.4, runs + 1)
        alarms += clearest(random.binomial(top, 1 / (1 + np.exp(-logits))) * 1.0).p <= 0.02
    assert alarms <= 10


def test_turns_need_three_runs_on_each_side():
    values = matrix("1110000", "1111000", "1111100", "1100000", "1010000", "0001111", "111.000")
    turns = find_turns(np.hsplit(values, 7), 1e-9, fewest_runs=3)
    assert turns.at.tolist() == [3, 4, 0, 0, 0, 0, 4]
    expected = 3 / math.comb(7, 3) + 1 / math.comb(6, 3)
    assert turns.p(np.ones(7, bool)) == pytest.approx(stats.poisson.sf(2, expected))


def shift_of(means):
    random = np.random.default_rng(0)
    runs = np.array(means) + random.normal(0, 0.1, (2000, len(means)))
    return shift_over_time(runs, [0] * len(means), PLAIN)


def test_a_shift_is_the_variance_of_the_runs_means():
    means = np.random.default_rng(1).normal(0, 0.05, 20)
    assert shift_of(means).variance == pytest.approx(means.var(ddof=1), rel=0.1)


@pytest.mark.parametrize(
    "means",
    [
        [0, 0, 0, 1, 1, 1, 1],
        [0, 1, 2, 3, 4, 5, 6],
        [1, 1, 1, 0, 1, 1, 1],
        [1] * 6 + [0, 1, 0, 1],
        [0, 1, 0],
    ],
    ids=["a gain", "many gains", "a revert", "two reverts", "too few"],
)
def test_real_changes_are_no_shift(means):
    assert shift_of(means).variance < 1e-3
