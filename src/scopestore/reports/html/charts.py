"""Coordinates for the whisker and trend plots, in percent of a plot's width and height."""

from collections.abc import Sequence

import attrs

from scopestore.measures.figures import Notation
from scopestore.records.comparison import Difference
from scopestore.workflows.query.levels import MetricLevel

_MARGIN = 4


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


def on_one_axis(figures: Sequence[tuple[float, tuple[float, float] | None]]) -> list[Whisker]:
    """Place figures and their intervals on an axis that just holds them all."""
    ends = [end for value, interval in figures for end in (value, *(interval or ()))]
    low, span = min(ends), max(ends) - min(ends)

    def place(value: float) -> float:
        return round(_MARGIN + (100 - 2 * _MARGIN) * (value - low) / span, 2) if span else 50

    return [
        Whisker(place(value), interval and (place(interval[0]), place(interval[1])), None)
        for value, interval in figures
    ]


@attrs.frozen
class Dot:
    x: float
    y: float
    label: str


@attrs.frozen
class Trend:
    """A score across moves, oldest on the left.

    `links` join only neighbouring moves, so an unknown value leaves a gap.
    """

    dots: list[Dot]
    links: list[tuple[Dot, Dot]]
    latest: str
    lowest: str
    highest: str


def trend(newest_first: Sequence[MetricLevel], name: str, skipped: int) -> Trend:
    known = {n: level.value for n, level in enumerate(newest_first) if level.value is not None}
    low, high = min(known.values(), default=0), max(known.values(), default=0)
    percent = all(level.percent for level in newest_first if level.value is not None)
    are_counts = not percent and all(float(value).is_integer() for value in known.values())
    fitting = Notation.fitting(low, high, percent=percent, visible=high - low)
    show = (Notation(percent=False, places=0) if are_counts else fitting).value
    last = len(newest_first) - 1
    dots = {
        n: Dot(
            round(100 - _MARGIN - (100 - 2 * _MARGIN) * n / last, 2) if last else 50,
            round(88 - 76 * (value - low) / (high - low), 2) if high > low else 50,
            f"{name}~{skipped + n}: {show(value)}",
        )
        for n, value in known.items()
    }
    links = [(dots[n + 1], dot) for n, dot in dots.items() if n + 1 in dots]
    return Trend(list(dots.values()), links, show(newest_first[0].value), show(low), show(high))
