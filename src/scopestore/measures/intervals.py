"""95% intervals that come from how much the units of a sample differ."""

import math
from typing import Self

import attrs
import numpy as np
from scipy import special

from scopestore.measures.design import effective_count
from scopestore.measures.grid import Vector

Interval = tuple[float, float]


@attrs.frozen
class Spread:
    """The standard error of a mean over units, and how many equal units they are worth."""

    error: float
    units: float

    @classmethod
    def of(cls, values: Vector, weights: Vector | None = None) -> Self:
        count = len(values)
        if count < 2:
            return cls(0.0, count)
        if weights is None:
            return cls(float(values.std(ddof=1)) / math.sqrt(count), count)
        deviations = (values - np.average(values, weights=weights)) * weights / weights.sum()
        units = max(round(effective_count(weights), 6), 2.0)
        return cls(math.sqrt(float((deviations**2).sum()) * units / (units - 1)), units)

    @property
    def critical(self) -> float:
        return float(special.stdtrit(self.units - 1, 0.975))

    def around(self, figure: float) -> Interval | None:
        """Return the t interval, or None for a single unit."""
        if self.units < 2:
            return None
        half = self.critical * self.error
        return figure - half, figure + half

    def around_share(self, share: float, at_an_end: float, most: float) -> Interval:
        """Return Wilson's interval, for as many independent results as would have this error.

        That number is at `most` the number of results. At 0 or 1 nothing varies to tell it by,
        and it is `at_an_end`.
        """
        variance = self.error**2 * (self.units - 1) / self.units
        binomial = share * (1 - share)
        if binomial < 1e-12:
            return _wilson(round(share), at_an_end)
        return _wilson(share, min(binomial / variance, most) if variance else most)


def _wilson(share: float, results: float) -> Interval:
    z = float(special.ndtri(0.975))
    middle = (share * results + z**2 / 2) / (results + z**2)
    half = z * math.sqrt(share * (1 - share) * results + z**2 / 4) / (results + z**2)
    return (0.0 if share == 0 else middle - half), (1.0 if share == 1 else middle + half)


def around_equal_differences(difference: float, units: float) -> Interval:
    """Return an interval for a pass/fail difference that is the same in every unit.

    Some share of new units may still differ from all of these, and by as much as a rate can.
    """
    unseen = 1 - 0.025 ** (1 / units)
    return difference - unseen * (1 + difference), difference + unseen * (1 - difference)
