"""One case across the history of a baseline."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, Literal

import attrs
import numpy as np

from scopestore.errors import NotFound, quoted, suggestion
from scopestore.measures.figures import rounded
from scopestore.measures.grid import Mask
from scopestore.measures.metrics.aggregations import MEAN_OVER_CASES
from scopestore.measures.metrics.run_metrics import RunMetrics
from scopestore.records.results import Result, plain
from scopestore.records.run_sets import RunSet
from scopestore.store import Store, StoreLike, as_store
from scopestore.workflows.baselines.history import MoveDetails, move_details_json, why
from scopestore.workflows.loading.stored_runs import find_run_set

CaseStatus = Literal["passes", "flaky", "fails", "error", "scored", "unknown"]

_MOST_SUGGESTED = 5_000


@attrs.frozen
class CaseAt:
    """A case at one move, with the mean of each primary score. Higher `merits` are better."""

    chapter: MoveDetails
    result: CaseStatus
    scores: Mapping[str, float] = attrs.field(factory=dict)
    merits: Mapping[str, float] = attrs.field(factory=dict, repr=False)


@attrs.frozen
class CaseHistory(Result):
    """`history` is newest first. `turn` is the move at which it last began to fail, and `before`
    the one before that at which it was known. With only graded scores, it is where it last fell.
    """

    case: str
    history: list[CaseAt]
    turn: CaseAt | None
    before: CaseAt | None
    store: Store = attrs.field(repr=False, eq=False)

    def to_json(self) -> Any:
        history = [
            {
                "move": at.chapter.move.id,
                "target": at.chapter.move.target,
                "result": at.result,
                "scores": at.scores,
            }
            for at in self.history
        ]
        turn = self.turn and move_details_json(self.turn.chapter)
        return plain({"case": self.case, "began_to_fail": turn, "history": history})


def case_history(name: str, case: str, *, store: StoreLike) -> CaseHistory:
    """Return one case at each move of a baseline, and the move at which it began to fail.

    Args:
        name: The baseline.
        case: The case's id.
        store: A store, or the path of its folder.

    Raises:
        NotFound: There is no such baseline, or nothing that it has pointed at has the case.
    """
    store = as_store(store)
    history, some_ids = [], set[str]()
    for details in why(name, store=store):
        run_set = None if details.move.deleted else find_run_set(store, details.move.target)
        history.append(_case_at(details, run_set, case))
        if run_set and not some_ids:
            some_ids = set(run_set.runs[0].cases.column("id")[:_MOST_SUGGESTED])
    known = [at for at in history if at.result != "unknown"]
    if not known:
        problem = f"nothing that {name} has pointed at has a result for {quoted(case)}"
        raise NotFound(problem, hint=suggestion(case, some_ids))
    for later, earlier in pairwise(known):
        if _fell(earlier, later):
            return CaseHistory(case, history, later, earlier, store)
    return CaseHistory(case, history, None, None, store)


def _fell(earlier: CaseAt, later: CaseAt) -> bool:
    if earlier.result == later.result == "scored":
        shared = earlier.merits.keys() & later.merits.keys()
        return any(later.merits[name] < earlier.merits[name] for name in shared)
    order = {"passes": 2, "scored": 2, "flaky": 1}
    return order.get(later.result, 0) < order.get(earlier.result, 0)


def _case_at(details: MoveDetails, run_set: RunSet | None, case: str) -> CaseAt:
    if run_set is None:
        return CaseAt(details, "unknown")
    metrics = RunMetrics.of(run_set)
    if (row := metrics.grid.row_of.get(case)) is None:
        return CaseAt(details, "unknown")
    scores, merits, passes = {}, {}, []
    for name, rule in run_set.rules().items():
        if not rule.primary:
            continue
        own = metrics[name].on(slice(row, row + 1))
        # One case has no figure by a formula, but it has values that stand in for one.
        if (mean := MEAN_OVER_CASES.figure(own.values)) is None:
            continue
        scores[name] = rounded(mean)
        merits[name] = float(f"{scores[name]:.6g}") * (-1 if rule.better == "lower" else 1)
        if own.percent:
            passes.append(own.values[own.filled] == (rule.better == "higher"))
    errored = bool((metrics.grid.failed[row] == 1).any())
    return CaseAt(details, _status(bool(scores), passes, errored), scores, merits)


def _status(is_scored: bool, passes: Sequence[Mask], errored: bool) -> CaseStatus:
    """`passes` has, for each primary pass/fail score, whether each repeat passed."""
    if not is_scored:
        return "error" if errored else "unknown"
    if not passes:
        return "scored"
    if all(map(np.all, passes)) and not errored:
        return "passes"
    return "flaky" if all(map(np.any, passes)) else "fails"
