"""Every measure of a run or repeat set: by run and over the set, whole and by slice."""

import statistics
from functools import cached_property

import attrs

from scopestore.measures.figures import rounded
from scopestore.measures.metrics.rates import RATES
from scopestore.measures.metrics.run_metrics import RunMetrics
from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.slicing import Slice, slice_cases
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Direction


@attrs.frozen
class Figure:
    """One metric's `value`, by its `aggregation`, with what else there is to say of it.

    `pooled` weighs all repeats' rows alike. `mean` to `maximum` are of the runs' own figures.
    None is unknown. `known` of its `rows` have a value. Where that leaves the figure unknown,
    `over_known` pools them.
    """

    name: str
    better: Direction
    percent: bool
    estimated: bool
    value: float | None
    aggregation: str
    pooled: float | None
    mean: float | None
    sd: float | None
    minimum: float | None
    maximum: float | None
    by_run: list[float | None]
    over_known: float | None
    known: int
    rows: int
    interval: list[float] | None


class Breakdown:
    """Figures are worked out as they are asked for, since there may be thousands of slices."""

    def __init__(self, run_set: RunSet) -> None:
        self._metrics = RunMetrics.of(run_set)

    @cached_property
    def names(self) -> list[str]:
        """The scores, and whatever else there is any data for."""
        metrics, scores = self._metrics, self._metrics.grid.score_names
        return [name for name in metrics.names if metrics[name].known or name in scores]

    @cached_property
    def slices(self) -> list[Slice]:
        runs = self._metrics.grid
        return slice_cases(runs.runs, runs.row_of, runs.present).proper

    @cached_property
    def routine_rates(self) -> list[str]:
        """The rates' names, if every case was answered and scored so that they say nothing."""
        rates = [self._metrics[rate.name] for rate in RATES]
        if all(rate.value == (1 if rate.better == "higher" else 0) for rate in rates):
            return [rate.name for rate in rates]
        return []

    def names_on(self, part: Slice) -> list[str]:
        """Return the names of the figures that say something about a slice."""
        return [name for name in self.names if self._metrics[name].applies_to(part)]

    def figure(self, name: str, part: Slice | None = None) -> Figure:
        metric = self._metrics[name]
        return _figure(metric.on(part.rows) if part else metric)


def _figure(metric: MetricValues) -> Figure:
    runs, interval = metric.run_figures(), metric.interval()
    value, pooled = rounded(metric.value), rounded(metric.pooled)
    return Figure(
        name=metric.name,
        better=metric.better,
        percent=metric.percent,
        estimated=metric.estimated,
        value=value,
        aggregation=metric.aggregation.name,
        pooled=None if value is None else pooled,
        mean=rounded(statistics.fmean(runs)) if runs else None,
        sd=rounded(statistics.stdev(map(rounded, runs))) if len(runs) > 1 else None,
        minimum=rounded(min(runs, default=None)),
        maximum=rounded(max(runs, default=None)),
        by_run=[rounded(run.value) for run in metric.by_run()],
        over_known=pooled if value is None else value,
        known=metric.known,
        rows=metric.known + metric.lacking,
        interval=[rounded(end) for end in interval] if interval else None,
    )
