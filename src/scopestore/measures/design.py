"""How much each case counts, and which cases were sampled together."""

from functools import cached_property
from typing import Any, Self

import attrs
import numpy as np

from scopestore.measures import grid
from scopestore.measures.grid import Counts, Grid, Mask, Matrix, Vector


@attrs.frozen(eq=False)
class Design:
    """Each case's weight and the number of its cluster. With neither, cases are alike and apart."""

    weights: Vector | None = None
    clusters: Counts | None = None

    @classmethod
    def of(cls, *sides: Grid) -> Self:
        """Return the design that runs state. Where sides differ on a case, the first one holds."""
        weights, names = stated("weight", *sides), stated("cluster", *sides)
        numbers: dict[str | int, int] = {}
        clusters = [
            numbers.setdefault(row if name is None else name, len(numbers))
            for row, name in enumerate(names)
        ]
        return cls(
            np.array([1.0 if w is None else w for w in weights], float) if weights else None,
            np.array(clusters) if clusters else None,
        )

    @property
    def is_plain(self) -> bool:
        return self.weights is None and self.clusters is None

    def on(self, rows: Mask | Counts | slice) -> Self:
        return type(self)(
            None if self.weights is None else self.weights[rows],
            None if self.clusters is None else self.clusters[rows],
        )

    def unweighted(self) -> Self:
        return type(self)(None, self.clusters)

    def counted(self, cases: Mask) -> Mask:
        """Return these cases without those that weigh nothing."""
        return cases if self.weights is None else cases & (self.weights > 0)

    def case_weights(self, cases: int) -> Vector:
        return np.ones(cases) if self.weights is None else self.weights

    @cached_property
    def unit_of(self) -> Counts | None:
        """Each case's cluster, numbered from zero with no gaps."""
        if self.clusters is None:
            return None
        return np.unique(self.clusters, return_inverse=True)[1]

    @property
    def unit_weights(self) -> Vector | None:
        """The weight of each unit: of each cluster if there are any, else of each case."""
        if self.unit_of is None:
            return self.weights
        return np.bincount(self.unit_of, self.weights).astype(float)

    def by_unit(self, values: Matrix) -> Matrix:
        """Return each unit's weighted mean in each repeat. Every case needs a value and a weight.

        A case that a repeat lacks stands there at its own mean, so that the repeats of a cluster
        differ by their results and not by which cases they have.
        """
        unit_of, totals = self.unit_of, self.unit_weights
        if unit_of is None or totals is None:
            return values
        is_missing = np.isnan(values)
        filled = np.where(is_missing, grid.means(values)[:, None], values)
        filled *= self.case_weights(len(values))[:, None]
        sums = np.column_stack([np.bincount(unit_of, repeat) for repeat in filled.T])
        held = np.column_stack([np.bincount(unit_of, ~repeat) for repeat in is_missing.T])
        return np.where(held > 0, sums / totals[:, None], np.nan)


PLAIN = Design()


def stated(field: str, *sides: Grid) -> list[Any]:
    """Return each case's first value of a field, or an empty list if no case has one."""
    runs = [run for side in sides for run in side.runs if field in run.cases.fields]
    if not runs:
        return []
    row_of = sides[0].row_of
    by_row: list[Any] = [None] * len(row_of)
    for run in reversed(runs):
        for row, value in zip(row_of.rows(run).tolist(), run.cases.column(field), strict=True):
            if value is not None:
                by_row[row] = value
    return by_row


def effective_count(weights: Vector) -> float:
    """Kish's count: how many units of equal weight would be as precise as these."""
    shares = weights / weights.sum()
    return 1 / float((shares**2).sum())
