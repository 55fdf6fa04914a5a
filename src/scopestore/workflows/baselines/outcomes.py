"""Making an outcome, linked to the earlier ones that it supersedes."""

from collections.abc import Callable, Sequence

import attrs

from scopestore.canonical import short_id
from scopestore.errors import InvalidInput
from scopestore.git import current_user
from scopestore.records.comparison import Comparison, RunComparison
from scopestore.records.history import BaselineMove, Outcome, timestamp
from scopestore.store import Store, database_of
from scopestore.store.outcomes import Decision, decisions


def outcome_of_verdict(
    store: Store, comparison: Comparison, reason: str | None, overrule: bool
) -> Outcome:
    """Return an agent's outcome for a challenger: preferred if it is better, or tied."""
    subjects = [*comparison.linked("challenger"), *comparison.linked("baseline")]
    notes = f"The verdict is {comparison.verdict}, and nothing blocks."
    accepts = set[str]()
    if isinstance(comparison, RunComparison) and comparison.waived:
        accepts = {case for waived in comparison.waived for case in waived.regressed or ()}
        notes += " Waived: " + "; ".join(
            f"{waived.waiver.subject} ({waived.waiver.reason})" for waived in comparison.waived
        )
    draft = Outcome(
        at=timestamp(),
        by=current_user(),
        decider="agent",
        judgement="preferred" if comparison.verdict == "new-better" else "tied",
        notes=(reason or "").strip() or notes,
        accepts=sorted(accepts) or None,
        links={"subject": list(dict.fromkeys(subjects)), "comparison": [comparison.id]},
    )
    return with_superseded(store, draft, overrule=overrule)


def with_superseded(
    store: Store,
    draft: Outcome,
    named: Sequence[str] = (),
    *,
    settle: bool = False,
    overrule: bool = False,
) -> Outcome:
    """Return the outcome to store, or else the live one that it would only repeat.

    It supersedes its decider's earlier word and those `named`; with `settle` all that disagree, and
    with `overrule` any rejection.
    """
    database = database_of(store)
    earlier = {one.id: one for id in draft.linked("subject") for one in decisions(database, id)}
    if strangers := set(named) - earlier.keys():
        problem = f"{short_id(min(strangers))} is not an outcome about what is judged here"
        raise InvalidInput(problem, hint="`scopestore show` lists a record's outcomes.")
    live = [decision for decision in earlier.values() if decision.is_live]
    replaced = [
        decision
        for decision in live
        if decision.id in named
        or (overrule and decision.may_reject(draft.subject))
        or _is_replaced(decision, draft, settle)
    ]
    if not replaced:
        return draft
    if len(replaced) == 1 and (same := replaced[0].outcome) and _repeats(draft, same):
        return same
    supersedes = sorted(decision.id for decision in replaced)
    return attrs.evolve(draft, links={**(draft.links or {}), "supersedes": supersedes})


def outcome_in_words(outcome: Outcome, name: Callable[[str], str] = short_id) -> str:
    word = "needs a human" if outcome.judgement == "needs-human" else outcome.judgement
    said = f"{name(outcome.subject)} {word}"
    if outcome.rival is None:
        return said
    link = {"preferred": "to", "tied": "with"}.get(outcome.judgement, "against")
    return f"{said} {link} {name(outcome.rival)}"


def given_reason(store: Store, move: BaselineMove) -> str | None:
    """Return a move's reason, unless that only puts its outcome into words."""
    for outcome in map(store.find, move.linked("decision")):
        if isinstance(outcome, Outcome) and move.reason == outcome_in_words(outcome):
            return None
    return move.reason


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
