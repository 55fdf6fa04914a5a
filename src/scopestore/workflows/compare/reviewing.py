"""A comparison with both of its sides at hand, to look at and to decide on."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

import attrs

from scopestore.canonical import short_id
from scopestore.comparison.assessments.matching import Matching, match
from scopestore.comparison.runs.predictions import confusion_matrix
from scopestore.errors import InvalidInput, NotFound
from scopestore.measures.flat_tree import Tree
from scopestore.measures.grid import CaseIndex, Grid
from scopestore.records.assessments import Assessment
from scopestore.records.base import kind_of
from scopestore.records.comparison import Comparison, Confusion, RunComparison
from scopestore.records.history import Judgement, Outcome
from scopestore.records.loaded import Loaded
from scopestore.records.run_sets import RunSet
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.store import Store
from scopestore.workflows.baselines.deciding import JudgedSide, decide
from scopestore.workflows.compare.case_pairs import CasePairs
from scopestore.workflows.loading.attached_files import AttachedFile, attached_files
from scopestore.workflows.loading.kinds import narrowed
from scopestore.workflows.loading.labels import label_of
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

    @property
    def sides(self) -> tuple[str, str]:
        """The ids of the old and the new side. An assessment with no baseline is both."""
        ids = [*self.comparison.linked("baseline"), *self.comparison.linked("challenger")]
        return ids[0], ids[-1]

    @property
    def is_alone(self) -> bool:
        """Whether the old side is a profile, which is no rival."""
        return self.sides[0] in self.comparison.linked("profile")

    @cached_property
    def labels(self) -> list[str]:
        """What to call each side: the file that was given, or else what the store knows it as."""
        context, labels = self.comparison.context, []
        given = (context.baseline_label, context.challenger_label)
        for id, label, loaded in zip(
            self.sides, given, (context.baseline, context.challenger), strict=True
        ):
            if self.store and not (loaded and loaded.files):
                label = label_of(self.store, id) or label
            labels.append(label)
        return labels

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
    def confusion_matrix(self) -> list[Confusion]:
        """Every filled cell for two classifiers. The comparison keeps only the largest changes."""
        if self.cases is None:
            return []
        sides = self.cases.alignment.baseline, self.cases.alignment.challenger
        if not all(side.predictions for side in sides):
            return []
        row_of = CaseIndex([run for side in sides for run in side.runs])
        return confusion_matrix(*(Grid(side, row_of) for side in sides)) or []

    @property
    def attachments(self) -> dict[str, list[AttachedFile]]:
        """The files attached to the `baseline`, to the `challenger` and to the `comparison`."""
        store, result = self.store, self.comparison
        owners = {side: result.linked(side) for side in ("baseline", "challenger")}
        return {
            owner: [
                file for id in ids if store and id in store for file in attached_files(store, id)
            ]
            for owner, ids in (owners | {"comparison": [self.id]}).items()
        }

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
    return ReviewedComparison(record, store)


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
