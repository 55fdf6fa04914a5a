"""Coordinates for the plots, in percent of a plot's width and height."""

import math
from collections.abc import Sequence
from typing import Self

import attrs

from scopestore.records.comparison import Difference

_MARGIN = 4
_MOST_STEPS = 5


@attrs.frozen
class Whisker:
    """A difference, its interval and the noise around zero, which is at 50."""

    at: float
    interval: tuple[float, float] | None
    noise: tuple[float, float] | None


def reach(results: Sequence[Difference], most: float) -> float:
    """Return how far from zero an axis must go to hold these results, up to `most`."""
    ends = (end for one in results for end in (one.difference, one.noise, *(one.interval or ())))
    return min(max(abs(end or 0) for end in ends), most) or 1.0


def whisker(result: Difference, extent: float) -> Whisker | None:
    def place(value: float) -> float:
        return round(50 + (50 - _MARGIN) * min(max(value / extent, -1), 1), 2)

    if result.difference is None:
        return None
    interval = (place(result.interval[0]), place(result.interval[1])) if result.interval else None
    noise = (place(-result.noise), place(result.noise)) if result.noise else None
    return Whisker(place(result.difference), interval, noise)


@attrs.frozen
class Axis:
    """Places the values from `low` to `high` between two margins."""

    low: float
    high: float
    margin: float

    @classmethod
    def holding(cls, values: Sequence[float], margin: float = _MARGIN) -> Self:
        return cls(min(values, default=0), max(values, default=0), margin)

    def place(self, value: float) -> float:
        if self.high == self.low:
            return 50
        share = (value - self.low) / (self.high - self.low)
        return round(self.margin + (100 - 2 * self.margin) * share, 2)

    def ticks(self) -> list[float]:
        """Return a few round values between the ends."""
        span = self.high - self.low
        if not 0 < span < math.inf:
            return [self.low]
        unit = 10 ** math.floor(math.log10(span / _MOST_STEPS))
        step = next(unit * size for size in (1, 2, 5, 10) if span / (unit * size) <= _MOST_STEPS)
        steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [number * step for number in steps]


def on_one_axis(figures: Sequence[tuple[float, tuple[float, float] | None]]) -> list[Whisker]:
    """Place figures and their intervals on an axis that just holds them all."""
    ends = [end for value, interval in figures for end in (value, *(interval or ()))]
    place = Axis.holding(ends).place
    return [
        Whisker(place(value), interval and (place(interval[0]), place(interval[1])), None)
        for value, interval in figures
    ]
