"""A ranking as HTML: each figure with its interval on one axis, and a plot of it against cost."""

from collections.abc import Sequence
from typing import Any

import attrs

from scopestore.measures.figures import Notation
from scopestore.records.rankings import RankedSystem, Ranking
from scopestore.reports import ranking as report
from scopestore.reports.html import charts
from scopestore.reports.html.charts import Axis
from scopestore.reports.html.templating import standalone
from scopestore.reports.text import clipped

# In percent of a plot that is wide enough to have names.
_CHARACTER_WIDTH, _LINE_HEIGHT, _MARKER_WIDTH = 0.85, 6.0, 1.8


@attrs.frozen
class Marker:
    """A system, by its row's `number`. It has no `name` where that would cover another's."""

    number: int
    system: RankedSystem
    x: float
    y: float
    interval: tuple[float, float] | None
    name: str = ""

    @property
    def is_name_on_the_left(self) -> bool:
        return self.x > 60


@attrs.frozen
class Scatter:
    """The score against the cost, or else the latency. Ticks are places with their values."""

    against: str
    markers: list[Marker]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    left_out: int


def ranking_html(ranking: Ranking) -> str:
    return standalone("ranking.html", ranking_variables(ranking))


def ranking_variables(ranking: Ranking) -> dict[str, Any]:
    rows = report.rank_rows(ranking)
    whiskers = charts.on_one_axis([(one.value, one.interval) for one in ranking.systems])
    return {
        "ranking": ranking,
        "headline": report.headline(ranking),
        "headings": report.headings(ranking),
        "shown": report.shown_columns(rows),
        "rows": list(zip(rows, whiskers, strict=True)),
        "scatter": _scatter(ranking),
        "warnings": ranking.warnings,
        "notes": list(report.notes(ranking)),
    }


def _scatter(ranking: Ranking) -> Scatter | None:
    *_, cost, latency = report.headings(ranking)
    systems = ranking.systems
    choices = {cost: [one.cost for one in systems], latency: [one.latency_ms for one in systems]}
    for against, amounts in choices.items():
        known = {row: amount for row, amount in enumerate(amounts) if amount is not None}
        if len(known) > 1:
            return _placed(ranking, against, known)
    return None


def _placed(ranking: Ranking, against: str, amounts: dict[int, float]) -> Scatter:
    systems = {row: ranking.systems[row] for row in amounts}
    ends = [end for one in systems.values() for end in (one.value, *(one.interval or ()))]
    across, up = Axis.holding([0, *amounts.values()], margin=6), Axis.holding(ends, margin=8)
    markers = [
        Marker(
            number=row + 1,
            system=one,
            x=across.place(amounts[row]),
            y=100 - up.place(one.value),
            interval=one.interval
            and (100 - up.place(one.interval[1]), 100 - up.place(one.interval[0])),
        )
        for row, one in systems.items()
    ]
    costs = Notation.fitting(across.high, percent=False)
    scores = Notation.fitting(up.low, up.high, percent=ranking.pass_fail, visible=up.high - up.low)
    return Scatter(
        against,
        _named(markers),
        [(across.place(tick), costs.value(tick)) for tick in across.ticks()],
        [(100 - up.place(tick), scores.value(tick)) for tick in up.ticks()],
        left_out=len(ranking.systems) - len(markers),
    )


def _named(markers: Sequence[Marker]) -> list[Marker]:
    """Give names to the markers, best first, as long as each has room."""
    taken = [(one.x - _MARKER_WIDTH / 2, one.x + _MARKER_WIDTH / 2, one.y) for one in markers]
    named = []
    for marker in markers:
        name = clipped(marker.system.name, 32)
        width = len(name) * _CHARACTER_WIDTH
        left = marker.x + _MARKER_WIDTH
        if marker.is_name_on_the_left:
            left = marker.x - _MARKER_WIDTH - width
        in_the_way = (
            start < left + width and left < end and abs(y - marker.y) < _LINE_HEIGHT
            for start, end, y in taken
        )
        if any(in_the_way):
            named.append(marker)
        else:
            taken.append((left, left + width, marker.y))
            named.append(attrs.evolve(marker, name=name))
    return named
