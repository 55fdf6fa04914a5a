"""The score test, of the difference between two sides' means over the same cases.

It rests on this: had nothing changed, a case's values could be shuffled between the sides.
"""

import math

import attrs
import numpy as np
from scipy import special

from scopestore.measures.design import PLAIN, Design
from scopestore.measures.grid import Matrix, counts, known, means, spread
from scopestore.measures.intervals import Spread
from scopestore.measures.metrics.aggregations import MEAN_OVER_CASES
from scopestore.measures.run_shifts import Shift, estimate_shift, shift_weight
from scopestore.measures.swaps import SwapTest, swap_test

_POWER = 0.8


@attrs.frozen
class ScoreTest:
    """Two means over the cases that both sides scored, and the noise in their difference."""

    cases: int
    baseline: float
    challenger: float
    effect: float  # The mean difference, with each case's taken as zero within the tolerance.
    interval: tuple[float, float] | None
    units: float  # How many independent cases or clusters of equal weight the cases are worth.
    case_variance: float
    run_variance: float
    shift: Shift
    continuity: float
    swaps: SwapTest | None  # It takes the place of the normal approximation.
    beyond_mean: float = 0.0  # What a formula's figure moved by, besides the `effect` on a mean.

    @property
    def variance(self) -> float:
        return self.case_variance + self.run_variance

    @property
    def degrees(self) -> float:
        """Satterthwaite's degrees of freedom. Only the run variance is an estimate."""
        if self.run_variance <= self.variance * 1e-9:
            return math.inf
        return max(self.shift.degrees, 1) * (self.variance / self.run_variance) ** 2

    @property
    def p(self) -> float:
        if self.swaps:
            return self.swaps.p
        if not self.variance:
            return 1.0
        statistic = max(0.0, abs(self.effect) - self.continuity) / math.sqrt(self.variance)
        return 2 * float(special.stdtr(self.degrees, -statistic))

    def noise(self, level: float) -> float:
        """The smallest difference that is significant at a level."""
        if self.swaps:
            return self.swaps.noise(level)
        critical = -float(special.stdtrit(self.degrees, level / 2))
        return critical * math.sqrt(self.variance) + self.continuity

    def growth_to_show(self, effect: float, level: float) -> tuple[float | None, float]:
        """Return how many times the cases, or the repeats, would show an effect 4 times in 5.

        The first is None where whole-run shifts alone hide it, since no number of cases will do.
        """
        allowed = (effect / float(special.ndtri(_POWER) - special.ndtri(level / 2))) ** 2
        room = allowed - self.run_variance
        return (self.case_variance / room if room > 0 else None), self.variance / allowed


def score_test(
    baseline: Matrix,
    challenger: Matrix,
    *,
    tolerance: float = 0.0,
    pass_fail: bool = False,
    least_shift: Shift | None = None,
    design: Design = PLAIN,
    by_swaps: bool = False,
) -> ScoreTest | None:
    """Test one score, or return None if no case has it on both sides.

    With clusters, each is tested as one case. One run a side is tested by swaps if it is
    pass/fail, weighted or clustered, or `by_swaps` asks for it; unless whole runs shift.
    """
    paired = design.counted(known(baseline) & known(challenger))
    design = design.on(paired)
    old, new = baseline[paired], challenger[paired]
    before, after = (MEAN_OVER_CASES.figure(side, weights=design.weights) for side in (old, new))
    if before is None or after is None:
        return None
    old, new, unit_weights = design.by_unit(old), design.by_unit(new), design.unit_weights
    units = len(old)
    relative = 1.0 if unit_weights is None else unit_weights / unit_weights.mean()
    old_repeats, new_repeats = counts(old), counts(new)
    differences = means(new) - means(old)
    effects = relative * np.where(np.abs(differences) > tolerance, differences, 0.0)

    pooled = np.hstack([old, new])
    ranges = spread(pooled)
    squares = np.nansum((pooled - means(pooled)[:, None]) ** 2, axis=1)
    variances = np.where(ranges > tolerance, squares / (old_repeats + new_repeats - 1), 0.0)
    weights = 1 / old_repeats + 1 / new_repeats

    shift = estimate_shift(old, new)
    if least_shift and least_shift.variance > shift.variance:
        shift = least_shift
    run_variance = 0.0
    if shift.variance:
        run_variance = shift.variance * (shift_weight(old) + shift_weight(new))
    # Few, lumpy values are far from normal, above all when one side has more repeats.
    step = float(ranges[old_repeats != new_repeats].max(initial=0.0))
    if pass_fail and design.clusters is None:
        step = 1.0
    swaps = None
    is_one_run = (weights == 2).all() and not run_variance
    if is_one_run and (pass_fail or by_swaps or not design.is_plain):
        swaps = swap_test(effects / units, 1 / units if pass_fail else None)
    across = Spread.of(differences, unit_weights)
    return ScoreTest(
        cases=int(paired.sum()),
        baseline=before,
        challenger=after,
        effect=float(effects.mean()),
        interval=across.around(float((relative * differences).mean())),
        units=across.units,
        case_variance=float((variances * weights * relative**2).sum()) / units**2,
        run_variance=run_variance,
        shift=shift,
        continuity=step * float(weights.mean()) / (2 * units),
        swaps=swaps,
    )
