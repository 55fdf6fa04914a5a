"""The steady-case test: did more cases fall from a steady record than chance explains?

Had nothing changed, a case's one low value could be that of any run. Higher is better in every
matrix here, and columns are runs, oldest first.
"""

from typing import Self

import attrs
import numpy as np
from scipy import special

from scopestore.measures import grid
from scopestore.measures.grid import Counts, Mask, Matrix, Vector
from scopestore.records.windows import FEWEST_RUNS

# A case that was fixed or added lately is steady only in the last few runs.
_RECENT_RUNS, _RECENT_SHARE = 5, 0.2
_BROKEN_RUN, _NEW_REGIME = 0.001, 0.005
_MADE_UP_RESULTS = 5


@attrs.frozen(eq=False)
class SteadyTest:
    """The cases that `fell`, and the chance of each case that could have, which is else zero.

    `share` is this test's part of the false alarms, among those that are made on one score.
    """

    fell: Mask
    chances: Vector
    share: float

    def on(self, rows: Counts | slice) -> Self:
        return type(self)(self.fell[rows], self.chances[rows], self.share)

    @property
    def expected(self) -> float:
        return float(self.chances.sum())

    @property
    def p(self) -> float:
        tail = _at_least(int(self.fell.sum()), int((self.chances > 0).sum()), self.expected)
        return min(1.0, tail / self.share)


def steady_tests(earlier: Matrix, challenger: Matrix, tolerance: float) -> list[SteadyTest]:
    """Test the whole history and its last few runs; a graded score also for far falls alone."""
    runs = earlier.shape[1]
    spans = {runs: 1.0}
    if runs > _RECENT_RUNS + 1:
        spans = {runs: 1 - _RECENT_SHARE, _RECENT_RUNS: _RECENT_SHARE}
    gaps: list[float | None] = [None]
    far = None
    if not grid.is_pass_fail(earlier, challenger):
        far = max(far_gap(np.hstack([earlier, challenger])), tolerance)
        gaps.append(far)
    tests = []
    for span, share in spans.items():
        is_known = grid.counts(earlier[:, -span:]) >= max(FEWEST_RUNS, span / 2)
        rows = is_known & grid.known(challenger)
        for gap in gaps:
            fell, chances = np.zeros(len(rows), bool), np.zeros(len(rows))
            if rows.any():
                rule = _Falls(tolerance, gap, far)
                old = rule.runs_that_count(earlier[rows, -span:], challenger[rows])
                fell[rows], chances[rows] = rule.of_challenger(old, challenger[rows])
            tests.append(SteadyTest(fell, chances, share / len(gaps)))
    return tests


def far_gap(values: Matrix) -> float:
    """Return a quarter of a score's range, which a few wild values do not widen."""
    known = values[~np.isnan(values)]
    if not len(known):
        return 0.0
    return float(np.ptp(np.quantile(known, [0.02, 0.98])) or np.ptp(known)) / 4


@attrs.frozen
class _Falls:
    """A value falls if it is over `gap` below all others; with none, over what they differ by.

    `far` is a quarter of a graded score's range, and None for pass/fail.
    """

    tolerance: float
    gap: float | None
    far: float | None

    def of_challenger(self, earlier: Matrix, challenger: Matrix) -> tuple[Mask, Vector]:
        """Return the cases that fell in every repeat, and each case's chance to."""
        values, repeats = np.hstack([earlier, challenger]), grid.counts(challenger)
        could_fall = self._stand_apart(values, repeats) & grid.known(earlier)
        fell = could_fall & (grid.highest(challenger) < grid.lowest(earlier))
        odds = np.where(np.isnan(values), 0.0, self._luck(values, could_fall))[could_fall]
        own, picked = odds[:, earlier.shape[1] :], repeats[could_fall]
        by_luck = np.where(own > 0, own, 1.0).prod(axis=1) / _sum_of_products(odds, picked)
        chances = np.zeros(len(values))
        chances[could_fall] = np.maximum(by_luck, 1 / special.comb((odds > 0).sum(axis=1), picked))
        return fell, chances

    def runs_that_count(self, earlier: Matrix, challenger: Matrix) -> Matrix:
        """Leave out a run that was broken and reverted, and all from before cases grew flakier."""
        falls, due = self._by_run(earlier)
        is_sound = [
            _at_least(own, falls.sum(), expected) > _BROKEN_RUN
            for own, expected in zip(falls[:-1], due[:-1], strict=True)
        ]
        if sum(is_sound) >= FEWEST_RUNS - 1:
            earlier = earlier[:, [*is_sound, True]]
        # A loss that the challenger shares with the baseline is no flakiness.
        falls, due = self._by_run(
            np.hstack([earlier, grid.highest(challenger)[:, None]]), but_last=True
        )
        lately = [
            _at_least(falls[start:].sum(), falls.sum(), due[start:].sum())
            for start in range(len(falls))
        ]
        return earlier[:, np.argmin(lately) :] if min(lately) < _NEW_REGIME else earlier

    def _by_run(self, values: Matrix, *, but_last: bool = False) -> tuple[Counts, Vector]:
        """Return how many cases fell in each run, and how many were due to."""
        runs = values.shape[1] - but_last
        could_fall = self._stand_apart(values, np.ones(len(values), np.intp))
        luck, values = self._luck(values, could_fall), values[could_fall]
        worst_run = np.where(np.isnan(values), np.inf, values).argmin(axis=1)
        odds = np.where(np.isnan(values), 0.0, luck)[worst_run < runs, :runs]
        falls = np.bincount(worst_run[worst_run < runs], minlength=runs)
        return falls, (odds / odds.sum(axis=1, keepdims=True)).sum(axis=0)

    def _luck(self, values: Matrix, could_fall: Mask) -> Vector:
        """Return each run's odds of a bad result, on the cases that no real change explains."""
        is_low = np.where(np.isnan(values), np.nan, values < grid.means(values)[:, None])
        if self.far is None:
            return _odds_of_low(is_low[_goes_both_ways(is_low) & ~could_fall])
        # A graded fall lies far out in a tail, which luck moves twice as much as the middle.
        return _odds_of_low(is_low[_vary_by_small_steps(values, self.far, self.tolerance)]) ** 2

    def _stand_apart(self, values: Matrix, lowest: Counts) -> Mask:
        """Return the cases in which so many lowest values lie clear below the rest."""
        ordered, rows = np.sort(values, axis=1), np.arange(len(values))
        edge, above = ordered[rows, lowest - 1], ordered[rows, lowest]
        least = grid.highest(values) - above if self.gap is None else self.gap
        result: Mask = above - edge > least + self.tolerance
        return result


def _odds_of_low(is_low: Matrix) -> Vector:
    """Return each run's odds of a low result. Made-up results draw those of a few toward even."""
    low, high = ((is_low == wanted).sum(axis=0) + _MADE_UP_RESULTS for wanted in (1, 0))
    odds: Vector = low / high
    return odds


def _vary_by_small_steps(values: Matrix, far: float, tolerance: float) -> Mask:
    """Return the cases that vary, but by no leap, and not just between two far levels."""
    widest_gap = grid.highest(np.diff(np.sort(values, axis=1), axis=1))
    has_two_levels = grid.spread(values) - widest_gap <= tolerance
    most = np.where(has_two_levels, far, 2.5 * far) + tolerance
    result: Mask = (widest_gap > tolerance) & (widest_gap <= most)
    return result


def _goes_both_ways(is_low: Matrix) -> Mask:
    recovers = (is_low < np.fmax.accumulate(is_low, axis=1)).any(axis=1)
    relapses = (is_low > np.fmin.accumulate(is_low, axis=1)).any(axis=1)
    return np.asarray(recovers & relapses)


def _sum_of_products(odds: Matrix, picked: Counts) -> Vector:
    """Return for each case the sum, over every way to pick so many runs, of their odds' product."""
    sums = np.zeros((len(odds), picked.max(initial=0) + 1))
    sums[:, 0] = 1
    for run in odds.T:
        sums[:, 1:] += sums[:, :-1] * run[:, None]
    return sums[np.arange(len(odds)), picked]


def _at_least(successes: int, trials: int, expected: float) -> float:
    """Return a binomial tail. Trials of unequal chances reach that far less often."""
    if not successes:
        return 1.0
    return float(special.betainc(successes, trials - successes + 1, min(expected / trials, 1.0)))
