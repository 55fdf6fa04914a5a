"""Exact tests on counts."""

import math
from bisect import bisect_left
from collections.abc import Mapping

import numpy as np
from scipy import special

from scopestore.measures.grid import Vector


def mcnemar_p(gained: int, lost: int) -> float:
    """The exact two-sided p-value for cases that flipped one way and the other."""
    fewer, more = sorted((gained, lost))
    return 1.0 if fewer == more else min(1.0, 2 * float(special.betainc(more, fewer + 1, 0.5)))


def mcnemar_margin(flips: int, level: float) -> int:
    """The smallest net number of flips that is significant.

    If even all `flips` going one way would not be, it is the number that would have to.
    """
    splits = range(flips // 2 + 1)
    too_even = bisect_left(splits, True, key=lambda fewer: mcnemar_p(fewer, flips - fewer) > level)
    return flips - 2 * (too_even - 1) if too_even else math.ceil(1 - math.log2(level))


def at_least(successes: int, trials_by_chance: Mapping[float, int]) -> float:
    """The chance of that many successes or more, in groups of trials with a chance each."""
    distribution = np.ones(1)
    for chance, trials in trials_by_chance.items():
        distribution = np.convolve(distribution, _binomial(trials, chance))
    return min(1.0, float(distribution[successes:].sum())) if successes else 1.0


def _binomial(trials: int, chance: float) -> Vector:
    k = np.arange(trials + 1)
    ways = special.gammaln(trials + 1) - special.gammaln(k + 1) - special.gammaln(trials - k + 1)
    result: Vector = np.exp(ways + special.xlogy(k, chance) + special.xlog1py(trials - k, -chance))
    return np.trim_zeros(result, "b")
