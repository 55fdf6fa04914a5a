"""One metric of one set of runs: its values by case and repeat, and the figures made of them."""

import math
from functools import cached_property
from typing import Self

import attrs
import numpy as np

from scopestore.measures import grid
from scopestore.measures.grid import Counts, Mask, Matrix, Vector
from scopestore.measures.metrics.aggregations import MEAN_OVER_CASES, Aggregation
from scopestore.measures.resampling import draws_of
from scopestore.records.runs import Direction


@attrs.frozen(eq=False)
class MetricValues:
    """`due` marks where a value belongs, and `estimates` where one is an estimate."""

    name: str
    better: Direction
    values: Matrix
    due: Mask
    estimates: Mask
    aggregation: Aggregation = MEAN_OVER_CASES
    beside: tuple[Matrix, ...] = ()
    percent: bool = False
    is_score: bool = False  # A score may lack values. Any other figure is then unknown.

    def on(self, rows: Mask | Counts | slice, runs: slice = slice(None)) -> Self:
        """Return the metric of some cases, and perhaps of some repeats."""
        return attrs.evolve(
            self,
            values=self.values[rows, runs],
            due=self.due[rows, runs],
            estimates=self.estimates[rows, runs],
            beside=tuple(matrix[rows, runs] for matrix in self.beside),
        )

    def by_run(self) -> list[Self]:
        return [self.on(slice(None), slice(run, run + 1)) for run in range(self.values.shape[1])]

    @property
    def is_mean(self) -> bool:
        return self.aggregation is MEAN_OVER_CASES

    @cached_property
    def filled(self) -> Mask:
        result: Mask = ~np.isnan(self.values)
        return result

    @property
    def known(self) -> int:
        return int(self.filled.sum())

    @property
    def known_cases(self) -> int:
        return int(self.filled.any(axis=1).sum())

    @property
    def lacking(self) -> int:
        return int((self.due & ~self.filled).sum())

    @property
    def estimated(self) -> bool:
        return bool((self.estimates & self.filled).any())

    @property
    def value(self) -> float | None:
        """The figure. One unknown cost or latency makes it unknown, never smaller."""
        return self.over_known if self.is_score or not self.lacking else None

    @cached_property
    def over_known(self) -> float | None:
        return self.aggregation.figure(self.values, *self.beside)

    @property
    def pooled(self) -> float | None:
        """The figure over the known results if each weighed the same. It is always labelled."""
        if not (self.is_mean and self.known):
            return self.over_known
        return float(self.values[self.filled].sum()) / self.known

    def run_figures(self) -> list[float]:
        """Return the figure of each run that has anything to measure; none if one is unknown."""
        figures = []
        for run in self.by_run():
            if not (run.filled if run.is_score else run.due).any():
                continue
            if run.value is None:
                return []
            figures.append(run.value)
        return figures

    def resampled(self) -> Vector:
        """Return the figure in each draw of the bootstrap."""
        return self.aggregation.resampled(draws_of(len(self.values)), self.values, *self.beside)

    def interval(self) -> tuple[float, float] | None:
        """Return the 95% interval of the figure over its known values."""
        known = self.on(grid.known(self.values))
        if len(known.values) < 2:
            return None
        low, high = np.quantile(known.resampled(), [0.025, 0.975], method="nearest").tolist()
        return (low, high) if math.isfinite(high) else None
