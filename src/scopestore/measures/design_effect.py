"""Whether values in one group move together, and how much that widens the noise of their mean."""

import attrs
import numpy as np

from scopestore.measures.grid import Counts, Vector

_FEWEST_SHUFFLES, _MOST_SHUFFLES = 100, 2_000
_MOST_SHUFFLED_VALUES = 10_000_000


@attrs.frozen(eq=False)
class GroupedValues:
    """Values less their mean, and the group of each, numbered from 0."""

    residuals: Vector
    group_of: Counts

    @property
    def groups(self) -> int:
        return int(self.group_of.max()) + 1

    @property
    def design_effect(self) -> float:
        """The variance of the mean, over what it would be if the values were independent."""
        total, sizes = len(self.residuals), np.bincount(self.group_of)
        # What the squares of the groups' sums come to, on average, in a shuffle.
        share = (total - float((sizes**2).sum()) / total) / (total - 1)
        return self._squares(self.residuals) / (share * float((self.residuals**2).sum()))

    def is_beyond_chance(self, level: float) -> bool:
        """Whether at most this share of shuffles gives so large a design effect.

        An F test would not do: with few flips and uneven groups, it errs up to 1 time in 5.
        """
        affordable = _MOST_SHUFFLED_VALUES // len(self.residuals)
        shuffles = min(max(affordable, _FEWEST_SHUFFLES), _MOST_SHUFFLES)
        observed, as_large = self._squares(self.residuals) * (1 - 1e-9), 0
        random = np.random.RandomState(0)  # Its stream is the same in every release of numpy.
        for _ in range(shuffles):
            as_large += self._squares(random.permutation(self.residuals)) >= observed
            if as_large > level * shuffles:
                return False
        return True

    def _squares(self, values: Vector) -> float:
        return float((np.bincount(self.group_of, values) ** 2).sum())


def grouped(values: Vector, group_of: Counts) -> GroupedValues | None:
    """Return the values in their groups; None if the groups or the values cannot vary."""
    groups, numbers = np.unique(group_of, return_inverse=True)
    if not 1 < len(groups) < len(values) or np.ptp(values) <= 1e-9 * np.abs(values).max():
        return None
    return GroupedValues(values - values.mean(), numbers)
