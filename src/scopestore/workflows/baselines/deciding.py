"""`decide` and `compare --promote`: a judgement as a record, and perhaps a move with it."""

from collections.abc import Sequence
from typing import Literal, get_args

import attrs

from scopestore.canonical import short_id
from scopestore.errors import Conflict, InvalidInput, NotFound, StorageError, quoted, suggestion
from scopestore.git import current_user
from scopestore.records.base import kind_of
from scopestore.records.comparison import Comparison, RunComparison
from scopestore.records.history import BaselineMove, Judgement, Outcome, timestamp
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.store import Store, baselines, database_of
from scopestore.store.names import check_name
from scopestore.store.outcomes import Decision, decisions
from scopestore.workflows.baselines.promotion import Promotion
from scopestore.workflows.baselines.standing import outcome_in_words, refuse_unsettled
from scopestore.workflows.loading.receipts import receipts_of

JudgedSide = Literal["old", "new"]

MAX_NOTES = 100_000

_NOT_JUDGED = ("selection", "outcome", "receipt", "baseline-move", "redaction")


def decide(
    ref: str,
    judgement: Judgement,
    *,
    store: Store,
    side: JudgedSide = "new",
    notes: str | None = None,
    reason: str | None = None,
    by: str | None = None,
    agent: bool = False,
    supersedes: str | Sequence[str] = (),
    settle: bool = False,
    promote: str | None = None,
    allow_dirty: bool = False,
    allow_rejected: bool = False,
) -> Outcome:
    """Record a judgement of one `side` of a comparison, or of a record on its own.

    It supersedes the decider's own earlier word, those in `supersedes`, and with `settle` all that
    disagree. The same decision again records nothing. `promote` moves that name to the record in
    the same transaction, or raises Conflict if the name has moved since the comparison. The
    move keeps `reason`, which unlike the notes can never be redacted.
    """
    notes = (notes or reason or "").strip() or None
    _check(judgement, side, notes, promote)
    if allow_rejected and not notes:
        raise InvalidInput("--allow-rejected needs a reason", hint="Add --reason TEXT.")
    record_id = store.resolve(ref)
    named = [
        store.resolve(one) for one in ([supersedes] if isinstance(supersedes, str) else supersedes)
    ]
    by = (by or "").strip() or current_user()
    with store.transaction():
        head = store.baseline_move(promote) if promote and promote in store else None
        comparison, subjects = _question(store, record_id, side, head)
        draft = Outcome(
            at=timestamp(),
            by=by,
            decider="agent" if agent else "person",
            judgement=judgement,
            notes=notes,
            links={"subject": subjects, **({"comparison": [comparison]} if comparison else {})},
        )
        outcome = _with_superseded(store, draft, named, settle, allow_rejected and bool(promote))
        is_new, outcome_id = outcome.id not in store, store.put(outcome)
        if promote and not (head and outcome_id in head.linked("decision")):
            _refuse_promotion(store, outcome, promote, head)
            terms = baselines.MoveTerms(
                by=by,
                reason=reason or outcome_in_words(outcome),
                decision=outcome_id,
                allow_dirty=allow_dirty,
                allow_rejected=allow_rejected,
                undone=outcome.linked("supersedes") if is_new else (),
            )
            baselines.move(database_of(store), promote, outcome.subject, terms)
            refuse_unsettled(store, outcome.subject, outcome_id)
    return outcome


def promote_if_sound(store: Store, result: Comparison, promotion: Promotion) -> None:
    """Record a verdict as an agent's decision and act on it, unless it blocks or is incomplete."""
    name, reason, (challenger,) = (
        promotion.name or "",
        promotion.reason,
        result.linked("challenger"),
    )
    if result.blocking or result.incomplete or store.resolve(name) == challenger:
        return
    if not result.context.stored:
        problem = " ".join(["the baseline cannot move.", *result.context.warnings[-1:]])
        raise StorageError(problem, where=str(store.path), hint="Make the store writable.")
    judgement: Judgement = "preferred" if result.verdict == "new-better" else "tied"
    verdict = f"The verdict is {result.verdict}, and nothing blocks."
    decide(
        result.id,
        judgement,
        store=store,
        notes=None if reason or promotion.allow_rejected else verdict,
        reason=reason,
        agent=True,
        promote=name,
        allow_dirty=promotion.allow_dirty,
        allow_rejected=promotion.allow_rejected,
    )


def _check(judgement: str, side: str, notes: str | None, promote: str | None) -> None:
    for word, known in ((judgement, get_args(Judgement)), (side, get_args(JudgedSide))):
        if word not in known:
            raise InvalidInput(f"{quoted(word)} is not allowed", hint=suggestion(word, known))
    if len(notes or "") > MAX_NOTES:
        hint = "Put the long text as a document, and name its id in the notes."
        raise InvalidInput(f"the notes are longer than {MAX_NOTES:,} characters", hint=hint)
    if promote is not None:
        check_name(promote)
        if judgement not in ("preferred", "tied"):
            hint = "Only what is preferred or tied can be."
            raise InvalidInput(f"what is judged {judgement} cannot be promoted", hint=hint)


def _question(
    store: Store, record_id: str, side: JudgedSide, head: BaselineMove | None
) -> tuple[str | None, list[str]]:
    """The comparison, if any, and the records judged: first the one that the judgement is of."""
    kind = kind_of(store.entry(record_id).schema)
    if kind in _NOT_JUDGED:
        hint = "Name a comparison, a run or an assessment."
        raise InvalidInput(f"{short_id(record_id)} cannot be judged: it is a {kind}", hint=hint)
    if kind != "comparison":
        if side == "old":
            raise InvalidInput("only a comparison has sides", hint="Leave out --side.")
        if head is None or head.target == record_id:
            return None, [record_id]
        record_id = _latest_comparison(store, head, record_id)
    comparison = store.get(record_id)
    new, old = comparison.linked("challenger"), comparison.linked("baseline")
    old = [id for id in old if id not in comparison.linked("profile")]
    if not (old if side == "old" else new):
        raise InvalidInput(f"this comparison has no {side} side", hint="Judge the other.")
    return record_id, list(dict.fromkeys(old + new if side == "old" else new + old))


def _latest_comparison(store: Store, head: BaselineMove, challenger: str) -> str:
    with_baseline = set(store.backlinks(head.target, "baseline", "comparison"))
    for comparison in reversed(store.backlinks(challenger, "challenger", "comparison")):
        if comparison in with_baseline:
            return comparison
    raise NotFound(
        f"{short_id(challenger)} has not been compared with where {head.name} points now",
        hint=f"Run `scopestore compare {head.name} {short_id(challenger)}` first.",
    )


def _with_superseded(
    store: Store, draft: Outcome, named: Sequence[str], settle: bool, overrule: bool
) -> Outcome:
    """The outcome to store; or the live one that it would only repeat."""
    database = database_of(store)
    earlier = {one.id: one for id in draft.linked("subject") for one in decisions(database, id)}
    for stranger in sorted(set(named) - earlier.keys()):
        problem = f"{short_id(stranger)} is not an outcome about what is judged here"
        raise InvalidInput(problem, hint="`scopestore show` lists a record's outcomes.")
    live = [one for one in earlier.values() if one.is_live]
    replaced = [
        one
        for one in live
        if one.id in named
        or (overrule and one.may_reject(draft.subject))
        or _is_replaced(one, draft, settle)
    ]
    if len(replaced) == 1 and (same := replaced[0].outcome) and _repeats(draft, same):
        return same
    links = {"supersedes": sorted(one.id for one in replaced)} if replaced else {}
    return attrs.evolve(draft, links=(draft.links or {}) | links)


def _is_replaced(earlier: Decision, new: Outcome, settle: bool) -> bool:
    if (old := earlier.outcome) is None:
        return settle
    is_own = (old.by, old.decider) == (new.by, new.decider)
    is_same = new.subject == old.subject and new.shares_question(old)
    if old.judgement == "needs-human" and new.judgement != "needs-human":
        is_answer = new.shares_question(old) or new.subject == old.subject
        return is_answer and (new.decider == "person" or settle)
    return (is_own and is_same) or (new.contradicts(old) and (is_own or settle))


def _repeats(new: Outcome, old: Outcome) -> bool:
    links = {name: ids for name, ids in (old.links or {}).items() if name != "supersedes"}
    return attrs.evolve(old, at=new.at, links=links) == new


def _refuse_promotion(store: Store, outcome: Outcome, name: str, head: BaselineMove | None) -> None:
    for comparison_id in outcome.linked("comparison"):
        _refuse_part(store.get(comparison_id), name, outcome)
    if head is None:
        return
    read_at = {
        move
        for comparison_id in outcome.linked("comparison")
        for receipt in receipts_of(store, comparison_id)
        for move in receipt.linked("via")
        if getattr(store.find(move), "name", None) == name
    }
    if read_at and head.id not in read_at:
        problem = f"has moved since the comparison, and points at {short_id(head.target)}"
    elif head.target not in outcome.linked("subject"):
        problem = f"points at {short_id(head.target)}, which is not what was compared"
    else:
        return
    raise Conflict(
        f"baseline {quoted(name)} {problem}",
        hint=f"Nothing was decided. Run `scopestore compare {name} {short_id(outcome.subject)}`.",
    )


def _refuse_part(comparison: object, name: str, outcome: Outcome) -> None:
    if isinstance(comparison, RunComparison) and comparison.settings.subset:
        raise InvalidInput("a subset is never promoted", hint="Run and compare the whole suite.")
    if isinstance(comparison, Comparison) and comparison.incomplete:
        raise InvalidInput(
            "the evidence is incomplete, so it cannot be promoted",
            hint="Run the whole suite. If the suite itself has changed, use "
            f"`scopestore baseline set {name} {short_id(outcome.subject)} --reason TEXT`.",
        )
    if isinstance(comparison, Comparison) and comparison.blocking and outcome.decider == "agent":
        raise InvalidInput("the comparison is blocking", hint="Only a person can overrule that.")
    if isinstance(comparison, AssessmentComparison) and outcome.decider == "agent":
        sides = (comparison.baseline, comparison.challenger)
        if any(side and side.missing_identity for side in sides):
            hint = "Bind both assessments, or let a person decide."
            raise InvalidInput("a comparison of unbound evidence has no verdict", hint=hint)
