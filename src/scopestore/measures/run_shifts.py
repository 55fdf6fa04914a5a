"""Whole-run shifts: what run means vary by, beyond what the noise of their cases explains."""

from collections.abc import Sequence
from itertools import pairwise

import attrs
import numpy as np

from scopestore.measures.design import Design
from scopestore.measures.grid import Matrix, counts, means

# For runs with a variance of 1: the mean square of their trimmed peaks, and their median step.
_SQUARED_PEAK, _MEDIAN_STEP = 0.75, 0.954


@attrs.frozen
class Shift:
    """The variance of one run's shift, and the degrees of freedom behind that estimate."""

    variance: float = 0.0
    degrees: int = 0


def estimate_shift(*sides: Matrix) -> Shift:
    """Estimate the variance of whole-run shifts.

    This is a two-way analysis of variance (cases by runs) on each side, pooled over the sides.
    """
    run_squares = within_squares = 0.0
    run_degrees = within_degrees = 0
    for side in sides:
        repeated = side[counts(side) > 1]
        if not len(repeated):
            continue
        residuals = repeated - means(repeated)[:, None]
        cases_per_run = counts(residuals.T)
        run_squares += float(np.nansum(cases_per_run * means(residuals.T) ** 2))
        within_squares += float(np.nansum(residuals**2))
        run_degrees += int((cases_per_run > 0).sum()) - 1
        within_degrees += int(cases_per_run.sum()) - len(repeated)
    if within_degrees <= run_degrees:
        return Shift(0.0, run_degrees)
    case_noise = (within_squares - run_squares) / (within_degrees - run_degrees)
    cases = within_degrees / run_degrees
    return Shift(max(0.0, (run_squares / run_degrees - case_noise) / cases), run_degrees)


def usual_shift(of_pairs: Sequence[Shift], systems: int) -> Shift:
    """Estimate the shift of several systems from that of each pair.

    It is the mean, but at most twice the median, so that one dead run does not blur every pair.
    """
    seen = [shift for shift in of_pairs if shift.degrees]
    if not seen:
        return Shift()
    degrees = sum(shift.degrees for shift in seen) // (systems - 1)
    variances = [shift.variance for shift in seen]
    return Shift(float(min(np.mean(variances), 2 * np.median(variances))), degrees)


def shift_weight(side: Matrix) -> float:
    """How much of a shift's variance reaches the side's mean: 1/R when no value is missing."""
    share_of_mean = (~np.isnan(side) / counts(side)[:, None]).mean(axis=0)
    return float((share_of_mean**2).sum())


def shift_over_time(runs: Matrix, configurations: Sequence[int], design: Design) -> Shift:
    """Estimate the variance of whole-run shifts from runs in order, which real changes may part.

    Only steps within one configuration count. Luck goes up and down where a real change stays,
    and it is in every step where broken merges are in a few. So the variance of the runs' means
    counts only as far as their peaks, and their median step, bear it out.
    """
    steps, case_noise = _steps(runs, configurations, design)
    peaks = sorted(min(abs(a), abs(b)) if a * b < 0 else 0.0 for a, b in pairwise(steps))
    if len(peaks) < 2:
        return Shift()
    peaks[-1] = min(peaks[-1], 3 * peaks[-2])
    of_means = float(np.cumsum([0.0, *steps]).var(ddof=1))
    of_peaks = float(np.square(peaks).mean()) / _SQUARED_PEAK
    of_steps = float(np.median(np.abs(steps)) / _MEDIAN_STEP) ** 2
    variance = min(min(of_means, 2 * of_peaks) - case_noise, 4 * (of_steps - case_noise))
    # Peaks use about half of what the runs could tell.
    return Shift(max(0.0, variance), len(peaks) // 2)


def variance_over_time(runs: Matrix, configurations: Sequence[int], design: Design) -> float:
    """Return what the means of runs vary by beyond case noise, whether by luck or by change."""
    steps, case_noise = _steps(runs, configurations, design)
    return max(0.0, float(np.cumsum([0.0, *steps]).var(ddof=1)) - case_noise) if steps else 0.0


def _steps(
    runs: Matrix, configurations: Sequence[int], design: Design
) -> tuple[list[float], float]:
    """Return how the mean moves from run to run, and the variance that case noise gives a mean."""
    steps, noise = [], []
    for earlier, later in pairwise(np.flatnonzero(counts(runs.T)).tolist()):
        changes = runs[:, later] - runs[:, earlier]
        paired = design.counted(~np.isnan(changes))
        if paired.any() and configurations[earlier] == configurations[later]:
            own = design.on(paired)
            weights = own.case_weights(int(paired.sum()))
            moves = changes[paired] * weights / weights.sum()
            units = moves if own.unit_of is None else np.bincount(own.unit_of, moves)
            steps.append(float(moves.sum()))
            noise.append(float((units**2).sum()) / 2)
    return steps, float(np.median(noise)) if noise else 0.0
