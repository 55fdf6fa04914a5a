"""Every case of a baseline at each of its recent moves, the unsteady ones first."""

from collections.abc import Sequence

import attrs
import numpy as np

from scopestore.comparison.history.flakiness import flakiness
from scopestore.comparison.history.promoted import PromotedRuns
from scopestore.measures import grid
from scopestore.measures.grid import Matrix
from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.turns import find_turns
from scopestore.records.runs import Direction
from scopestore.records.windows import FEWEST_RUNS, Stop


@attrs.frozen(eq=False)
class CaseGrid:
    """One `score` of the primary `scores`, as a mean over the repeats at each stop, oldest first.

    `kinds` has every case, in the order to show them, as `turned`, `flaky`, `changed`,
    `never passed` or an empty string.
    """

    score: str
    scores: Sequence[str]
    better: Direction
    pass_fail: bool
    stops: Sequence[Stop]
    kinds: dict[str, str]
    _row_of: dict[str, int]
    _values: Matrix

    def results(self, case: str) -> list[float | None]:
        values = self._values[self._row_of[case]].tolist()
        return [None if np.isnan(value) else value for value in values]

    @property
    def span(self) -> tuple[float, float]:
        """The lowest and the highest result of any case."""
        return float(np.nanmin(self._values)), float(np.nanmax(self._values))


def case_grid(runs: PromotedRuns, score: MetricValues) -> CaseGrid:
    ids, flips = list(runs.grid.row_of), flakiness(runs, score)
    turns = find_turns(runs.merits(score), runs.tolerance(score), FEWEST_RUNS)
    kinds = {ids[row]: "turned" for row in np.flatnonzero(turns.at)}
    unsteady = {"flaky": flips.flaky, "changed": flips.changed, "never passed": flips.never_passed}
    for kind, cases in unsteady.items():
        kinds |= {case.id: kind for case in cases if case.id not in kinds}
    return CaseGrid(
        score=score.name,
        scores=[one.name for one in runs.scores],
        better=score.better,
        pass_fail=score.percent,
        stops=runs.stops,
        kinds=kinds | {id: "" for id in ids if id not in kinds},
        row_of=runs.grid.row_of,
        values=np.column_stack([grid.means(step) for step in runs.values(score)]),
    )
