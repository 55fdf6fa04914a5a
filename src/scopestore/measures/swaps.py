"""Tests for one run a side. Had nothing changed, each unit's two results could be swapped."""

import math
from functools import cache
from typing import Self

import attrs
import numpy as np

from scopestore.measures.binomial import mcnemar_margin, mcnemar_p
from scopestore.measures.grid import Matrix, Vector

_MOST_LISTED = 12  # Up to this many units that differ, every way to swap them is counted.
_DRAWS = 2**_MOST_LISTED
_MOST_DRAWN = 256  # Past the largest few, differences are many and small: their sum is normal.
_EQUAL = 1e-9


@attrs.frozen
class SignTest:
    """The exact test where each unit that differs moves the mean by one `step`: McNemar's."""

    gained: int
    lost: int
    step: float

    @property
    def p(self) -> float:
        return mcnemar_p(self.gained, self.lost)

    def noise(self, level: float) -> float:
        return mcnemar_margin(self.gained + self.lost, level) * self.step


@attrs.frozen(eq=False)
class Randomization:
    """The size of the `observed` difference, among the sorted sizes that swaps give."""

    observed: float
    sizes: Vector
    deviation: float
    is_exact: bool

    @classmethod
    def of(cls, shares: Vector) -> Self:
        largest_first = -np.sort(-np.abs(shares))
        drawn, rest = largest_first[:_MOST_DRAWN], largest_first[_MOST_DRAWN:]
        if is_exact := len(shares) <= _MOST_LISTED:
            sums = np.zeros(1)
            for size in drawn:
                sums = np.concatenate([sums - size, sums + size])
        else:
            signs, normal = _draws()
            sums = drawn @ signs[: len(drawn)] + math.hypot(*rest) * normal
        return cls(abs(math.fsum(shares)), np.sort(np.abs(sums)), math.hypot(*shares), is_exact)

    @property
    def p(self) -> float:
        as_large = int((self.sizes >= self.observed - _EQUAL * self.deviation).sum())
        if self.is_exact:
            return as_large / len(self.sizes)
        if as_large:
            return (as_large + 1) / (len(self.sizes) + 1)
        # Draws cannot show a smaller p, which many tests may need. Hoeffding's bound can.
        bound = 2 * math.exp(-((self.observed / self.deviation) ** 2) / 2)
        return min(bound, 1 / (len(self.sizes) + 1))

    def noise(self, level: float) -> float:
        if self.is_exact:
            allowed = math.floor(level * len(self.sizes) / 2) * 2  # Each size comes twice.
            is_reached = allowed > 0
        else:
            allowed = math.floor(level * (len(self.sizes) + 1)) - 1
            is_reached = allowed >= 0
        if is_reached:
            return float(self.sizes[-allowed - 1])
        return max(float(self.sizes[-1]), self.deviation * math.sqrt(2 * math.log(2 / level)))


SwapTest = SignTest | Randomization


def swap_test(shares: Vector, usual_step: float | None) -> SwapTest | None:
    """Return the test of a difference, given each unit's share of it.

    `usual_step` is what one unit could move a pass/fail mean by, for when none has moved.
    """
    shares = shares[shares != 0]
    if not len(shares):
        return SignTest(0, 0, usual_step) if usual_step else None
    sizes = np.abs(shares)
    if sizes.min() >= sizes.max() * (1 - _EQUAL):
        return SignTest(int((shares > 0).sum()), int((shares < 0).sum()), float(sizes.max()))
    return Randomization.of(shares)


@cache
def _draws() -> tuple[Matrix, Vector]:
    random = np.random.RandomState(0)  # Unlike a Generator's, its numbers are fixed for good.
    signs = 2.0 * random.randint(2, size=(_MOST_DRAWN, _DRAWS), dtype=np.int32) - 1
    return signs, random.standard_normal(_DRAWS)
