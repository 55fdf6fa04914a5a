"""The rules for the moves of one baseline."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

from scopestore.canonical import short_id
from scopestore.records.assessments import Assessment
from scopestore.records.comparison import Comparison, RunComparison
from scopestore.records.history import Outcome
from scopestore.records.profiles import PROFILE_PREFIX, SEED_PREFIX
from scopestore.records.selections import Selection
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.records.waivers import Waived
from scopestore.store import Store, baselines, database_of
from scopestore.store.outcomes import Decision, decisions
from scopestore.workflows.audit.findings import Finding
from scopestore.workflows.baselines.history import MoveDetails
from scopestore.workflows.loading.receipts import first_stored

MoveCheck = Callable[[Store, MoveDetails], Iterator[str]]

# A rule, the schema of the records that it reads, and how those link to a move's target.
_REDACTABLE = (("blocking", "comparison", "challenger"), ("rejected", "outcome", "subject"))
_NEVER = datetime.max.replace(tzinfo=UTC)


def move_findings(store: Store, details: MoveDetails, rules: Sequence[str]) -> Iterator[Finding]:
    """Yield what the chosen rules find wrong with one move, and what they cannot check."""
    move = details.move
    for rule, check in _checks_for(details).items():
        if rule in rules:
            for problem in check(store, details):
                yield Finding(rule, move.id, problem, move.name)
    for rule, schema, relation in _REDACTABLE:
        if rule not in rules or move.is_deletion_or_rename:
            continue
        for id in store.backlinks(move.target, relation, schema):
            if store.entry(id).state == "redacted":
                problem = f"{schema} {short_id(id)}, about its target, was redacted"
                yield Finding(rule, move.id, problem, move.name, checked=False)


def target_findings(store: Store, details: MoveDetails, rules: Sequence[str]) -> Iterator[Finding]:
    """Yield what the chosen rules find wrong with the record that a name points at now."""
    target, problems = details.move.target, {}
    if details.code and details.code.dirty:
        problems["dirty"] = f"it rests on {short_id(target)}, which came from uncommitted changes"
    if isinstance(details.target, Assessment) and (missing := details.target.missing_identity):
        problems["unbound"] = f"it rests on {short_id(target)}, which lacks {', '.join(missing)}"
    for decision in decisions(database_of(store), target):
        if (
            decision.is_live
            and decision.rejects(target)
            and not _was_live(store, decision, details)
        ):
            rejection = short_id(decision.id)
            problems["rejected"] = f"{short_id(target)} was since rejected, by {rejection}"
    for rule, problem in problems.items():
        if rule in rules:
            yield Finding(rule, target, problem, details.move.name)


def _checks_for(details: MoveDetails) -> dict[str, MoveCheck]:
    """Return the checks that apply to a move, by rule.

    A first move replaces nothing, and so needs no decision. Nor does one that stays put.
    """
    move = details.move
    if move.is_deletion_or_rename:
        return {"no-decision": _displaced} if move.renamed_from else {}
    if details.replaced in (None, move.target) or move.name.startswith(SEED_PREFIX):
        return {"rejected": _rejected}
    if move.name.startswith(PROFILE_PREFIX):
        return {"rejected": _rejected, "profile": _profile_moved}
    return {
        "rejected": _rejected,
        "no-decision": _no_decision,
        "blocking": _blocking,
        "wrong-comparison": _wrong_comparison,
        "profile": _profile_used,
    }


def waivers_behind(details: MoveDetails) -> list[Waived]:
    """Return the waivers that let a move's comparison pass."""
    grounds = details.grounds
    if not isinstance(grounds, RunComparison) or not grounds.passed:
        return []
    return [waived for waived in grounds.waived or () if waived.had_effect]


def _no_decision(_: Store, details: MoveDetails) -> Iterator[str]:
    decision, target = details.decision, details.move.target
    moved = f"it moved to {short_id(target)}"
    if details.decision_id is None:
        yield f"{moved} with no decision"
    elif (isinstance(decision, Outcome) and not decision.favours(target)) or (
        isinstance(decision, Selection) and decision.winner != target
    ):
        yield f"{moved}, and its decision {short_id(details.decision_id)} is not for that"


def _displaced(store: Store, details: MoveDetails) -> Iterator[str]:
    """Report a rename that gave a deleted name other evidence, from a history not its own."""
    move, database = details.move, database_of(store)
    if move.previous is None:
        return
    deletion = baselines.read_move(database, move.name, move.previous)
    last = baselines.last_choice(database, deletion)
    if last.target != move.target and last not in baselines.back_from(database, move):
        yield (
            f"it moved from {short_id(last.target)} to {short_id(move.target)} with no decision, "
            f"by the rename of {move.renamed_from}"
        )


def _blocking(store: Store, details: MoveDetails) -> Iterator[str]:
    """Report a move that was made against a blocking comparison of its two sides.

    Any earlier comparison counts, so that comparing again with looser settings hides nothing.
    Waivers are the exception: the audit lists them.
    """
    move = details.move
    if waivers_behind(details):
        return
    for id in store.backlinks(move.target, "challenger", "comparison"):
        if details.replaced not in list(store.ancestors(id, depth=1, relation="baseline")):
            continue
        found = store.find(id)
        is_known = found == details.grounds or first_stored(store, id) <= move.time
        if isinstance(found, Comparison) and found.blocking and is_known:
            yield f"it moved to {short_id(move.target)} against blocking comparison {short_id(id)}"
            return


def _rejected(store: Store, details: MoveDetails) -> Iterator[str]:
    target = details.move.target
    problem = f"it moved to {short_id(target)}, which stood rejected"
    if details.move.rejected:
        yield f"{problem} (overruled: {details.move.reason})"
    elif any(
        decision.rejects(target) and _was_live(store, decision, details)
        for decision in decisions(database_of(store), target)
    ):
        yield problem


def _was_live(store: Store, decision: Decision, details: MoveDetails) -> bool:
    """Whether an outcome was live when a move was made, by the clocks of both."""
    if decision.outcome is None:
        return False
    later = map(store.find, decision.superseded_by)
    ends = [outcome.time for outcome in later if isinstance(outcome, Outcome)]
    return decision.outcome.time <= details.move.time < min(ends, default=_NEVER)


def _wrong_comparison(_: Store, details: MoveDetails) -> Iterator[str]:
    """Report a move whose comparison or selection did not judge both of its sides."""
    grounds, replaced, target = details.grounds, details.replaced or "", details.move.target
    if grounds is None:
        return
    sides = {id for side in ("baseline", "challenger", "candidate") for id in grounds.linked(side)}
    is_gated = isinstance(grounds, Selection)
    for what, record_id, among in (
        ("what it replaced", replaced, grounds.linked("baseline") if is_gated else sides),
        ("what it moved to", target, sides),
    ):
        if record_id not in among:
            yield (
                f"it was decided on {short_id(grounds.id)}, which did not judge {what}, "
                f"{short_id(record_id)}"
            )
            return


def _profile_moved(store: Store, details: MoveDetails) -> Iterator[str]:
    if not (details.decision_id or _is_decided(store, details.move.target)):
        yield f"the profile changed to {short_id(details.move.target)} with no decision"


def _profile_used(store: Store, details: MoveDetails) -> Iterator[str]:
    """Report a move that was judged by a profile that had changed with no decision.

    A profile in a file can be edited to let a challenger pass, and never be stored by name.
    """
    grounds = details.grounds
    if not isinstance(grounds, AssessmentComparison):
        return
    name = f"{PROFILE_PREFIX}{grounds.challenger.target and grounds.challenger.target.slug}"
    accepted = {move.target for move in baselines.history(database_of(store), name)}
    if not accepted and details.move.previous:
        before = baselines.read_move(database_of(store), details.move.name, details.move.previous)
        earlier = MoveDetails(baselines.last_choice(database_of(store), before), store).grounds
        accepted = set(earlier.linked("profile") if earlier else ())
    if not accepted:
        return
    for profile in grounds.linked("profile"):
        if profile not in accepted and not _is_decided(store, profile):
            yield f"it was judged by profile {short_id(profile)}, which changed with no decision"


def _is_decided(store: Store, profile: str) -> bool:
    return any(store.ancestors(profile, depth=1, relation="decision"))
