"""The bootstrap, by case: a case's repeats are drawn together, since they are not independent."""

import math
from functools import lru_cache

import numpy as np

from scopestore.measures.grid import Counts, Matrix, Vector, known
from scopestore.measures.quantities import Quantity

_DRAWS = 1_000
_MOST_GROUPS = 1_000  # More cases are drawn in random groups, which bounds the work.
_EDGES = 257


def interval(quantity: Quantity) -> tuple[float, float] | None:
    """The 95% interval of the figure over its known values."""
    quantity = quantity.on(known(quantity.values))
    if len(quantity.values) < 2:
        return None
    low, high = np.quantile(resampled(quantity), [0.025, 0.975], method="nearest").tolist()
    return (low, high) if math.isfinite(high) else None


def resampled(quantity: Quantity) -> Vector:
    """Return the figure in each draw. Quantities with the same rows get the same draws."""
    group_of, weights = _draws(len(quantity.values))
    if quantity.percentile is not None:
        return _percentiles(quantity, quantity.percentile / 100, group_of, weights)
    above, below = (
        weights @ np.bincount(group_of, np.nansum(part, axis=1))
        for part in (quantity.values, quantity.denominators)
    )
    result: Vector = np.divide(above, below, out=np.full(_DRAWS, np.inf), where=below > 0)
    return result


def _percentiles(quantity: Quantity, share: float, group_of: Counts, weights: Matrix) -> Vector:
    """Return a percentile in each draw.

    It counts the values up to each of some edges, which span all that a draw will plausibly give.
    """
    rows, _ = np.nonzero(quantity.filled)
    values, reach = quantity.values[quantity.filled], 3 / math.sqrt(len(group_of))
    shares = [*np.linspace(share - reach, share + reach, _EDGES).clip(0, 1), 1.0]
    edges: Vector = np.unique(np.quantile(values, shares, method="inverted_cdf"))
    tallies = np.zeros((weights.shape[1], len(edges)))
    np.add.at(tallies, (group_of[rows], np.searchsorted(edges, values)), 1)
    up_to = weights @ tallies.cumsum(axis=1)
    result: Vector = edges[(up_to >= share * up_to[:, -1:] - 1e-9).argmax(axis=1)]
    return result


@lru_cache(maxsize=4)
def _draws(cases: int) -> tuple[Counts, Matrix]:
    """Each case's group, and how often each draw takes each group."""
    random = np.random.RandomState(0)  # Unlike a Generator's, its numbers are fixed for good.
    groups = min(cases, _MOST_GROUPS)
    picks = random.randint(groups, size=(_DRAWS, groups), dtype=np.int32)
    cells = (picks + groups * np.arange(_DRAWS)[:, None]).ravel()
    weights = np.bincount(cells, minlength=_DRAWS * groups).reshape(_DRAWS, groups)
    return random.permutation(cases) % groups, weights.astype(np.float64)
