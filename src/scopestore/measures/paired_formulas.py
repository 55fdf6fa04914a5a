"""The test of a figure that is no mean over cases, such as F1 or corpus WER.

Near the point halfway between the sides, such a figure changes as a mean over cases does, and the
score test applies to that mean. Swapping a case's results leaves the halfway point where it is, so
a test by swaps stays exact.
"""

import attrs
import numpy as np

from scopestore.measures import grid
from scopestore.measures.figures import rounded
from scopestore.measures.formulas.pooled import equal_shares
from scopestore.measures.grid import Matrix
from scopestore.measures.intervals import Spread
from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.paired_means import ScoreTest, score_test
from scopestore.measures.repeats import Independence
from scopestore.measures.run_shifts import Shift

_FLOAT_NOISE = 1e-6


def formula_test(
    old: MetricValues,
    new: MetricValues,
    independent: tuple[Independence, Independence] | None = None,
    least_shift: Shift | None = None,
) -> ScoreTest | None:
    """Test two figures over the cases that both have, or return None if either is not defined.

    `independent` says which repeats are not copies.
    """
    paired = old.design.counted(grid.known(old.values) & grid.known(new.values))
    old, new = old.on(paired), new.on(paired)
    before, after = rounded(old.over_known), rounded(new.over_known)
    if before is None or after is None or len(old.beside) != len(new.beside):
        return None
    sides = _as_means(old, new)
    if independent:
        sides = independent[0].apply(sides[0]), independent[1].apply(sides[1])
    test = score_test(
        *sides,
        tolerance=grid.float_noise(*sides),
        least_shift=least_shift,
        design=old.design,
        by_swaps=True,
    )
    if test is None:
        return None
    difference = after - before
    if abs(difference) <= _FLOAT_NOISE * max(abs(before), abs(after)):
        difference = 0.0
    if test.effect * difference <= 0:  # What the test saw is not what the figure did.
        test = attrs.evolve(test, effect=0.0, swaps=None)
    across = Spread.of(new.unit_means() - old.unit_means(), old.design.unit_weights)
    return attrs.evolve(
        test,
        baseline=before,
        challenger=after,
        interval=across.around(after - before) if across.error else None,
        beyond_mean=difference - test.effect,
    )


def _as_means(old: MetricValues, new: MetricValues) -> tuple[Matrix, Matrix]:
    assert old.formula
    both = old.formula.as_mean(
        np.hstack([old.values, new.values]),
        *(np.hstack(pair) for pair in zip(old.beside, new.beside, strict=True)),
        weights=old.design.weights,
        shares=np.hstack([equal_shares(old.values), equal_shares(new.values)]) / 2,
    )
    repeats = old.values.shape[1]
    return both[:, :repeats], both[:, repeats:]
