"""The bootstrap, by case: a case's repeats are drawn together, since they are not independent."""

from functools import lru_cache

import attrs
import numpy as np

from scopestore.measures.grid import Counts, Matrix, Vector

_DRAWS = 1_000
_MOST_GROUPS = 1_000  # More cases are drawn in random groups, which bounds the work.


@attrs.frozen(eq=False)
class Draws:
    """Each case's group, and how often each draw takes each group."""

    group_of: Counts
    weights: Matrix

    def of_cases(self, cluster_of: Counts) -> "Draws":
        """Return draws of clusters as draws of their cases."""
        return Draws(self.group_of[cluster_of], self.weights)

    def ratios(self, above: Vector, below: Vector) -> Vector:
        """Return one sum over cases divided by another, in each draw."""
        top, bottom = (self.weights @ np.bincount(self.group_of, part) for part in (above, below))
        result: Vector = np.divide(top, bottom, out=np.full(_DRAWS, np.inf), where=bottom > 0)
        return result


@lru_cache(maxsize=4)
def draws_of(cases: int) -> Draws:
    """Return the draws for a number of cases. They are always the same, and so pair two sides."""
    random = np.random.RandomState(0)  # Unlike a Generator's, its numbers are fixed for good.
    groups = min(cases, _MOST_GROUPS)
    picks = random.randint(groups, size=(_DRAWS, groups), dtype=np.int32)
    cells = (picks + groups * np.arange(_DRAWS)[:, None]).ravel()
    weights = np.bincount(cells, minlength=_DRAWS * groups).reshape(_DRAWS, groups)
    return Draws(random.permutation(cases) % groups, weights.astype(np.float64))
