"""A score, or one case, across the history of a baseline."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Literal

import attrs
import numpy as np

from scopestore.errors import NotFound, quoted, suggestion
from scopestore.measures import grid
from scopestore.measures.figures import rounded
from scopestore.measures.quantities import Quantities
from scopestore.records.history import BaselineMove
from scopestore.records.run_sets import RunSet
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.store import Store
from scopestore.workflows.baselines.history import MoveDetails, why
from scopestore.workflows.loading.stored_runs import find_run_set

CaseStatus = Literal["passes", "flaky", "fails", "error", "scored", "unknown"]


@attrs.frozen
class MetricLevel:
    """A figure of one piece of evidence. None is unknown."""

    value: float | None
    percent: bool = False
    is_score: bool = True


@attrs.frozen
class Point:
    move: BaselineMove
    value: float | None
    percent: bool


def score_history(name: str, metric: str, *, store: Store) -> Iterator[Point]:
    """A score or other measure at each move of a baseline, newest first; None where it has none."""
    known: set[str] = set()
    for move in store.baseline_history(name):
        found = levels(store, move.target)
        known.update(found)
        level = found.get(metric, MetricLevel(None))
        yield Point(move, level.value, level.percent)
    if metric not in known:
        problem = f"nothing that {name} has pointed at has a measure {quoted(metric)}"
        raise NotFound(problem, hint=suggestion(metric, known))


def levels(store: Store, record_id: str) -> dict[str, MetricLevel]:
    """The measures of runs; or those of an assessment, in its latest comparison as challenger."""
    if evidence := find_run_set(store, record_id):
        quantities = Quantities(
            grid.Grid(evidence, grid.CaseIndex(evidence.runs)), evidence.rules()
        )
        found = (quantities[name] for name in quantities.names)
        return {
            q.name: MetricLevel(rounded(q.value), q.percent, q.is_score) for q in found if q.known
        }
    for side in ("challenger", "baseline"):
        for comparison in map(store.find, store.backlinks(record_id, side, "comparison")[-1:]):
            if isinstance(comparison, AssessmentComparison):
                return {
                    m.name: MetricLevel(getattr(m, side), m.is_share) for m in comparison.measures
                }
    return {}


@attrs.frozen
class CaseAt:
    """A case at one move, with the mean of each primary score. Higher `merits` are better."""

    chapter: MoveDetails
    result: CaseStatus
    scores: Mapping[str, float] = attrs.field(factory=dict)
    merits: Mapping[str, float] = attrs.field(factory=dict, repr=False)


@attrs.frozen
class CaseHistory:
    """`history` is newest first. `turn` is the move at which it last began to fail, and `before`
    the one before that at which it was known. With only graded scores, it is where it last fell.
    """

    case: str
    history: list[CaseAt]
    turn: CaseAt | None
    before: CaseAt | None


def case_history(name: str, case: str, *, store: Store) -> CaseHistory:
    """One case at each move of a baseline, and the move at which it began to fail."""
    history, some_ids = [], set[str]()
    for chapter in why(name, store=store):
        evidence = find_run_set(store, chapter.move.target)
        history.append(_case_at(chapter, evidence, case))
        some_ids = some_ids or set(evidence.runs[0].cases.column("id")[:5_000] if evidence else ())
    known = [at for at in history if at.result != "unknown"]
    if not known:
        problem = f"nothing that {name} has pointed at has a result for {quoted(case)}"
        raise NotFound(problem, hint=suggestion(case, some_ids))
    for later, earlier in pairwise(known):
        if _fell(earlier, later):
            return CaseHistory(case, history, later, earlier)
    return CaseHistory(case, history, None, None)


def _fell(earlier: CaseAt, later: CaseAt) -> bool:
    if earlier.result == later.result == "scored":
        shared = earlier.merits.keys() & later.merits.keys()
        return any(later.merits[name] < earlier.merits[name] for name in shared)
    order = {"passes": 2, "scored": 2, "flaky": 1}
    return order.get(later.result, 0) < order.get(earlier.result, 0)


def _case_at(chapter: MoveDetails, evidence: RunSet | None, case: str) -> CaseAt:
    row_of = grid.CaseIndex(evidence.runs if evidence else ())
    if evidence is None or case not in row_of:
        return CaseAt(chapter, "unknown")
    layout, row = grid.Grid(evidence, row_of), row_of[case]
    scores, merits, passes = {}, {}, []
    for name, rule in evidence.rules().items():
        values = layout.score(name)
        own = values[row][~np.isnan(values[row])]
        if rule.primary and len(own):
            scores[name] = rounded(float(own.mean()))
            merits[name] = float(f"{scores[name]:.6g}") * (-1 if rule.better == "lower" else 1)
            if grid.is_pass_fail(values):
                passes.append(own == (rule.better == "higher"))
    result: CaseStatus = "scored"
    if not scores:
        result = "error" if (layout.failed[row] == 1).any() else "unknown"
    elif passes:
        is_steady = all(map(np.all, passes)) and not (layout.failed[row] == 1).any()
        result = "passes" if is_steady else "flaky" if all(map(np.any, passes)) else "fails"
    return CaseAt(chapter, result, scores, merits)
