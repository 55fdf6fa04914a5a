"""The score test, of the difference between two sides' means over the same cases.

It rests on this: had nothing changed, a case's values could be shuffled between the sides.
"""

import math

import attrs
import numpy as np
from scipy import special

from scopestore.measures.binomial import mcnemar_margin, mcnemar_p
from scopestore.measures.grid import Matrix, Vector, counts, known, means, spread
from scopestore.measures.metrics.aggregations import MEAN_OVER_CASES
from scopestore.measures.run_shifts import Shift, estimate_shift, shift_weight

_POWER = 0.8


@attrs.frozen
class ScoreTest:
    """Two means over the cases that both sides scored, and the noise in their difference."""

    cases: int
    baseline: float
    challenger: float
    effect: float  # The mean difference, with each case's taken as zero within the tolerance.
    interval: tuple[float, float] | None
    case_variance: float
    run_variance: float
    shift: Shift
    continuity: float
    flips: tuple[int, int] | None  # Gained and lost, where the test is McNemar's.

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
        if self.flips:
            return mcnemar_p(*self.flips)
        if not self.variance:
            return 1.0
        statistic = max(0.0, abs(self.effect) - self.continuity) / math.sqrt(self.variance)
        return 2 * float(special.stdtr(self.degrees, -statistic))

    def noise(self, level: float) -> float:
        """The smallest difference that is significant at a level."""
        if self.flips:
            return mcnemar_margin(sum(self.flips), level) / self.cases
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
) -> ScoreTest | None:
    """Test one score, or return None if no case has it on both sides."""
    paired = known(baseline) & known(challenger)
    cases = int(paired.sum())
    old, new = baseline[paired], challenger[paired]
    before, after = MEAN_OVER_CASES.figure(old), MEAN_OVER_CASES.figure(new)
    if before is None or after is None:
        return None
    old_means, new_means = means(old), means(new)
    old_repeats, new_repeats = counts(old), counts(new)
    differences = new_means - old_means
    effects = np.where(np.abs(differences) > tolerance, differences, 0.0)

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
    step = 1.0 if pass_fail else float(ranges[old_repeats != new_repeats].max(initial=0.0))
    single = pass_fail and bool((weights == 2).all())
    return ScoreTest(
        cases=cases,
        baseline=before,
        challenger=after,
        effect=float(effects.mean()),
        interval=paired_interval(differences),
        case_variance=float((variances * weights).sum()) / cases**2,
        run_variance=run_variance,
        shift=shift,
        continuity=step * float(weights.mean()) / (2 * cases),
        flips=(int((effects > 0).sum()), int((effects < 0).sum())) if single else None,
    )


def paired_interval(differences: Vector) -> tuple[float, float] | None:
    """The 95% t interval across cases: what to expect on new cases like these."""
    cases = len(differences)
    if cases < 2:
        return None
    mean = float(differences.mean())
    half = float(special.stdtrit(cases - 1, 0.975) * differences.std(ddof=1)) / math.sqrt(cases)
    return mean - half, mean + half
