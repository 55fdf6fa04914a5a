"""Every measure of a run or repeat set: by run and over the set, whole and by slice."""

import statistics
from functools import cached_property

import attrs

from scopestore.measures import grid, resampling
from scopestore.measures.figures import rounded
from scopestore.measures.grid import Grid
from scopestore.measures.quantities import Quantities, Quantity
from scopestore.measures.slicing import Slice, slice_cases
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Direction


@attrs.frozen
class Figure:
    """`pooled` takes all repeats' rows together. `mean` to `maximum` are of the runs' figures.

    None is unknown. `over_known` and `interval` are of the `known` rows, of `rows` in all.
    """

    name: str
    better: Direction
    percent: bool
    estimated: bool
    pooled: float | None
    mean: float | None
    sd: float | None
    minimum: float | None
    maximum: float | None
    by_run: list[float | None]
    over_known: float | None
    known: int
    rows: int
    interval: list[float] | None


class Breakdown:
    """Figures are worked out as they are asked for, since there may be thousands of slices."""

    def __init__(self, evidence: RunSet) -> None:
        self._row_of = grid.CaseIndex(evidence.runs)
        self._grid = Grid(evidence, self._row_of)
        self._quantities = Quantities(self._grid, evidence.rules())

    @cached_property
    def names(self) -> list[str]:
        """The scores, and whatever else there is any data for."""
        found = (self._quantities[name] for name in self._quantities.names)
        return [one.name for one in found if one.known or one.name in self._grid.score_names]

    @cached_property
    def slices(self) -> list[Slice]:
        return slice_cases(self._grid.runs, self._row_of, self._grid.present).proper

    def figure(self, name: str, part: Slice | None = None) -> Figure:
        quantity = self._quantities[name]
        return _figure(quantity.on(part.rows) if part else quantity)


def run_figures(quantity: Quantity) -> list[float] | None:
    """The figure of each run that has anything to measure; None if one of them is unknown."""
    runs = (run for run in quantity.by_run() if (run.known if run.is_score else run.due.any()))
    values = [run.value for run in runs]
    known = [value for value in values if value is not None]
    return known if known and len(known) == len(values) else None


def _figure(quantity: Quantity) -> Figure:
    runs, interval = run_figures(quantity), resampling.interval(quantity)
    return Figure(
        name=quantity.name,
        better=quantity.better,
        percent=quantity.percent,
        estimated=quantity.estimated,
        pooled=rounded(quantity.value),
        mean=rounded(statistics.fmean(runs)) if runs else None,
        sd=rounded(statistics.stdev(map(rounded, runs))) if runs and runs[1:] else None,
        minimum=rounded(min(runs)) if runs else None,
        maximum=rounded(max(runs)) if runs else None,
        by_run=[rounded(run.value) for run in quantity.by_run()],
        over_known=rounded(quantity.over_known),
        known=quantity.known,
        rows=quantity.known + quantity.lacking,
        interval=[rounded(end) for end in interval] if interval else None,
    )
