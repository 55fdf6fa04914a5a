"""`decide`: a judgement as a record, and perhaps a move with it."""

from collections.abc import Sequence
from typing import Literal, get_args

import attrs

from scopestore.canonical import short_id
from scopestore.errors import InvalidInput, NotFound, quoted, suggestion
from scopestore.git import current_user
from scopestore.option_names import option
from scopestore.records.base import Links, kind_of
from scopestore.records.comparison import RunComparison
from scopestore.records.history import BaselineMove, Judgement, Outcome, timestamp
from scopestore.store import Store, StoreLike, as_store
from scopestore.store.names import check_name
from scopestore.store.refs import Ref
from scopestore.workflows.baselines import promotion
from scopestore.workflows.baselines.outcomes import outcome_in_words, with_superseded
from scopestore.workflows.baselines.request import Promotion, needs_a_reason
from scopestore.workflows.baselines.slides import cases_of_the_slide
from scopestore.workflows.loading.loader import Loadable
from scopestore.workflows.loading.stored_ids import stored_id
from scopestore.workflows.loading.windows import live_outcomes

JudgedSide = Literal["old", "new"]

MAX_NOTES = 100_000

_NOT_JUDGED = ("selection", "outcome", "receipt", "baseline-move", "redaction")


def decide(
    ref: Loadable,
    judgement: Judgement,
    *,
    store: StoreLike,
    side: JudgedSide = "new",
    notes: str | None = None,
    reason: str | None = None,
    by: str | None = None,
    agent: bool = False,
    supersedes: Ref | Sequence[Ref] = (),
    settle: bool = False,
    promote: str | None = None,
    allow_dirty: bool = False,
    allow_rejected: bool = False,
) -> Outcome:
    """Record a judgement of one side of a comparison, or of a record on its own.

    It supersedes the decider's own earlier word. The same decision again records nothing. A
    person who prefers or ties a baseline, or its challenger, also accepts any slide of it.

    Args:
        ref: A stored comparison, run or assessment, given as a side of `compare` is.
        judgement: "preferred", "tied", "rejected", "superseded" or "needs-human".
        store: A store, or the path of its folder.
        side: The side of a comparison that is judged: "new" or "old".
        notes: Why. By default, the decider's notes on the same judgement, or else the reason.
        reason: Why the name moves. Unlike the notes, it can never be redacted.
        by: Who decides. By default, git's user.
        agent: Whether the decider is a program.
        supersedes: The refs of other outcomes to replace.
        settle: Replace every outcome that disagrees.
        promote: A name to move to what is judged, in the same transaction.
        allow_dirty: Promote an assessment of uncommitted changes.
        allow_rejected: Promote what stands rejected. It takes notes or a reason.

    Raises:
        NotFound: The store lacks the record, or it was not compared with the name's target.
        InvalidInput: The record cannot be judged, or cannot be promoted.
        Conflict: The name has moved since the comparison, or the record needs a human.
        BlockingRegression: The name has a slide, and the decider is a program.
    """
    store = as_store(store)
    has_notes = bool((notes or "").strip() or (reason and promote is None))
    notes = (notes or reason or "").strip() or None
    _check(judgement, side, notes, promote)
    if allow_rejected and not notes:
        raise needs_a_reason()
    record_id = stored_id(store, ref)
    if isinstance(supersedes, str) or not isinstance(supersedes, Sequence):
        supersedes = [supersedes]
    named = list(map(store.resolve, supersedes))
    by = (by or "").strip() or current_user()
    with store.transaction():
        head = store.baseline_move(promote) if promote and promote in store else None
        draft = Outcome(
            at=timestamp(),
            by=by,
            decider="agent" if agent else "person",
            judgement=judgement,
            notes=notes,
            links=_links(store, record_id, side, head),
        )
        if not has_notes:
            draft = attrs.evolve(draft, notes=_earlier_notes(store, draft) or notes)
        if not agent and side == "new" and draft.favours(draft.subject):
            draft = attrs.evolve(draft, accepts=sorted(_accepted_losses(store, draft)) or None)
        overrule = allow_rejected and promote is not None
        outcome = with_superseded(store, draft, named, settle=settle, overrule=overrule)
        if promote is None:
            store.put(outcome)
            return outcome
        request = Promotion(
            promote,
            reason or outcome_in_words(outcome),
            allow_dirty=allow_dirty,
            allow_rejected=allow_rejected,
        )
        promotion.promote(store, request, outcome.subject, outcome)
    return outcome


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


def _links(store: Store, record_id: str, side: JudgedSide, head: BaselineMove | None) -> Links:
    """Return an outcome's links: its comparison, and its subjects with the judged one first."""
    kind = kind_of(store.entry(record_id).schema)
    if kind in _NOT_JUDGED:
        hint = "Name a comparison, a run or an assessment."
        raise InvalidInput(f"{short_id(record_id)} cannot be judged: it is a {kind}", hint=hint)
    if kind != "comparison":
        if side == "old":
            raise InvalidInput("only a comparison has sides", hint=f"Leave out {option('side')}.")
        if head is None or head.target == record_id:
            return {"subject": [record_id]}
        record_id = _latest_comparison(store, head, record_id)
    comparison = store.get(record_id)
    new, old = comparison.linked("challenger"), comparison.linked("baseline")
    old = [id for id in old if id not in comparison.linked("profile")]
    if not (old if side == "old" else new):
        raise InvalidInput(f"this comparison has no {side} side", hint="Judge the other.")
    subjects = old + new if side == "old" else new + old
    return {"subject": list(dict.fromkeys(subjects)), "comparison": [record_id]}


def _earlier_notes(store: Store, draft: Outcome) -> str | None:
    """Return the notes of the decider's own same judgement, which this one would replace."""
    for one in reversed(live_outcomes(store, draft.subject)):
        is_own = (one.by, one.decider) == (draft.by, draft.decider)
        if is_own and (one.subject, one.judgement) == (draft.subject, draft.judgement):
            return one.notes
    return None


def _accepted_losses(store: Store, outcome: Outcome) -> set[str]:
    """Return the cases whose loss a person's word accepts: a slide's, or a failed comparison's."""
    subjects = outcome.linked("subject")
    heads = (head for head in store.baselines().values() if head.target in subjects)
    cases = {case for head in heads for case in cases_of_the_slide(store, head)}
    for comparison in map(store.get, outcome.linked("comparison")):
        if isinstance(comparison, RunComparison) and (cases or not comparison.passed):
            cases.update(comparison.cases.regressed)
    # It may replace the outcome that ended a slide.
    earlier = (
        one for one in live_outcomes(store, outcome.subject) if one.subject == outcome.subject
    )
    return cases.union(*(one.accepts or () for one in earlier))


def _latest_comparison(store: Store, head: BaselineMove, challenger: str) -> str:
    with_baseline = set(store.backlinks(head.target, "baseline", "comparison"))
    for comparison in reversed(store.backlinks(challenger, "challenger", "comparison")):
        if comparison in with_baseline:
            return comparison
    raise NotFound(
        f"{short_id(challenger)} has not been compared with where {head.name} points now",
        hint=f"Run `scopestore compare {head.name} {short_id(challenger)}` first.",
    )
