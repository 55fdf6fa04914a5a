"""How much of a final-test dataset is spent, by the comparisons and selections in a store."""

from collections.abc import Iterable, Iterator, Sequence

from scopestore.comparison.gate.held_out import Trial
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import RepeatSet, Run
from scopestore.store import Store, database_of
from scopestore.store.partial import require_all

_SIDES = ("baseline", "challenger", "candidate")


def evaluations(store: Store | None, baseline: RunSet, candidates: Sequence[RunSet]) -> int | None:
    """The configurations besides the baseline's, these candidates included; None on other data."""
    own = [Trial.of(side.id, side.runs[0]) for side in (baseline, *candidates)]
    present = [trial for trial in own if trial]
    if not present:
        return None
    marks = frozenset().union(*(trial.marks for trial in present))
    tried = configurations([*present, *(stored_trials(store) if store else ())], marks)
    return len(tried - {trial.configuration for trial in own[:1] if trial})


def configurations(trials: Iterable[Trial], marks: frozenset[str]) -> set[str]:
    return {trial.configuration for trial in trials if trial.marks & marks}


def stored_trials(store: Store) -> Iterator[Trial]:
    require_all(database_of(store), "the held-out count")
    judged = {
        id
        for entry in store.entries("comparison", "selection")
        for id in store.ancestors(entry.id, depth=1, relation=_SIDES)
    }
    return filter(None, (trial_of(store, evidence_id) for evidence_id in judged))


def trial_of(store: Store, evidence_id: str) -> Trial | None:
    record = store.find(evidence_id)
    run = store.find(record.linked("run")[0]) if isinstance(record, RepeatSet) else record
    return Trial.of(evidence_id, run) if isinstance(run, Run) else None
