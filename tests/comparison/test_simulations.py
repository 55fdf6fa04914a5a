"""The benchmark's scenarios, on a few seeds each."""

import numpy as np
import pytest

from scopestore.comparison.runs import cases
from tests.support.scenarios import BREAKS, SCENARIOS, is_misjudged
from tests.support.simulation import Suite, judge


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(name):
    allowed = 3 if SCENARIOS[name][2] else 0
    assert sum(is_misjudged(name, seed) for seed in range(25)) <= allowed


@pytest.mark.parametrize("name", BREAKS)
def test_real_breaks_block_with_three_repeats(name):
    draws = (BREAKS[name].draw(np.random.default_rng(seed), 3, 3) for seed in range(10))
    assert all(judge(*sides).blocking for sides in draws)


def test_a_shifted_run_does_not_pass_for_regressed_cases(monkeypatch):
    random = np.random.default_rng(0)
    chances = np.array([0.9, 0.5, 0.6, 0.5, 0.1, 0.55])
    scores = (random.random((3000, 6)) < chances).astype(float)
    assert not judge(scores[:, :3], scores[:, 3:]).blocking
    monkeypatch.setattr(cases, "largest_other_split", lambda *_: 0)
    assert judge(scores[:, :3], scores[:, 3:]).blocking


def test_the_simulated_suite_is_as_described():
    old, new = Suite(broken=15, fixed=25).draw(np.random.default_rng(0), 40, 40)
    assert (old.std(axis=1) > 0).sum() == 100
    change = new.mean(axis=1) - old.mean(axis=1)
    assert ((change == -1).sum(), (change == 1).sum()) == (15, 25)
