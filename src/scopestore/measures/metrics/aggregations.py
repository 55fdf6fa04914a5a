"""The named ways from values by case and repeat to one figure."""

import math
from typing import Protocol, runtime_checkable

import attrs
import numpy as np

from scopestore.measures import grid
from scopestore.measures.grid import Matrix, Vector
from scopestore.measures.resampling import Draws

_EDGES = 257


class Aggregation(Protocol):
    """`values` has a row per case and NaN for unknown. `beside` has whatever else it needs.

    Only scores have `weights`, which are by case.
    """

    @property
    def name(self) -> str: ...

    def figure(
        self, values: Matrix, *beside: Matrix, weights: Vector | None = None
    ) -> float | None:
        """Return the figure over the known values, or None if there is none."""


@runtime_checkable
class Resampled(Protocol):
    """An aggregation whose noise is found by the bootstrap."""

    def resampled(self, draws: Draws, values: Matrix, *beside: Matrix) -> Vector:
        """Return the figure in each draw of cases; infinity in a draw that has none."""


class MeanOverCases:
    """Each case is averaged over its repeats first, so that its repeats add no weight."""

    name = "mean over cases"

    def figure(
        self, values: Matrix, *beside: Matrix, weights: Vector | None = None
    ) -> float | None:
        means = grid.means(values)
        is_known = ~np.isnan(means)
        if weights is None:
            return float(means[is_known].mean()) if is_known.any() else None
        total = float(weights[is_known].sum())
        return float((means * weights)[is_known].sum()) / total if total else None

    def resampled(self, draws: Draws, values: Matrix, *beside: Matrix) -> Vector:
        return draws.ratios(np.nan_to_num(grid.means(values)), grid.known(values).astype(float))


class RatioOfSums:
    """The sum of the values, over the sum of the one matrix `beside` them."""

    name = "ratio of sums"

    def figure(
        self, values: Matrix, *beside: Matrix, weights: Vector | None = None
    ) -> float | None:
        filled = ~np.isnan(values)
        divisor = float(np.where(filled, beside[0], 0.0).sum())
        return float(values[filled].sum()) / divisor if divisor else None

    def resampled(self, draws: Draws, values: Matrix, *beside: Matrix) -> Vector:
        divisors = np.where(np.isnan(values), 0.0, beside[0])
        return draws.ratios(np.nansum(values, axis=1), np.nansum(divisors, axis=1))


@attrs.frozen
class Percentile:
    """A percentile of the results of all repeats, by nearest rank."""

    percent: int

    @property
    def name(self) -> str:
        return f"percentile {self.percent} of all results"

    def figure(
        self, values: Matrix, *beside: Matrix, weights: Vector | None = None
    ) -> float | None:
        ordered = np.sort(values[~np.isnan(values)])
        if not len(ordered):
            return None
        return float(ordered[math.ceil(self.percent * len(ordered) / 100) - 1])

    def resampled(self, draws: Draws, values: Matrix, *beside: Matrix) -> Vector:
        """Count the values up to each of some edges, which span all that a draw is apt to give."""
        filled, share = ~np.isnan(values), self.percent / 100
        rows, _ = np.nonzero(filled)
        known, reach = values[filled], 3 / math.sqrt(len(values))
        shares = [*np.linspace(share - reach, share + reach, _EDGES).clip(0, 1), 1.0]
        edges: Vector = np.unique(np.quantile(known, shares, method="inverted_cdf"))
        tallies = np.zeros((draws.weights.shape[1], len(edges)))
        np.add.at(tallies, (draws.group_of[rows], np.searchsorted(edges, known)), 1)
        up_to = draws.weights @ tallies.cumsum(axis=1)
        result: Vector = edges[(up_to >= share * up_to[:, -1:] - 1e-9).argmax(axis=1)]
        return result


MEAN_OVER_CASES = MeanOverCases()
RATIO_OF_SUMS = RatioOfSums()
