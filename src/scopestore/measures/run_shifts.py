"""Whole-run shifts: what run means vary by, beyond what the noise of their cases explains."""

import attrs
import numpy as np

from scopestore.measures.grid import Matrix, counts, means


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
