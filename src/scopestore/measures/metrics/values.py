"""One metric of one set of runs: its values by case and repeat, and the figures made of them."""

import math
from functools import cached_property
from typing import Self

import attrs
import numpy as np

from scopestore.measures import grid
from scopestore.measures.design import PLAIN, Design
from scopestore.measures.formulas.pooled import PooledFigure
from scopestore.measures.grid import Counts, Mask, Matrix, Vector
from scopestore.measures.intervals import Interval, Spread
from scopestore.measures.metrics.aggregations import MEAN_OVER_CASES, Aggregation, Resampled
from scopestore.measures.resampling import draws_of
from scopestore.measures.slicing import Slice
from scopestore.records.cases import CLASS_SLICE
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
    design: Design = PLAIN
    is_worked_out: bool = False  # By a formula, and not listed by the cases.
    spans_classes: bool = False  # It says nothing about the cases of one class alone.

    def on(self, rows: Mask | Counts | slice, runs: slice = slice(None)) -> Self:
        """Return the metric of some cases, and perhaps of some repeats."""
        return attrs.evolve(
            self,
            values=self.values[rows, runs],
            due=self.due[rows, runs],
            estimates=self.estimates[rows, runs],
            beside=tuple(matrix[rows, runs] for matrix in self.beside),
            design=self.design.on(rows),
        )

    def applies_to(self, part: Slice | None) -> bool:
        return not (part and self.spans_classes and part.name == CLASS_SLICE)

    def by_run(self) -> list[Self]:
        return [self.on(slice(None), slice(run, run + 1)) for run in range(self.values.shape[1])]

    @property
    def is_mean(self) -> bool:
        return self.aggregation is MEAN_OVER_CASES

    @property
    def formula(self) -> PooledFigure | None:
        """The aggregation, if the figure is one of whole runs such as F1."""
        return self.aggregation if isinstance(self.aggregation, PooledFigure) else None

    @property
    def units(self) -> int:
        """How many clusters there are; or cases, where there are no clusters."""
        return len(self.values if self.design.clusters is None else np.unique(self.design.clusters))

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
        return self.aggregation.figure(self.values, *self.beside, weights=self.design.weights)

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
        assert isinstance(self.aggregation, Resampled)
        draws = draws_of(self.units)
        if self.design.unit_of is not None:
            draws = draws.of_cases(self.design.unit_of)
        return self.aggregation.resampled(draws, self.values, *self.beside)

    def unit_means(self) -> Vector:
        """Return a value for each case or cluster, whose spread gives the figure's standard error.

        Every case must have a value and a weight, and the figure must be a mean or a formula's.
        """
        values = self.values
        if self.formula:
            weights = self.design.weights
            runs = [run for run in self.by_run() if run.known]
            values = np.hstack(
                [self.formula.as_mean(run.values, *run.beside, weights=weights) for run in runs]
            )
        return grid.means(self.design.by_unit(values))

    def interval(self) -> Interval | None:
        """Return the 95% interval of the figure over its known values."""
        known = self.on(self.design.counted(grid.known(self.values)))
        if known.units < 2 or (figure := known.over_known) is None:
            return None
        is_share = self.formula.is_share if self.formula else self.percent
        if not (is_share or self.formula or self.design.weights is not None):
            low, high = np.quantile(known.resampled(), [0.025, 0.975], method="nearest").tolist()
            return (low, high) if math.isfinite(high) else None
        spread = Spread.of(known.unit_means(), known.design.unit_weights)
        if is_share:
            return spread.around_share(figure, min(spread.units, known._support()), known.known)
        return spread.around(figure) if spread.error else None

    def _support(self) -> float:
        """Return how many cases a perfect figure rests on. A rare class makes them few."""
        if not self.formula:
            return len(self.values)
        if self.formula.of_class:
            code, counted_in = self.formula.of_class
            return max(int((self.filled & (self.beside[counted_in] == code)).any(axis=1).sum()), 1)
        labels = grid.highest(np.where(self.filled, self.beside[0], np.nan))
        sizes = np.unique(labels, return_counts=True)[1]
        return len(sizes) ** 2 / float((1 / sizes).sum())
