"""The figures of one run or repeat set on its own."""

from collections.abc import Sequence

import attrs
import numpy as np

from scopestore.measures import grid
from scopestore.measures.figures import rounded
from scopestore.measures.grid import Grid, Matrix
from scopestore.measures.repeats import pass_hat_k
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Direction

_LARGEST_K = 10


@attrs.frozen
class MeasureSummary:
    """A mean over the cases that have a value, each averaged over its repeats first."""

    name: str
    better: Direction
    primary: bool
    pass_fail: bool
    cases: int
    mean: float | None
    by_repeat: list[float | None]
    pass_hat_k: dict[str, float]


@attrs.frozen
class Summary:
    cases: int
    repeats: int
    failed: int  # Cases with an error in any repeat.
    scores: list[MeasureSummary]
    resources: list[MeasureSummary]


def summarise(evidence: RunSet) -> Summary:
    layout = Grid(evidence, grid.CaseIndex(evidence.runs))
    scores = []
    for name, rule in evidence.rules().items():
        values = layout.score(name)
        scores.append(_measure(name, values, rule.better, rule.primary, grid.is_pass_fail(values)))
    resources = (_measure(name, layout.resource(name), "lower") for name in grid.RESOURCES)
    return Summary(
        cases=len(layout.failed),
        repeats=len(evidence.runs),
        failed=int((layout.failed == 1).any(axis=1).sum()),
        scores=scores,
        resources=[resource for resource in resources if resource.cases],
    )


def _measure(
    name: str, values: Matrix, better: Direction, primary: bool = False, pass_fail: bool = False
) -> MeasureSummary:
    known = values[grid.known(values)]
    most = min(int(grid.counts(known).max(initial=0)), _LARGEST_K)
    ks: Sequence[int] = range(1, most + 1) if pass_fail and better != "unknown" and most > 1 else ()
    passes = 1 - known if better == "lower" else known
    return MeasureSummary(
        name=name,
        better=better,
        primary=primary,
        pass_fail=pass_fail,
        cases=len(known),
        mean=rounded(float(grid.means(known).mean())) if len(known) else None,
        by_repeat=[
            None if np.isnan(mean) else rounded(mean) for mean in grid.means(values.T).tolist()
        ],
        pass_hat_k={str(k): rounded(pass_hat_k(passes, k)) for k in ks},
    )
