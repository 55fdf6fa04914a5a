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
_LEAP = 2.5  # In quarters of the range.
_EVEN_LUCK = 5  # As many good and bad results are added to a run's, so that a few say little.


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
    far = 0.0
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
    """A value falls if it is over `gap` below all others; with none, over what they differ by."""

    tolerance: float
    gap: float | None
    far: float  # Zero for pass/fail.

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
        best = grid.highest(challenger)[:, None]
        falls, due = self._by_run(np.hstack([earlier, best]))
        is_sound = [
            _at_least(own, falls.sum(), expected) > _BROKEN_RUN
            for own, expected in zip(falls[:-1], due[:-1], strict=True)
        ]
        if FEWEST_RUNS - 1 <= sum(is_sound) < len(is_sound):
            earlier = earlier[:, [*is_sound, True]]
            falls, due = self._by_run(np.hstack([earlier, best]))
        lately = [
            _at_least(falls[start:].sum(), falls.sum(), due[start:].sum())
            for start in range(len(falls))
        ]
        return earlier[:, np.argmin(lately) :] if min(lately) < _NEW_REGIME else earlier

    def _by_run(self, values: Matrix) -> tuple[Counts, Vector]:
        """Return how many cases fell in each run but the last, and how many were due to."""
        could_fall = self._stand_apart(values, np.ones(len(values), np.intp))
        luck, values = self._luck(values, could_fall), values[could_fall]
        worst_run = np.where(np.isnan(values), np.inf, values).argmin(axis=1)
        is_earlier = worst_run < values.shape[1] - 1
        odds = np.where(np.isnan(values), 0.0, luck)[is_earlier, :-1]
        falls = np.bincount(worst_run[is_earlier], minlength=odds.shape[1])
        return falls, (odds / odds.sum(axis=1, keepdims=True)).sum(axis=0)

    def _luck(self, values: Matrix, could_fall: Mask) -> Vector:
        """Return each run's odds of a bad result, on the cases that no real change explains."""
        is_low = np.where(np.isnan(values), np.nan, values < grid.means(values)[:, None])
        is_noisy = self._wobble(values) if self.far else _goes_both_ways(is_low) & ~could_fall
        bad, good = ((is_low[is_noisy] == low).sum(axis=0) + _EVEN_LUCK for low in (1, 0))
        # A graded fall lies far out in a tail, which luck moves twice as much as the middle.
        odds: Vector = (bad / good) ** (2 if self.far else 1)
        return odds

    def _wobble(self, values: Matrix) -> Mask:
        """Return the graded cases that vary, but neither by a leap nor between two far levels."""
        widest_gap = grid.highest(np.diff(np.sort(values, axis=1), axis=1))
        has_two_levels = grid.spread(values) - widest_gap <= self.tolerance
        most = np.where(has_two_levels, 1, _LEAP) * self.far + self.tolerance
        result: Mask = (widest_gap > self.tolerance) & (widest_gap <= most)
        return result

    def _stand_apart(self, values: Matrix, lowest: Counts) -> Mask:
        """Return the cases in which so many lowest values lie clear below the rest."""
        ordered, rows = np.sort(values, axis=1), np.arange(len(values))
        edge, above = ordered[rows, lowest - 1], ordered[rows, lowest]
        least = grid.highest(values) - above if self.gap is None else self.gap
        result: Mask = above - edge > least + self.tolerance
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
