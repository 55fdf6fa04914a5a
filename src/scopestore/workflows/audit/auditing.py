"""Running the chosen rules over the chosen baselines."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, get_args

import attrs

from scopestore.canonical import ID_PREFIX
from scopestore.comparison.history.wording import slide_in_words, turns_in_words, way_out
from scopestore.config import AuditRule
from scopestore.errors import BlockingRegression, InvalidInput, quoted
from scopestore.io import PathLike
from scopestore.io.progress import Progress, no_progress
from scopestore.measures.figures import counted
from scopestore.records.history import BaselineMove
from scopestore.records.results import Result, plain
from scopestore.store import Store, StoreLike, as_store, baselines, database_of
from scopestore.store.partial import require_history
from scopestore.store.refs import Ref
from scopestore.store.store import Names
from scopestore.workflows.audit.budgets import budget_findings
from scopestore.workflows.audit.findings import Finding
from scopestore.workflows.audit.moves import move_findings, target_findings, waivers_behind
from scopestore.workflows.audit.rules import audit_settings
from scopestore.workflows.baselines.history import MoveDetails
from scopestore.workflows.baselines.slides import slide

_MOST_LISTED = 10


@attrs.define
class Audit(Result):
    """What an audit checked and found.

    `unchecked` could not be judged, and `accepted` are findings that the configuration allows.
    `waived` are the waivers that moves rested on, which are no faults. The moves of the `deleted`
    names were checked too, so that deleting a name hides nothing.
    """

    rules: list[str]
    baselines: list[str]
    moves: int = 0
    recomputed: int = 0
    findings: list[Finding] = attrs.field(factory=list)
    unchecked: list[Finding] = attrs.field(factory=list)
    accepted: list[Finding] = attrs.field(factory=list)
    waived: list[Finding] = attrs.field(factory=list)
    deleted: list[str] = attrs.field(factory=list)

    @property
    def ok(self) -> bool:
        return not self.findings

    def assert_ok(self) -> None:
        """Raise if there is a finding.

        Raises:
            BlockingRegression: A rule is broken. The message lists the first findings.
        """
        __tracebackhide__ = True
        if self.ok:
            return
        lines = [f"the audit has {counted(len(self.findings), 'finding')}:"]
        for finding in self.findings[:_MOST_LISTED]:
            place = " ".join(filter(None, [finding.name, finding.subject]))
            lines.append(f"  {finding.rule}: {place}: {finding.problem}")
        hint = "Mend them, or accept one by naming its subject in `accept`."
        raise BlockingRegression("\n".join(lines), hint=hint)

    def to_json(self) -> Any:
        return {"ok": self.ok, **plain(self)}


def audit(
    *names: str,
    store: StoreLike,
    rules: Names | None = None,
    skip: Names | None = None,
    accept: Ref | Collection[Ref] | None = None,
    max_evaluations: int | None = None,
    recompute: bool = False,
    config: PathLike | None = None,
    progress: Progress = no_progress,
) -> Audit:
    """Check the histories of some baselines, or of all, against rules.

    Each of `rules`, `skip`, `accept` and `max_evaluations` replaces the setting of that name.

    Args:
        *names: The baselines to check. By default, all of them, and the moves of deleted ones.
        store: A store, or the path of its folder.
        rules: The rules to check, even those that the settings skip. By default, all of them.
        skip: The rules to leave out.
        accept: The subjects whose findings are allowed: records, ids, or prefixes of ids.
        max_evaluations: How often a held-out split may be evaluated.
        recompute: Also work out each stored comparison and selection again. With names, only
            those that have anything in those histories as a side.
        config: The file of settings. By default, the nearest at or above the working directory.
        progress: Called with each step, and the share of it that is done.

    Returns:
        The findings, which are reported and not raised. `ok` is true if there are none.

    Raises:
        NotFound: There is no such store, baseline or file of settings, or a name is deleted.
        Unavailable: A shallow pull left the history of a name on the remote.
        InvalidInput: There is no such rule, or the settings are not valid.
        StorageError: The store is damaged, or cannot be read.
    """
    store = as_store(store)
    database_of(store).require()
    settings = audit_settings(config, rules, skip, accept, max_evaluations)
    accepted = tuple(map(_prefix, settings.accept))
    chosen = settings.rules or get_args(AuditRule)
    checked = [str(rule) for rule in chosen if rule not in settings.skip]
    result = Audit(checked, list(dict.fromkeys(names)) or list(store.baselines()))
    targets: dict[str, None] = {}
    found: list[Finding] = []
    seen: set[str] = set()  # A renamed baseline shares its moves with its old name.
    for name in result.baselines:
        head = baselines.live_head(database_of(store), name)
        found += _history(store, head, result, targets, seen, progress)
        if "slide" in checked and (slid := slide(name, store=store, config=config)):
            problem = f"{slide_in_words(slid)}: {turns_in_words(slid)}. {way_out(slid)}"
            found.append(Finding("slide", slid.turns[0].move, problem, name, slide=slid))
    if not names:
        for name, head in store.baselines(deleted=True).items():
            result.deleted.append(name)
            found += _history(store, head, result, targets, seen, progress)
    if "held-out" in checked:
        progress("Counting held-out evaluations")
        found += budget_findings(store, list(targets) if names else (), settings.max_evaluations)
    if recompute:
        found += _recomputed(store, list(targets) if names else None, result, progress)
    for finding in found:
        if not finding.checked:
            result.unchecked.append(finding)
        elif finding.subject.removeprefix(ID_PREFIX).startswith(accepted):
            result.accepted.append(finding)
        else:
            result.findings.append(finding)
    return result


def _prefix(accepted: str) -> str:
    if len(prefix := accepted.removeprefix(ID_PREFIX)) < 6:
        hint = "Give six or more characters of a finding's subject."
        raise InvalidInput(f"{quoted(accepted)} is too short", where="audit.accept", hint=hint)
    return prefix


def _history(
    store: Store,
    head: BaselineMove,
    result: Audit,
    targets: dict[str, None],
    seen: set[str],
    progress: Progress,
) -> Iterator[Finding]:
    """Yield the findings on one name. Count its moves in `result`; add to `targets` and `seen`."""
    database, name = database_of(store), head.name
    require_history(database, "an audit", name)
    if not head.deleted:
        chosen = MoveDetails(baselines.last_choice(database, head), store)
        for finding in target_findings(store, chosen, result.rules):
            yield attrs.evolve(finding, name=name)
    for move in baselines.every_move(database, head):
        if (move_id := move.id) in seen:
            continue
        seen.add(move_id)
        result.moves += 1
        progress(f"Checking move {result.moves:,}")
        targets[move.target] = None
        details = MoveDetails(move, store)
        for waived in waivers_behind(details):
            said = f"{waived.waiver.subject}: {waived.waiver.reason}"
            result.waived.append(Finding("waiver", move.id, said, name))
        for finding in move_findings(store, details, result.rules):
            yield attrs.evolve(finding, name=name)


def _recomputed(
    store: Store, sides: Sequence[str] | None, result: Audit, progress: Progress
) -> Iterator[Finding]:
    """Yield the findings of recomputing the verdicts on `sides`, or all verdicts for None."""
    from scopestore.workflows.audit.recompute import recompute

    kinds = ("comparison", "selection")
    if sides is None:
        ids = [entry.id for entry in store.entries(*kinds)]
    else:
        near = (id for side in sides for id in store.descendants(side, depth=1, schema=kinds))
        ids = list(dict.fromkeys(near))
    for position, record_id in enumerate(ids):
        progress("Recomputing", position / len(ids))
        finding = recompute(store, record_id)
        if finding is None or finding.checked:
            result.recomputed += 1
        if finding:
            yield finding
