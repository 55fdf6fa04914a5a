"""The rules for the moves of one baseline."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

from scopestore.canonical import short_id
from scopestore.records.assessments import Assessment
from scopestore.records.comparison import Comparison
from scopestore.records.history import Outcome
from scopestore.records.profiles import PROFILE_PREFIX, SEED_PREFIX
from scopestore.records.selections import Selection
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.store import Store, baselines, database_of
from scopestore.store.outcomes import Decision, decisions
from scopestore.workflows.audit.findings import Finding
from scopestore.workflows.baselines.history import MoveDetails
from scopestore.workflows.loading.receipts import first_stored

MoveCheck = Callable[[Store, MoveDetails], Iterator[str]]


def move_findings(store: Store, chapter: MoveDetails, rules: Sequence[str]) -> Iterator[Finding]:
    """A first move replaces nothing, and so needs no decision. Nor does one that stays put."""
    move = chapter.move
    checks: dict[str, MoveCheck] = {"rejected": _rejected}
    if chapter.replaced not in (None, move.target) and not move.name.startswith(SEED_PREFIX):
        checks |= {"profile": _profile_moved} if move.name.startswith(PROFILE_PREFIX) else _OF_MOVES
    for rule, check in checks.items():
        for problem in check(store, chapter) if rule in rules else ():
            yield Finding(rule, move.id, problem, move.name)
    for rule, schema, relation in _REDACTABLE:
        for id in store.backlinks(move.target, relation, schema) if rule in rules else ():
            if store.entry(id).state == "redacted":
                problem = f"{schema} {short_id(id)}, about its target, was redacted"
                yield Finding(rule, move.id, problem, move.name, checked=False)


def target_findings(store: Store, chapter: MoveDetails, rules: Sequence[str]) -> Iterator[Finding]:
    """Of what a name points at now."""
    target, problems = chapter.move.target, {}
    if chapter.code and chapter.code.dirty:
        problems["dirty"] = f"it rests on {short_id(target)}, which came from uncommitted changes"
    if isinstance(chapter.target, Assessment) and (missing := chapter.target.missing_identity):
        problems["unbound"] = f"it rests on {short_id(target)}, which lacks {', '.join(missing)}"
    for one in decisions(database_of(store), target):
        if one.is_live and one.rejects(target) and not _stood_at(store, one, chapter):
            problems["rejected"] = f"{short_id(target)} was since rejected, by {short_id(one.id)}"
    for rule, problem in problems.items():
        yield from [Finding(rule, target, problem, chapter.move.name)] * (rule in rules)


def _no_decision(_: Store, chapter: MoveDetails) -> Iterator[str]:
    decision, target = chapter.decision, chapter.move.target
    moved = f"it moved to {short_id(target)}"
    if chapter.decision_id is None:
        yield f"{moved} with no decision"
    elif (isinstance(decision, Outcome) and not decision.favours(target)) or (
        isinstance(decision, Selection) and decision.winner != target
    ):
        yield f"{moved}, and its decision {short_id(chapter.decision_id)} is not for that"


def _blocking(store: Store, chapter: MoveDetails) -> Iterator[str]:
    """Any earlier one counts, so that comparing again with looser settings hides nothing."""
    move = chapter.move
    for id in store.backlinks(move.target, "challenger", "comparison"):
        if chapter.replaced not in list(store.ancestors(id, depth=1, relation="baseline")):
            continue
        found = store.find(id)
        is_known = found == chapter.grounds or first_stored(store, id) <= move.time
        if isinstance(found, Comparison) and found.blocking and is_known:
            yield f"it moved to {short_id(move.target)} against blocking comparison {short_id(id)}"
            return


def _rejected(store: Store, chapter: MoveDetails) -> Iterator[str]:
    target = chapter.move.target
    rejections = (one for one in decisions(database_of(store), target) if one.rejects(target))
    if chapter.move.rejected or any(_stood_at(store, one, chapter) for one in rejections):
        excuse = f" (overruled: {chapter.move.reason})" * bool(chapter.move.rejected)
        yield f"it moved to {short_id(target)}, which stood rejected{excuse}"


def _stood_at(store: Store, decision: Decision, chapter: MoveDetails) -> bool:
    """Whether an outcome was live when a move was made, by the clocks of both."""
    said, later = decision.outcome, map(store.find, decision.superseded_by)
    ends = [outcome.time for outcome in later if isinstance(outcome, Outcome)]
    return said is not None and said.time <= chapter.move.time < min(ends, default=_NEVER)


def _wrong_comparison(_: Store, chapter: MoveDetails) -> Iterator[str]:
    grounds, replaced, target = chapter.grounds, chapter.replaced or "", chapter.move.target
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


def _profile_moved(store: Store, chapter: MoveDetails) -> Iterator[str]:
    if not (chapter.decision_id or _is_decided(store, chapter.move.target)):
        yield f"the profile changed to {short_id(chapter.move.target)} with no decision"


def _profile_used(store: Store, chapter: MoveDetails) -> Iterator[str]:
    """A profile in a file can be edited to let a challenger pass, and never be stored by name."""
    grounds = chapter.grounds
    if not isinstance(grounds, AssessmentComparison):
        return
    name = f"{PROFILE_PREFIX}{grounds.challenger.target and grounds.challenger.target.slug}"
    accepted = {move.target for move in baselines.history(database_of(store), name)}
    if not accepted and chapter.move.previous:
        before = baselines.read_move(database_of(store), chapter.move.name, chapter.move.previous)
        earlier = MoveDetails(before, store).grounds
        accepted = set(earlier.linked("profile") if earlier else ())
    for profile in grounds.linked("profile") if accepted else ():
        if profile not in accepted and not _is_decided(store, profile):
            yield f"it was judged by profile {short_id(profile)}, which changed with no decision"


def _is_decided(store: Store, profile: str) -> bool:
    return any(store.ancestors(profile, depth=1, relation="decision"))


_REDACTABLE = (("blocking", "comparison", "challenger"), ("rejected", "outcome", "subject"))
_NEVER = datetime.max.replace(tzinfo=UTC)
_OF_MOVES: dict[str, MoveCheck] = {
    "no-decision": _no_decision,
    "blocking": _blocking,
    "wrong-comparison": _wrong_comparison,
    "profile": _profile_used,
}
