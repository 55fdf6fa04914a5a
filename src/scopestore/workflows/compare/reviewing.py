"""A comparison with both of its sides at hand, to look at and to decide on."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import attrs

from scopestore.canonical import short_id
from scopestore.comparison.assessments.matching import Matching, match
from scopestore.errors import InvalidInput, NotFound
from scopestore.git import working_tree
from scopestore.measures.flat_tree import Tree
from scopestore.records.assessments import Assessment
from scopestore.records.base import kind_of
from scopestore.records.comparison import Comparison, Context, RunComparison
from scopestore.records.history import Judgement, Outcome
from scopestore.records.run_sets import RunSet
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.store import Store
from scopestore.workflows.baselines.deciding import JudgedSide, decide
from scopestore.workflows.compare.case_pairs import CasePairs
from scopestore.workflows.loading.loader import stored_evidence
from scopestore.workflows.loading.receipts import comparison_records, receipts_of


@attrs.frozen
class ReviewedComparison:
    """`cases` and `matching` are None where a side was redacted, or is not at hand."""

    comparison: Comparison
    store: Store | None

    @cached_property
    def id(self) -> str:
        return self.comparison.id

    @cached_property
    def cases(self) -> CasePairs | None:
        result = self.comparison
        if isinstance(result, RunComparison):
            with suppress(NotFound, InvalidInput):
                old, new = self._evidence(0, "baseline"), self._evidence(1, "challenger")
                pair_by, with_text = result.settings.pair_by, result.context.with_text
                return CasePairs(self.store, old, new, pair_by, with_text=with_text)
        return None

    @cached_property
    def matching(self) -> Matching | None:
        """An assessment that was checked alone is matched with itself."""
        result = self.comparison
        if isinstance(result, AssessmentComparison):
            with suppress(NotFound):
                new = self._tree(result, 1, "challenger")
                return match(self._tree(result, 0, "baseline") if result.baseline else new, new)
        return None

    def _evidence(self, position: int, relation: str) -> RunSet:
        if inputs := self.comparison.context.inputs:
            evidence: RunSet = inputs[position].evidence
            return evidence
        store, record_id = self._stored(relation)
        return stored_evidence(store, record_id, store.get(record_id))

    def _tree(self, result: AssessmentComparison, position: int, relation: str) -> Tree:
        if inputs := result.context.inputs:
            record = inputs[position].record
        else:
            store, record_id = self._stored(relation)
            record = store.get(record_id)
        if not isinstance(record, Assessment) or result.tree not in record.trees:
            raise NotFound(f"the {relation} has no such tree")
        return Tree(record.trees[result.tree])

    def _stored(self, relation: str) -> tuple[Store, str]:
        if self.store is None or not self.comparison.linked(relation):
            raise NotFound(f"the {relation} is not at hand")
        return self.store, self.comparison.linked(relation)[0]


def stored_review(store: Store, ref: str) -> ReviewedComparison:
    if not isinstance(record := store.get(ref), Comparison):
        problem = f"{short_id(store.resolve(ref))} is a {kind_of(record.schema)}, not a comparison"
        raise InvalidInput(problem, hint="Pick two records to compare.")
    old, new = (_first_file(store, record.linked(side)) for side in ("baseline", "challenger"))
    return ReviewedComparison(attrs.evolve(record, context=Context(old, new)), store)


def _first_file(store: Store, ids: Sequence[str]) -> str:
    receipts = (receipt for id in ids for receipt in receipts_of(store, id))
    return next((receipt.files[0] for receipt in receipts if receipt.files), "")


def decide_on(
    review: ReviewedComparison,
    store: Store,
    judgement: Judgement,
    side: JudgedSide,
    *,
    seen_moves: Sequence[str],
    **terms: Any,
) -> Outcome:
    """Store the comparison, if it was only looked at so far, and the decision with it.

    `seen_moves` are where names stood when it was looked at.
    """
    inputs = review.comparison.context.inputs
    code = working_tree(ignoring=[name for part in inputs if part for name in part.files])
    with store.transaction():
        receipts = receipts_of(store, review.id)
        if inputs and not any(set(seen_moves) <= set(one.linked("via")) for one in receipts):
            via = [store.resolve(move) for move in seen_moves]
            store.put_many(comparison_records(review.comparison, code, via))
        return decide(review.id, judgement, store=store, side=side, **terms)
