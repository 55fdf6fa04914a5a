"""A total that a tool reported, as a metric. It has a figure for the whole suite, and no more."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from scopestore.measures.grid import Grid, Matrix, Vector
from scopestore.measures.metrics.values import MetricValues
from scopestore.records.totals import Total, totals_of


class AsReported:
    """Every result holds the total itself, since no case has a value of its own."""

    name = "as reported"

    def figure(
        self, values: Matrix, *beside: Matrix, weights: Vector | None = None
    ) -> float | None:
        known = values[~np.isnan(values)]
        return float(known[0]) if len(known) else None


def reported_values(name: str, totals: Sequence[Total], runs: Grid) -> MetricValues:
    """Return the mean of each file's total. It is unknown if any run lacks it."""
    is_stated = np.array([name in totals_of(run) for run in runs.runs])
    return MetricValues(
        name=name,
        better=totals[0].better or "unknown",
        values=np.where(runs.listed & is_stated, fmean(total.value for total in totals), np.nan),
        due=runs.listed,
        estimates=np.zeros_like(runs.listed),
        aggregation=AsReported(),
    )
