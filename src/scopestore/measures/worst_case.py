"""A metric as it would be, had the results that it lacks been the worst."""

from typing import Literal

import attrs
import numpy as np

from scopestore.measures import grid
from scopestore.measures.grid import Grid, Mask
from scopestore.measures.metrics.table import METRICS
from scopestore.measures.metrics.values import MetricValues

End = Literal["lowest", "highest"]


def extreme(end: End, *sides: MetricValues) -> float:
    """Return one end of a metric's scale, as far as the values show it.

    The scale reaches zero, and a score that stays within 0 and 1 is taken to span both.
    """
    seen = np.concatenate([side.values[side.filled] for side in sides])
    lowest, highest = float(seen.min(initial=0)), float(seen.max(initial=0))
    if end == "lowest":
        return lowest
    if sides[0].is_score and lowest == 0:
        return max(highest, 1.0)
    return highest


def counted_as(metric: MetricValues, runs: Grid, results: Mask, worst: float) -> MetricValues:
    """Return the metric with these results set to `worst`.

    In a figure per correct task they become attempts that did not pass, at what they used.
    A formula has no worst result, so its figure becomes unknown.
    """
    if metric.formula:
        return attrs.evolve(metric, due=metric.filled | results, is_score=False)
    if metric.beside:
        results = results & runs.listed
        used = runs.resource(METRICS[metric.name].source)
        return attrs.evolve(
            metric,
            values=np.where(results, used, metric.values),
            due=metric.due | results,
            beside=(np.where(results, 0.0, metric.beside[0]),),
        )
    values = np.where(results, worst, metric.values)
    is_share = metric.percent and grid.is_pass_fail(values)
    return attrs.evolve(metric, values=values, due=metric.due | results, percent=is_share)


def without(metric: MetricValues, cases: Mask) -> MetricValues:
    """Return the metric as if these cases had not been run. Every case keeps its row."""
    dropped = cases[:, None]
    values = np.where(dropped, np.nan, metric.values)
    return attrs.evolve(metric, values=values, due=metric.due & ~dropped)
