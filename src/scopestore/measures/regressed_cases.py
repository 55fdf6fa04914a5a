"""The case test: did more cases get worse in every repeat than chance explains?

Higher is better in every matrix here.
"""

import math
from collections import Counter

import attrs
import numpy as np

from scopestore.measures.binomial import at_least
from scopestore.measures.grid import Counts, Mask, Matrix, Vector, counts, highest, known, lowest


@attrs.frozen
class SplitTest:
    """The regressed cases, against the number expected among those that could split cleanly."""

    regressed: int
    expected: float
    p: float


def below(first: Matrix, second: Matrix, tolerance: float) -> Mask:
    """The cases where each value of `first` is worse than each value of `second`."""
    return lowest(second) - highest(first) > tolerance


def split_test(baseline: Matrix, challenger: Matrix, tolerance: float) -> SplitTest:
    paired = known(baseline) & known(challenger)
    old, new = baseline[paired], challenger[paired]
    _, can_split = _cut(np.hstack([old, new]), counts(new), tolerance)
    repeats = Counter(
        zip(counts(old)[can_split].tolist(), counts(new)[can_split].tolist(), strict=True)
    )
    trials: Counter[float] = Counter()
    for (old_repeats, new_repeats), cases in sorted(repeats.items()):
        trials[1 / math.comb(old_repeats + new_repeats, old_repeats)] += cases
    regressed = int(below(new, old, tolerance).sum())
    expected = sum(chance * cases for chance, cases in trials.items())
    return SplitTest(regressed, expected, at_least(regressed, trials))


def largest_other_split(baseline: Matrix, challenger: Matrix, tolerance: float) -> int:
    """The most cases that would count as regressed, had other runs been the challenger's.

    The real split and its mirror are left out.
    """
    old, new = baseline[:, known(baseline.T)], challenger[:, known(challenger.T)]
    pooled = np.hstack([old, new])
    pooled = pooled[counts(pooled) == pooled.shape[1]]
    edge, can_split = _cut(pooled, np.full(len(pooled), new.shape[1]), tolerance)
    worst_runs = (pooled <= edge[:, None])[can_split]
    real = np.arange(pooled.shape[1]) >= old.shape[1]
    others = worst_runs[(worst_runs != real).any(axis=1) & (worst_runs != ~real).any(axis=1)]
    return max(Counter(row.tobytes() for row in others).values(), default=0)


def _cut(pooled: Matrix, worst: Counts, tolerance: float) -> tuple[Vector, Mask]:
    """Each case's best value among its `worst` lowest, and whether the rest lie clear above."""
    ordered, rows = np.sort(pooled, axis=1), np.arange(len(pooled))
    edge = ordered[rows, worst - 1]
    return edge, ordered[rows, worst] - edge > tolerance
