"""The rule for held-out data: no more configurations than a gate or the configuration allows."""

from collections.abc import Iterator, Sequence

from scopestore.comparison.gate.held_out import Trial
from scopestore.errors import Unavailable
from scopestore.records.gates import Gate
from scopestore.store import Store
from scopestore.workflows.audit.findings import Finding
from scopestore.workflows.compare.held_out import configurations, stored_trials, trial_of


def budget_findings(store: Store, only: Sequence[str], limit: int | None) -> Iterator[Finding]:
    """Yield a finding for each held-out dataset that was used on more than its budget allows.

    `only` are ids of evidence: if there are any, other datasets are left out.
    """
    try:
        trials = list(stored_trials(store))
    except Unavailable as error:
        yield Finding("held-out", "", error.message, checked=False)
        return
    budgets = [(trial, limit) for trial in trials] if limit else []
    budgets += _gate_budgets(store)
    wanted = {mark for id in only if (trial := trial_of(store, id)) for mark in trial.marks}
    tightest: dict[frozenset[str], tuple[Trial, int]] = {}
    for trial, most in sorted(budgets, key=lambda pair: pair[1]):
        if not only or trial.marks & wanted:
            tightest.setdefault(trial.marks, (trial, most))
    for marks, (trial, most) in sorted(tightest.items(), key=lambda pair: sorted(pair[0])):
        if (spent := len(configurations(trials, marks)) - 1) > most:
            problem = f"it was used on {spent:,} configurations; its budget is {most:,}"
            yield Finding("held-out", trial.dataset, problem)


def _gate_budgets(store: Store) -> Iterator[tuple[Trial, int]]:
    """Yield each held-out trial that a gate with a budget judged, with that budget."""
    for entry in store.entries("gate"):
        gate = store.find(entry.id)
        if isinstance(gate, Gate) and gate.max_evaluations:
            for selection in store.backlinks(entry.id, "gate", "selection"):
                for side in store.ancestors(selection, depth=1, relation=("baseline", "candidate")):
                    if trial := trial_of(store, side):
                        yield trial, gate.max_evaluations
