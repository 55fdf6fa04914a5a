"""Non-inferiority: is a whole interval on one side of a margin, and what would put it there?"""

import math
from typing import Self

import attrs
from scipy import special

from scopestore.measures.paired_means import ScoreTest


@attrs.frozen
class MarginTest:
    """The paired interval across cases, widened by what few cases and shifting runs can hide."""

    test: ScoreTest
    spread: float  # The variance of the mean difference across cases.
    scale: float  # The range of the values.
    level: float

    @classmethod
    def of(cls, test: ScoreTest, scale: float, level: float) -> Self | None:
        if test.interval is None:
            return None
        low, high = test.interval
        error = (high - low) / 2 / float(special.stdtrit(test.units - 1, 0.975))
        return cls(test, error**2, scale, level)

    @property
    def interval(self) -> tuple[float, float]:
        half = self._critical * math.sqrt(self._variance)
        return self._difference - half, self._difference + half

    def cases_to_settle(self, margin: float) -> float | None:
        """How many cases in all would clear the margin, if the difference stayed as it is."""
        room = self._allowed(margin) - self.test.run_variance
        if room <= 0:
            return None
        per_unit = self.spread * self.test.units
        units = (per_unit + math.sqrt(per_unit**2 + 16 * room * self.scale**2)) / (2 * room)
        return units * (self.test.cases / self.test.units)

    def growth_of_repeats(self, margin: float) -> float | None:
        """Return how many times the repeats would clear the margin, or None if none would.

        Repeats reduce only run-to-run noise.
        """
        noise = min(self.test.case_variance, self.spread) + self.test.run_variance
        room = self._allowed(margin) - (self._variance - noise)
        return noise / room if room > 0 and noise else None

    @property
    def _difference(self) -> float:
        return self.test.challenger - self.test.baseline

    @property
    def _variance(self) -> float:
        # A case that was not drawn could have moved by the whole range.
        return self.spread + 4 * (self.scale / self.test.units) ** 2 + self.test.run_variance

    @property
    def _critical(self) -> float:
        of_runs = self.test.run_variance / self._variance
        degrees = 1 / (
            (1 - of_runs) ** 2 / (self.test.units - 1)
            + of_runs**2 / max(self.test.shift.degrees, 1)
        )
        return float(special.stdtrit(degrees, 1 - self.level / 2))

    def _allowed(self, margin: float) -> float:
        return ((self._difference - margin) / self._critical) ** 2
