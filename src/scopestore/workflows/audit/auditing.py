"""Running the chosen rules over the chosen baselines."""

import os
from collections.abc import Iterator, Sequence
from typing import get_args

import attrs

from scopestore.canonical import ID_PREFIX
from scopestore.config import AuditRule, load_config
from scopestore.errors import InvalidInput, quoted
from scopestore.io.progress import Progress, no_progress
from scopestore.store import Store, baselines, database_of
from scopestore.store.partial import require_history
from scopestore.workflows.audit.budgets import budget_findings
from scopestore.workflows.audit.findings import Finding
from scopestore.workflows.audit.moves import move_findings, target_findings
from scopestore.workflows.baselines.history import MoveDetails


@attrs.define
class Audit:
    """`unchecked` could not be judged, and `accepted` are listed in the configuration."""

    rules: list[str]
    baselines: list[str]
    moves: int = 0
    recomputed: int = 0
    findings: list[Finding] = attrs.field(factory=list)
    unchecked: list[Finding] = attrs.field(factory=list)
    accepted: list[Finding] = attrs.field(factory=list)

    @property
    def ok(self) -> bool:
        return not self.findings


def audit(
    *names: str,
    store: Store,
    recompute: bool = False,
    config: str | os.PathLike[str] | None = None,
    progress: Progress = no_progress,
) -> Audit:
    """Check the histories of some baselines, or of all, against the configured rules.

    `recompute` also works out each stored comparison and selection again: with names, those that
    have anything in those histories as a side.
    """
    database_of(store).require()
    settings = load_config(config).audit
    accepted = tuple(map(_prefix, settings.accept))
    rules = [str(r) for r in settings.rules or get_args(AuditRule) if r not in settings.skip]
    result = Audit(rules, list(dict.fromkeys(names)) or list(store.baselines()))
    targets: dict[str, None] = {}
    found = [
        f for name in result.baselines for f in _history(store, name, result, targets, progress)
    ]
    if "held-out" in rules:
        progress("Counting held-out evaluations")
        found += budget_findings(store, list(targets) if names else (), settings.max_evaluations)
    if recompute:
        found += _recomputed(store, list(targets) if names else None, result, progress)
    for finding in found:
        is_accepted = finding.subject.removeprefix(ID_PREFIX).startswith(accepted)
        kept = result.accepted if is_accepted else result.findings
        (kept if finding.checked else result.unchecked).append(finding)
    return result


def _prefix(accepted: str) -> str:
    if len(prefix := accepted.removeprefix(ID_PREFIX)) < 6:
        hint = "Give six or more characters of a finding's subject."
        raise InvalidInput(f"{quoted(accepted)} is too short", where="audit.accept", hint=hint)
    return prefix


def _history(
    store: Store, name: str, result: Audit, targets: dict[str, None], progress: Progress
) -> Iterator[Finding]:
    database, head = database_of(store), next(store.baseline_history(name))
    require_history(database, "an audit", name)
    yield from target_findings(store, MoveDetails(head, store), result.rules)
    for move_id in baselines.leading_to(database, head.id):
        result.moves += 1
        progress(f"Checking move {result.moves:,}")
        move = baselines.read_move(database, name, move_id)
        targets[move.target] = None
        yield from move_findings(store, MoveDetails(move, store), result.rules)


def _recomputed(
    store: Store, sides: Sequence[str] | None, result: Audit, progress: Progress
) -> Iterator[Finding]:
    from scopestore.workflows.audit.recompute import recompute

    kinds = ("comparison", "selection")
    if sides is None:
        ids = [entry.id for entry in store.entries(*kinds)]
    else:
        near = (id for side in sides for id in store.descendants(side, depth=1, schema=kinds))
        ids = list(dict.fromkeys(near))
    for position, record_id in enumerate(ids):
        progress("Recomputing", position / len(ids))
        findings = list(recompute(store, record_id))
        result.recomputed += all(finding.checked for finding in findings)
        yield from findings
