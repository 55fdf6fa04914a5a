"""A baseline's history as it is drawn: a score across its moves, and a case across its runs."""

from collections.abc import Sequence
from itertools import pairwise

import attrs

from scopestore.comparison.history.case_grid import CaseGrid
from scopestore.measures.figures import Notation
from scopestore.records.comparison import Comparison, RunComparison
from scopestore.records.slides import Slide
from scopestore.reports.html.charts import Axis
from scopestore.reports.track_records import FAIL, PASS, UNKNOWN
from scopestore.workflows.baselines.history import MoveDetails
from scopestore.workflows.query.levels import MetricLevel

Span = tuple[float, float]

_MIXED = "◐"
_SHADES = 4


@attrs.frozen
class TrendPoint:
    """A score at the move that is `back` moves before the latest. `y` is None where it is unknown.

    `noise` lies around the level that the move's comparison was made against. Spans run downwards.
    """

    back: int
    x: float
    y: float | None
    value: str
    interval: Span | None
    noise: Span | None


@attrs.frozen
class Trend:
    """A score across moves, oldest first. `ticks` are heights, each with its value."""

    points: list[TrendPoint]
    ticks: list[tuple[float, str]]

    @property
    def links(self) -> list[tuple[TrendPoint, TrendPoint]]:
        """Only neighbouring moves are joined, so an unknown value leaves a gap."""
        pairs = pairwise(self.points)
        return [(start, end) for start, end in pairs if None not in (start.y, end.y)]


def trend(
    score: str, levels: Sequence[MetricLevel], moves: Sequence[MoveDetails] = (), skipped: int = 0
) -> Trend:
    """Place levels that are newest first. Given their `moves`, add intervals and noise."""
    known = [level for level in levels if level.value is not None]
    values = [level.value for level in levels if level.value is not None]
    percent = all(level.percent for level in known)
    notation = _notation(values, percent)
    intervals = [level.interval if moves else None for level in levels]
    noises = [_noise(details, score) for details in moves] or [None] * len(levels)
    if percent:
        noises = [span and (max(span[0], 0), min(span[1], 1)) for span in noises]
    spans = (span for span in (*intervals, *noises) if span)
    scale = Axis.holding([*values, *(end for span in spans for end in span)], margin=8)

    def downwards(span: Span | None) -> Span | None:
        return span and (100 - scale.place(span[1]), 100 - scale.place(span[0]))

    points = [
        TrendPoint(
            back=skipped + back,
            x=round(100 * (len(levels) - back - 0.5) / len(levels), 2),
            y=None if level.value is None else 100 - scale.place(level.value),
            value=notation.value(level.value),
            interval=downwards(intervals[back]),
            noise=downwards(noises[back]),
        )
        for back, level in enumerate(levels)
    ]
    ends = scale.ticks() if moves else dict.fromkeys((scale.high, scale.low))
    return Trend(points[::-1], [(100 - scale.place(end), notation.value(end)) for end in ends])


def move_marks(details: MoveDetails, slide: Slide | None = None) -> list[str]:
    """Return the words for what was unusual about a move."""
    grounds, move = details.grounds, details.move
    found = {
        "blocking": isinstance(grounds, Comparison) and grounds.blocking,
        "waived": isinstance(grounds, RunComparison)
        and any(one.had_effect for one in grounds.waived or ()),
        "slide": slide and any(turn.move == move.id for turn in slide.turns),
        "rejected": move.rejected or any(one.rejects(move.target) for one in details.since),
        "withdrawn": details.is_withdrawn,
        "dirty": move.dirty,
    }
    return [word for word, applies in found.items() if applies]


@attrs.frozen
class GridCell:
    """`shade` runs from 0 for the best result to 4 for the worst."""

    text: str
    words: str
    shade: int = 0


@attrs.frozen
class GridRow:
    """`last_change` has the ids of the two runs between which the case last changed, if it did."""

    id: str
    kind: str
    cells: list[GridCell]
    last_change: tuple[str, str] | None


def grid_rows(grid: CaseGrid, ids: Sequence[str]) -> list[GridRow]:
    low, high = grid.span
    notation = _notation([low, high], percent=False)
    if grid.pass_fail:
        low, high = 0, 1

    def cell(result: float | None) -> GridCell:
        if result is None:
            return GridCell(UNKNOWN, "unknown")
        loss = result - low if grid.better == "lower" else high - result
        shade = round(_SHADES * loss / (high - low or 1))
        if not grid.pass_fail:
            text = f"{result:.3g}" if result % 1 else notation.value(result)
            return GridCell(text, text, shade)
        if loss in (0, 1):
            return GridCell(FAIL if loss else PASS, "failed" if loss else "passed", shade)
        return GridCell(_MIXED, f"passed in {1 - loss:.0%} of the repeats", shade)

    rows = []
    for case in ids:
        results = grid.results(case)
        cells = list(map(cell, results))
        rows.append(GridRow(case, grid.kinds[case], cells, _last_change(grid, results)))
    return rows


def _last_change(grid: CaseGrid, results: Sequence[float | None]) -> tuple[str, str] | None:
    known = [place for place, result in enumerate(results) if result is not None]
    for later, earlier in pairwise(reversed(known)):
        if results[earlier] != results[later]:
            return grid.stops[earlier].runs.id, grid.stops[later].runs.id
    return None


def _noise(details: MoveDetails, score: str) -> Span | None:
    if isinstance(details.grounds, RunComparison):
        for metric in details.grounds.metrics:
            if metric.name == score and metric.noise and metric.baseline is not None:
                return metric.baseline - metric.noise, metric.baseline + metric.noise
    return None


def _notation(values: Sequence[float], percent: bool) -> Notation:
    if not percent and all(float(value).is_integer() for value in values):
        return Notation(percent=False, places=0)
    spread = max(values, default=0) - min(values, default=0)
    return Notation.fitting(*values, percent=percent, visible=spread)
