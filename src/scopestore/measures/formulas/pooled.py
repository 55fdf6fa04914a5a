"""Figures of a whole run that are no mean over its cases."""

from typing import Protocol

import attrs
import numpy as np

from scopestore.measures import grid
from scopestore.measures.grid import Matrix, Vector


class Formula(Protocol):
    """A figure of weighted results. `inputs` have one entry for each result."""

    def figure(self, weights: Vector, *inputs: Vector) -> float | None:
        """Return the figure, or None where it is not defined."""

    def slopes(self, weights: Vector, *inputs: Vector) -> Vector:
        """Return how fast the figure grows with each result's weight, where it is defined."""


@attrs.frozen
class PooledFigure:
    """The aggregation that applies a formula to each run, and averages the runs.

    `values` only stand in for the figure in lists of single cases, and say which results are known.
    The formula's inputs are `beside` them. A share is from 0 to 1, and first takes the labels.
    A figure that is `of_class` rests only on the results with that code in that one of its inputs.
    """

    formula: Formula
    is_share: bool = False
    of_class: tuple[float, int] | None = None

    name = "mean over runs of each run's figure"

    def figure(
        self, values: Matrix, *beside: Matrix, weights: Vector | None = None
    ) -> float | None:
        figures, sizes = [], []
        for run, own in enumerate(_result_weights(values, weights).T):
            if (rows := own > 0).any():
                figure = self.formula.figure(own[rows], *(part[rows, run] for part in beside))
                if figure is None:
                    return None
                figures.append(figure)
                sizes.append(own.sum())
        # A repeat that lacks results counts for less.
        return float(np.average(figures, weights=sizes)) if figures else None

    def as_mean(
        self, values: Matrix, *beside: Matrix, weights: Vector | None, shares: Matrix | None = None
    ) -> Matrix:
        """Return values whose mean over cases changes as the figure does, for small changes.

        The figure is taken over all results at once. `shares` divide a case's weight among its
        results; by default, equally.
        """
        if shares is None:
            shares = equal_shares(values)
        own = _result_weights(values, weights) * shares
        held = own > 0
        slopes = self.formula.slopes(own[held], *(part[held] for part in beside))
        result = np.full(values.shape, np.nan)
        result[held] = slopes * own.sum()
        return result


def equal_shares(values: Matrix) -> Matrix:
    """Return one over the number of a case's known results, in each of its places."""
    return np.broadcast_to(1 / np.maximum(grid.counts(values), 1)[:, None], values.shape)


def _result_weights(values: Matrix, weights: Vector | None) -> Matrix:
    return np.where(np.isnan(values), 0.0, 1.0 if weights is None else weights[:, None])
