"""The one way for a command to move a name, so that none can skip a guard."""

import attrs

from scopestore.canonical import short_id
from scopestore.errors import StorageError
from scopestore.git import current_user
from scopestore.records.comparison import Comparison, RunComparison
from scopestore.records.history import BaselineMove, Outcome, Receipt
from scopestore.records.run_sets import RunSet
from scopestore.records.selections import Selection
from scopestore.store import Store, baselines, database_of
from scopestore.workflows.baselines import guards
from scopestore.workflows.baselines.outcomes import outcome_in_words, outcome_of_verdict
from scopestore.workflows.baselines.request import Promotion
from scopestore.workflows.loading.receipts import receipt
from scopestore.workflows.loading.windows import about


def promote(
    store: Store,
    promotion: Promotion,
    target: str,
    grounds: Comparison | Outcome | Selection | None = None,
    *,
    by_hand: bool = False,
    runs: RunSet | None = None,
) -> BaselineMove | None:
    """Point the promotion's name at a stored record, and return the move that it then stands at.

    The grounds become the move's decision. `by_hand` is a person's own order, such as
    `baseline set`, which is bound only by what may never be a baseline unasked.
    `runs` spares reading the target again. If anything is refused, nothing is written.
    """
    if (name := promotion.name) is None:
        return None
    database = database_of(store)
    with store.transaction():
        head = promotion.head_in(store)
        terms = _terms(store, promotion)
        is_there = head is not None and head.target == target
        if (head and promotion.if_absent) or (is_there and grounds is None):
            return baselines.move(database, name, target, terms)
        if head and grounds and not by_hand:
            guards.refuse_slide(store, head, target, grounds)
        if is_there and isinstance(grounds, Comparison):
            return head
        if isinstance(grounds, Outcome) and head and grounds.id in head.linked("decision"):
            return head  # The same decision again.

        comparisons = guards.comparisons_of(store, grounds) if grounds else []
        # Cases that stay unscored for good can be waived, and must then not stop every merge.
        is_waived = any(isinstance(one, RunComparison) and one.waived for one in comparisons)
        if not (promotion.allow_incomplete or is_waived):
            guards.refuse_hollow(store, target, runs)
        if by_hand:
            return baselines.move(database, name, target, terms)
        if promotion.is_pinned:
            guards.refuse_moved(name, head, since=promotion.pinned_move)
        elif head:
            for comparison in comparisons:
                guards.refuse_moved_since(store, head, target, comparison.id)
        if grounds:
            guards.refuse_grounds(store, name, head, target, grounds)
            terms = _with_decision(store, terms, grounds)
        move = baselines.move(database, name, target, terms)  # Dirty, known bad, rejected.
        guards.refuse_unsettled(store, target, terms.decision)
        return move


def promote_result(
    store: Store,
    promotion: Promotion,
    target: str,
    comparison: Comparison | None,
    *,
    only_if_passed: bool,
) -> BaselineMove | None:
    """Promote what was just run, given a pinned promotion. Return None if the name stays.

    The comparison is the grounds if it is with what the name pointed at, and then it must have
    passed. Any other, such as one with a profile alone, must pass only with `only_if_passed`.
    """
    replaced = promotion.pinned_move
    if comparison is None:
        return promote(store, promotion, target)
    is_with_replaced = replaced is not None and comparison.linked("baseline") == [replaced.target]
    if not comparison.passed and (is_with_replaced or only_if_passed or comparison.context.fail_on):
        if is_with_replaced:
            note_refusal(store, comparison)
        return None
    if not is_with_replaced or comparison.linked("baseline") == [target]:
        return promote(store, promotion, target)
    unbound = guards.unbound_sides(comparison)
    if unbound == ["baseline"] or (unbound and not only_if_passed):
        return promote(store, promotion, target)  # As when an unbound baseline is replaced.
    return promote(store, promotion, target, comparison)


def note_refusal(store: Store, comparison: Comparison) -> None:
    """Note runs that were not promoted, if bad luck alone may be why.

    A history needs them to show how much whole runs vary. Another configuration shows no luck.
    """
    old = comparison.context.baseline
    if not (
        isinstance(comparison, RunComparison) and comparison.context.stored and old and old.move
    ):
        return
    has_broken_cases = any(test.real for test in comparison.case_tests)
    if comparison.deterministic or comparison.dimensions or has_broken_cases:
        return
    blocked = comparison.linked("challenger")
    if not any(one.linked("blocked") == blocked for one in about(store, old.move.id, Receipt)):
        links = {"subject": [old.move.id], "blocked": blocked}
        store.put(attrs.evolve(receipt("refusal", old.move.id, None), links=links))


def _terms(store: Store, promotion: Promotion) -> baselines.MoveTerms:
    return baselines.MoveTerms(
        by=current_user(),
        reason=promotion.reason,
        decision=None,
        expected=None if promotion.expect is None else store.resolve(promotion.expect),
        if_absent=promotion.if_absent,
        allow_dirty=promotion.allow_dirty,
        may_restore=promotion.may_restore,
        # The reason that a decision fills in is not one for overruling a rejection.
        allow_rejected=promotion.allow_rejected and bool((promotion.reason or "").strip()),
    )


def _with_decision(
    store: Store, terms: baselines.MoveTerms, decision: Comparison | Outcome | Selection
) -> baselines.MoveTerms:
    """Return the terms of a move that rests on a decision, and store that if it is an outcome.

    A tie or a gain becomes an agent's outcome. A verdict of needs-review is itself the decision,
    and with no outcome it goes on waiting for a person.
    """
    if isinstance(decision, Comparison):
        if not decision.context.stored:
            problem = " ".join(["the baseline cannot move.", *decision.context.warnings[-1:]])
            raise StorageError(problem, where=str(store.path), hint="Make the store writable.")
        if decision.verdict == "needs-review":
            reason = terms.reason or "nothing blocks, and a person has yet to review it"
            return attrs.evolve(terms, reason=reason, decision=decision.id)
        decision = outcome_of_verdict(store, decision, terms.reason, terms.allow_rejected)
    if isinstance(decision, Selection):
        reason = terms.reason or f"chosen by gate {short_id(decision.linked('gate')[0])}"
        return attrs.evolve(terms, reason=reason, decision=decision.id)
    undone = () if decision.id in store else decision.linked("supersedes")
    return attrs.evolve(
        terms,
        by=decision.by,
        reason=terms.reason or outcome_in_words(decision),
        decision=store.put(decision),
        undone=undone,
    )
