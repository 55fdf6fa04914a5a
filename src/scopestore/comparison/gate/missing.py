"""Views of a metric in which a candidate gains nothing by what it left out or added.

A figure is over the results that have a value. Abstaining on hard cases, crashing on them or adding
easy ones would lift it, so a rule must hold in each of these views too.
"""

from collections.abc import Iterator
from typing import Literal

import attrs
import numpy as np

from scopestore.comparison.gate.pairing import CandidatePairing
from scopestore.measures import grid, worst_case
from scopestore.measures.figures import counted
from scopestore.measures.grid import Grid, Mask
from scopestore.measures.metrics.table import is_built_on
from scopestore.measures.metrics.values import MetricValues
from scopestore.measures.slicing import Slice
from scopestore.measures.worst_case import End
from scopestore.records.gates import RATE_BOUNDS, Excludable, Gate, GateRule

MissingKind = Excludable | Literal["absent"]


@attrs.frozen(eq=False)
class StrictView:
    """A pairing in which the candidate's `missing` results are the worst, and `added` are gone."""

    pairing: CandidatePairing
    missing: dict[MissingKind, Mask]
    added: int = 0

    def counts(self, part: Slice | None) -> dict[MissingKind, int]:
        """Return how many of the candidate's results of each kind count as the worst in a part."""
        rows = part.rows if part else slice(None)
        return {
            kind: int(found[rows].sum())
            for kind, found in self.missing.items()
            if found[rows].any()
        }

    def in_words(self, part: Slice | None) -> str:
        """Return how the view differs, such as "with 3 failed results counted as the worst"."""
        clauses = []
        if kinds := [counted(n, f"{kind} result") for kind, n in self.counts(part).items()]:
            clauses.append(f"with {' and '.join(kinds)} counted as the worst")
        if self.added:
            clauses.append(f"without the {counted(self.added, 'case')} that the baseline lacks")
        return " and ".join(clauses) or "with missing results counted as the worst"

    def advice(self, part: Slice | None) -> str:
        """Return what would settle a rule that does not hold in this view."""
        if self.added:
            return 'Run the baseline on those cases, or add may_differ = ["dataset"] to the gate.'
        kinds = self.counts(part)
        settings = []
        if excludable := [kind for kind in kinds if kind != "absent"]:
            names = ", ".join(f'"{kind}"' for kind in excludable)
            rates = " and ".join(RATE_BOUNDS[kind][0][0] for kind in excludable)
            settings.append(f"exclude = [{names}] with a bound on {rates}")
        if "absent" in kinds:
            settings.append("min_coverage")
        if not settings:
            return "Run the cases without a result again, on both sides."
        return f"Get those results, or add {' and '.join(settings)} to the gate."


def views_of_rule(pairing: CandidatePairing, gate: Gate, rule: GateRule) -> Iterator[StrictView]:
    """Yield the further views in which a rule must hold. Complete results have none."""
    if not rule.is_bound:
        view = _as_worst(pairing, gate, rule.metric, _worse_end(pairing.new[rule.metric]))
        if view.missing:
            yield view
    if rule.at_least is not None:
        yield from _views_of_figure(pairing, gate, rule.metric, "lowest")
    if rule.at_most is not None:
        yield from _views_of_figure(pairing, gate, rule.metric, "highest")


def view_to_rank_by(pairing: CandidatePairing, gate: Gate, metric: str) -> StrictView | None:
    """Return the view that a candidate is ranked in, or None if that is its own figure."""
    views = list(_views_of_figure(pairing, gate, metric, _worse_end(pairing.new[metric])))
    return views[-1] if views else None


def _worse_end(metric: MetricValues) -> End:
    return "highest" if metric.better == "lower" else "lowest"


def _views_of_figure(
    pairing: CandidatePairing, gate: Gate, metric: str, end: End
) -> Iterator[StrictView]:
    view = _as_worst(pairing, gate, metric, end)
    if view.missing:
        yield view
    added = pairing.new.grid.present & ~pairing.old.grid.present
    if added.any() and "dataset" not in (gate.may_differ or ()):
        old, new = view.pairing.own(metric, None)
        missing = {kind: found & ~added[:, None] for kind, found in view.missing.items()}
        narrowed = pairing.with_values(metric, old, worst_case.without(new, added))
        yield StrictView(narrowed, missing, int(added.sum()))


def _as_worst(pairing: CandidatePairing, gate: Gate, metric: str, end: End) -> StrictView:
    """Count missing results as the worst on both sides, so that equal luck costs neither."""
    old, new = pairing.own(metric, None)
    due = _due_cases(pairing, old, new)
    old_runs, new_runs = pairing.old.grid, pairing.new.grid
    before, after = _missing(old, old_runs, due, gate), _missing(new, new_runs, due, gate)
    absent = old.filled.any(axis=1) & ~new_runs.present
    if new.is_score and absent.any() and gate.min_coverage is None:
        after["absent"] = np.broadcast_to(absent[:, None], new.values.shape)
    if not (after and new.known):
        return StrictView(pairing, {})
    worst = worst_case.extreme(end, old, new)
    for results in before.values():
        old = worst_case.counted_as(old, old_runs, results, worst)
    for results in after.values():
        new = worst_case.counted_as(new, new_runs, results, worst)
    return StrictView(pairing.with_values(metric, old, new), after)


def _missing(metric: MetricValues, runs: Grid, due: Mask, gate: Gate) -> dict[MissingKind, Mask]:
    """Return where a side's results say nothing of a metric, by each kind that the gate counts."""
    failed = (runs.failed == 1) & ~metric.filled
    found: dict[MissingKind, Mask] = {}
    if metric.is_score or metric.beside:
        abstained = runs.outcome("abstained") == 1
        unscored = (runs.failed == 0) & ~abstained & ~metric.filled
        found = {"abstained": abstained, "failed": failed, "unscored": unscored}
    elif is_built_on(metric.name, "latency_ms"):  # A case that timed out has no latency.
        found = {"failed": failed}
    found = {kind: results & due[:, None] for kind, results in found.items()}
    excluded = gate.exclude or ()
    return {kind: found[kind] for kind in found if found[kind].any() and kind not in excluded}


def _due_cases(pairing: CandidatePairing, old: MetricValues, new: MetricValues) -> Mask:
    """Return the cases that a metric applies to.

    Where tasks have different scores, a case with only other scores on both sides lacks nothing.
    A score that the baseline does not have at all applies to every case.
    """
    due = grid.known(old.values) | grid.known(new.values)
    if due.all() or not old.known:
        return np.ones_like(due)
    has_a_score = np.zeros_like(due)
    for side in (pairing.old, pairing.new):
        for name in side.grid.score_names:
            has_a_score |= grid.known(side[name].values)
    return due | ~has_a_score
