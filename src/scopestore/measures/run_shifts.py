"""Whole-run shifts: what run means vary by, beyond what the noise of their cases explains."""

from itertools import pairwise

import attrs
import numpy as np

from scopestore.measures.design import Design
from scopestore.measures.grid import Matrix, counts, means

_SQUARED_PEAK = 0.75  # The mean square of the trimmed peaks, for runs with a variance of 1.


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


def shift_weight(side: Matrix) -> float:
    """How much of a shift's variance reaches the side's mean: 1/R when no value is missing."""
    share_of_mean = (~np.isnan(side) / counts(side)[:, None]).mean(axis=0)
    return float((share_of_mean**2).sum())


def shift_over_time(runs: Matrix, design: Design) -> Shift:
    """Estimate the variance of whole-run shifts from runs in order, which real changes may part.

    Luck goes up and down, and a real change stays. So the variance of the runs' means counts only
    up to twice what their peaks and dips show. The largest of those is trimmed, since it may be a
    broken merge that was reverted.
    """
    steps, noise = [], []
    for earlier, later in pairwise(runs[:, counts(runs.T) > 0].T):
        paired = design.counted(~np.isnan(later - earlier))
        if paired.any():
            own = design.on(paired)
            weights = own.case_weights(int(paired.sum()))
            moves = (later - earlier)[paired] * weights / weights.sum()
            units = moves if own.unit_of is None else np.bincount(own.unit_of, moves)
            steps.append(float(moves.sum()))
            noise.append(float((units**2).sum()) / 2)
    peaks = sorted(min(abs(a), abs(b)) if a * b < 0 else 0.0 for a, b in pairwise(steps))
    if len(peaks) < 2:
        return Shift()
    peaks[-1] = min(peaks[-1], 3 * peaks[-2])
    of_peaks = float(np.square(peaks).mean()) / _SQUARED_PEAK
    variance = min(float(np.cumsum([0.0, *steps]).var(ddof=1)), 2 * of_peaks)
    return Shift(max(0.0, variance - float(np.median(noise))), len(peaks))
