import itertools
import math

import numpy as np
import pytest
from scipy import stats

from scopestore.measures.binomial import at_least, mcnemar_margin, mcnemar_p
from scopestore.measures.figures import Notation
from scopestore.measures.holm import holm_levels
from scopestore.measures.paired_means import score_test
from scopestore.measures.regressed_cases import largest_other_split, split_test
from scopestore.measures.repeats import independence, pass_hat_k
from scopestore.measures.run_shifts import estimate_shift


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.mark.parametrize(
    ("gained", "lost"), [(0, 1), (0, 7), (5, 5), (4, 5), (35, 30), (900, 1300)]
)
def test_mcnemar_is_the_exact_binomial_test(gained, lost):
    assert mcnemar_p(gained, lost) == pytest.approx(stats.binomtest(gained, gained + lost).pvalue)


@pytest.mark.parametrize("flips", [0, 6, 7, 8, 20, 65])
def test_the_margin_is_the_smallest_significant_one(flips):
    splits = range(flips // 2 + 1) if flips else []
    significant = [flips - 2 * k for k in splits if stats.binomtest(k, flips).pvalue <= 0.025]
    assert mcnemar_margin(flips, 0.025) == min(significant, default=7)


@pytest.mark.parametrize("successes", [0, 1, 5, 20, 40])
def test_mixed_chances_follow_the_poisson_binomial(successes):
    expected = stats.poisson_binom([0.05] * 30 + [1 / 3] * 10).sf(successes - 1)
    assert at_least(successes, {0.05: 30, 1 / 3: 10}) == pytest.approx(expected, abs=1e-14)


def test_holm_stops_at_the_first_failure():
    levels = holm_levels([0.03, 0.01, None, 0.04], 0.05)
    assert levels == pytest.approx([0.05 / 2, 0.05 / 3, 0.05 / 3, 0.05 / 2])
    assert holm_levels([0.02, 0.05], 0.05) == [0.025, 0.05]


def test_case_variance_is_that_of_every_shuffle(random):
    old, new = random.random((3, 2)), random.random((3, 3))
    new[0, 2] = np.nan
    shuffles = []
    for values in np.hstack([old, new]):
        orders = itertools.permutations(values[~np.isnan(values)])
        shuffles.append([np.mean(order[2:]) - np.mean(order[:2]) for order in orders])
    assert score_test(old, new).case_variance == pytest.approx(sum(map(np.var, shuffles)) / 9)


def test_p_is_close_to_a_permutation_test(random):
    old = random.normal(size=200)
    new = old + random.normal(0.1, 1, 200)
    expected = stats.permutation_test(
        (new - old,), np.mean, permutation_type="samples", n_resamples=20_000, rng=random
    )
    assert score_test(old[:, None], new[:, None]).p == pytest.approx(expected.pvalue, abs=0.01)


def test_the_interval_is_the_paired_t_interval(random):
    old, new = random.random((40, 3)), random.random((40, 2))
    expected = stats.ttest_rel(new.mean(axis=1), old.mean(axis=1)).confidence_interval()
    assert score_test(old, new).interval == pytest.approx(tuple(expected))


def test_large_shifts_make_it_a_t_test_of_the_run_means(random):
    old, new = (random.normal(0, 0.1, (5000, 3)) + random.normal(0, 1, 3) for _ in range(2))
    expected = stats.ttest_ind(old.mean(axis=0), new.mean(axis=0))
    test = score_test(old, new)
    assert (test.p, test.degrees) == pytest.approx((expected.pvalue, 4), rel=0.01)


def test_the_shift_estimate_is_the_analysis_of_variance(random):
    side = random.normal(size=(50, 2)) + np.array([0, 1])
    differences = side[:, 1] - side[:, 0]
    f_ratio = stats.ttest_1samp(differences, 0).statistic ** 2
    residual = differences.var(ddof=1) / 2
    assert estimate_shift(side).variance == pytest.approx((f_ratio - 1) * residual / 50)


def test_a_difference_the_size_of_the_noise_is_just_significant(random):
    test = score_test(random.random((60, 3)) + np.array([0, 0.1, 0.2]), random.random((60, 2)))
    assert test.noise(test.p) == pytest.approx(abs(test.effect))


def test_the_case_test_counts_cases_that_can_split():
    old = np.array([[1, 1], [1, 1], [1, 0], [1, 1], [1, 1.0]])
    new = np.array([[0, 0], [0, 0], [1, 0], [1, 0], [1, 1.0]])
    test = split_test(old, new, 0)
    assert (test.regressed, test.expected) == (2, pytest.approx(3 / 6))
    assert test.p == pytest.approx(stats.binom.sf(1, 3, 1 / 6))


def test_other_splits_agree_with_trying_each(random):
    pooled = (random.random((300, 6)) < 0.5).astype(float)
    tallies = []
    for worse in itertools.combinations(range(6), 3):
        if worse not in ((3, 4, 5), (0, 1, 2)):
            rest = np.delete(pooled, worse, axis=1)
            tallies.append((pooled[:, worse].max(axis=1) < rest.min(axis=1)).sum())
    assert largest_other_split(pooled[:, :3], pooled[:, 3:], 0) == max(tallies)


def test_copies_count_once_only_where_chance_cannot_explain_them():
    first, near, far = np.zeros(20), np.arange(20) < 2, np.arange(20) < 12
    assert independence([(np.column_stack([first, first, near]), 0)]).kept == [0, 1, 2]
    assert independence([(np.column_stack([first, first, far]), 0)]).kept == [0, 2]
    assert independence([(np.column_stack([first, first + 1e-9]), 1e-6)]).all_agree


def test_pass_hat_k_leaves_out_cases_with_too_few_repeats():
    passes = np.array([[1, 1, 0], [1, 1, 1], [1, math.nan, math.nan]])
    assert pass_hat_k(passes, 2) == pytest.approx((1 / 3 + 1) / 2)


def test_notation_shows_a_small_real_change():
    assert Notation.fitting(0.7, percent=True, visible=1e-5).change(-1e-5) == "-0.001"
    assert Notation.fitting(1234.5, percent=False).value(1234.5) == "1,235"
    assert Notation.fitting(0.5, percent=True).change(0.505 - 0.5875) == "-8.3"
    assert Notation.fitting(3e-9, percent=False).value(3e-9) == "3e-09"
