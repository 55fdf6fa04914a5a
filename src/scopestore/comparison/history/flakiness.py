"""Which cases of a baseline come and go, and which have never passed."""

from collections.abc import Sequence

import attrs
import numpy as np

from scopestore.comparison.history.promoted import PromotedRuns
from scopestore.measures import grid
from scopestore.measures.figures import roughly
from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.steady_cases import far_gap
from scopestore.records.results import Result
from scopestore.records.runs import Direction


@attrs.frozen
class FlakyCase:
    """A case's `results`, oldest first, and how often they flipped. None is unknown.

    A graded score flips when it moves by over a quarter of its range, and has no `passes`.
    """

    id: str
    flips: int
    passes: int | None
    runs: int
    results: Sequence[float | None]


@attrs.frozen
class Flakiness(Result):
    """One score over a baseline's last `runs`. `flaky` has the cases that flip most first.

    Those flipped both ways. The cases that `changed` flipped once, as a fix or a break does.
    """

    name: str
    score: str
    better: Direction
    pass_fail: bool
    runs: int
    cases: int
    flaky: Sequence[FlakyCase] = attrs.field(repr=False)
    changed: Sequence[FlakyCase] = attrs.field(repr=False)
    never_passed: Sequence[FlakyCase] = attrs.field(repr=False)
    other_scores: Sequence[str] = ()  # The other primary ones.


def flakiness(runs: PromotedRuns, score: MetricValues) -> Flakiness:
    values = np.hstack(runs.values(score))
    values = values[:, grid.known(values.T)]
    merits = grid.merits(values, score.better, pass_fail=score.percent)
    least = max(far_gap(values), runs.tolerance(score))
    flips, last = np.zeros(len(values), int), np.full(len(values), np.nan)
    for run in values.T:
        flips += np.abs(run - last) > least
        last = np.where(np.isnan(run), last, run)
    known, passes, ids = grid.counts(values), (merits == 1).sum(axis=1), list(runs.grid.row_of)

    def cases(chosen: grid.Mask) -> list[FlakyCase]:
        found = [
            FlakyCase(
                id=ids[row],
                flips=int(flips[row]),
                passes=int(passes[row]) if score.percent else None,
                runs=int(known[row]),
                results=[None if np.isnan(value) else roughly(value) for value in values[row]],
            )
            for row in np.flatnonzero(chosen)
        ]
        return sorted(found, key=lambda case: (-case.flips / max(case.runs - 1, 1), -case.runs))

    return Flakiness(
        name=runs.stops[-1].move.name,
        score=score.name,
        better=score.better,
        pass_fail=score.percent,
        runs=values.shape[1],
        cases=len(ids),
        flaky=cases(flips > 1),
        changed=cases(flips == 1),
        never_passed=cases((passes == 0) & (flips == 0) & score.percent),
        other_scores=[other.name for other in runs.scores if other.name != score.name],
    )
