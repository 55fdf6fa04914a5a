"""A comparison with both of its sides at hand, to look at and to decide on."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

import attrs

from scopestore.canonical import short_id
from scopestore.comparison.assessments.matching import Matching, match
from scopestore.errors import InvalidInput, NotFound
from scopestore.measures.flat_tree import Tree
from scopestore.records.assessments import Assessment
from scopestore.records.base import kind_of
from scopestore.records.comparison import Comparison, Context, RunComparison
from scopestore.records.history import Judgement, Outcome
from scopestore.records.loaded import Loaded
from scopestore.records.run_sets import RunSet
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.store import Store
from scopestore.workflows.baselines.deciding import JudgedSide, decide
from scopestore.workflows.compare.case_pairs import CasePairs
from scopestore.workflows.loading.kinds import narrowed
from scopestore.workflows.loading.loader import Loader
from scopestore.workflows.loading.receipts import code_beside, comparison_records, receipts_of

T = TypeVar("T", RunSet, Assessment)


@attrs.frozen
class ReviewedComparison:
    """A comparison with its sides. `cases` and `matching` are None if a side is not at hand."""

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
                old, new = self._side("baseline", RunSet), self._side("challenger", RunSet)
                pair_by, with_text = result.settings.pair_by, result.context.with_text
                return CasePairs(self.store, old, new, pair_by, with_text=with_text)
        return None

    @cached_property
    def matching(self) -> Matching | None:
        """The nodes of both trees, paired. An assessment checked alone is paired with itself."""
        result = self.comparison
        if isinstance(result, AssessmentComparison):
            with suppress(NotFound, InvalidInput):
                new = self._tree(result, "challenger")
                return match(self._tree(result, "baseline") if result.baseline else new, new)
        return None

    def _tree(self, result: AssessmentComparison, relation: str) -> Tree:
        trees = self._side(relation, Assessment).content.trees
        if result.tree not in trees:
            raise NotFound(f"the {relation} has no such tree")
        return Tree(trees[result.tree])

    def _side(self, relation: str, kind: type[T]) -> Loaded[T]:
        """Return the baseline or the challenger: as it was compared, or else from the store."""
        context = self.comparison.context
        if loaded := context.baseline if relation == "baseline" else context.challenger:
            return narrowed(loaded, kind)
        if not self.comparison.linked(relation):
            raise NotFound(f"the {relation} is not at hand")
        return Loader(self.store).load_ref(self.comparison.linked(relation)[0], kind)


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
    loaded = review.comparison.context.loaded
    code = code_beside(loaded)
    with store.transaction():
        receipts = receipts_of(store, review.id)
        if loaded and not any(set(seen_moves) <= set(one.linked("via")) for one in receipts):
            via = [store.resolve(move) for move in seen_moves]
            store.put_many(comparison_records(review.comparison, code, via))
        return decide(review.id, judgement, store=store, side=side, **terms)
