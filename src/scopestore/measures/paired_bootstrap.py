"""A test for figures that are not means over cases, in the form of the score test."""

import math
import statistics

import numpy as np
from scipy import special

from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.paired_means import ScoreTest
from scopestore.measures.run_shifts import Shift


def resampled_test(old: MetricValues, new: MetricValues) -> ScoreTest | None:
    """Test the difference of two figures, or return None if there is too little data.

    The noise is that of a paired bootstrap, plus what the runs' own figures vary by.
    """
    cases, runs = len(old.values), [side.run_figures() for side in (old, new)]
    if old.units < 2 or old.value is None or new.value is None:
        return None
    before, after = old.resampled(), new.resampled()
    if not np.isfinite([before, after]).all():  # So few tasks pass that a draw may have none.
        return None
    variance, difference = float((after - before).var(ddof=1)), new.value - old.value
    half = float(special.stdtrit(old.units - 1, 0.975)) * math.sqrt(variance)
    repeated = [figures for figures in runs if len(figures) > 1]
    return ScoreTest(
        cases=cases,
        baseline=old.value,
        challenger=new.value,
        effect=difference,
        interval=(difference - half, difference + half),
        units=old.units,
        case_variance=variance,
        run_variance=sum(statistics.variance(own) / len(own) for own in repeated),
        shift=Shift(degrees=sum(len(own) - 1 for own in repeated)),
        continuity=0.0,
        swaps=None,
    )
