"""Changes that neither the profile nor a seed accounts for. They need review."""

from collections.abc import Iterator

import attrs

from scopestore.comparison.assessments import coverage
from scopestore.comparison.assessments.inspection import Inspection
from scopestore.comparison.assessments.matching import Matching
from scopestore.measures.similarity import name_key
from scopestore.records.tree_comparison import Unexplained, UnexplainedKind

_MANY_MORE_FILES = 4  # This many times as many.


def unexplained(old: Inspection, new: Inspection, matching: Matching) -> Iterator[Unexplained]:
    """Yield each change that is not a step towards the profile, or away from a known fault."""
    explainer = _Explainer(old, new, matching, frozenset().union(*old.tree.cited))
    for node in matching.old_left(old.tree):
        if not explainer.explains_removal(node):
            yield Unexplained(path=old.tree.path(node), change="removed")
    for node in new.tree:
        for change in explainer.changes_of(node):
            yield Unexplained(path=new.tree.path(node), change=change)


@attrs.frozen
class _Explainer:
    old: Inspection
    new: Inspection
    matching: Matching
    cited_by_baseline: frozenset[str]

    def explains_removal(self, node: int) -> bool:
        """Return whether a node was bad, was part of a bad one, or rested on no real source."""
        old = self.old
        if not (old.bad | old.near).isdisjoint(old.tree.lineage(node)):
            return True
        cited = old.tree.cited[node]
        if cited and cited <= (old.missing_files or frozenset()):
            return True
        faults = old.source_faults.get(node, [])
        if old.tree.kinds[node] == "capability":
            return "no-native-source" in faults
        parent = old.tree.parent[node]
        went_with_parent = parent not in self.matching.forward and self.explains_removal(parent)
        return went_with_parent and (not cited or "no-native-source" in faults)

    def changes_of(self, node: int) -> Iterator[UnexplainedKind]:
        """Yield the unexplained changes of one of the challenger's nodes."""
        old, new = self.old, self.new
        before = self.matching.backward.get(node)
        if before is None:
            if not self._explains_addition(node):
                yield "added"
            return
        was_bad = before in old.bad
        is_renamed = name_key(old.tree.name(before)) != name_key(new.tree.name(node))
        is_mended = was_bad and node in new.expected_at
        if is_renamed and node not in new.named and not is_mended:
            yield "renamed"
        if self.matching.has_moved(node) and not self._explains_move(before, node):
            yield "moved"
        if not was_bad and not self._is_gained(node) and self._is_relabelled(before, node):
            yield "relabelled"
        if not was_bad and self._has_other_evidence(before, node):
            yield "other-evidence"

    def _is_gained(self, node: int) -> bool:
        return node in self.new.named and self.new.expected_at[node] not in self.old.found

    def _explains_addition(self, node: int) -> bool:
        tree = self.new.tree
        if node in self.new.named:
            return True
        if not tree.is_claim(node):  # An ability that groups what was gained.
            return any(map(self._is_gained, tree.children[node]))
        return self._belongs_to_a_gain(node)

    def _belongs_to_a_gain(self, node: int) -> bool:
        """Return whether a feature is under a newly found claim, and fits its evidence."""
        tree = self.new.tree
        above = filter(tree.is_claim, tree.lineage(tree.parent[node]))
        gained = next(filter(self._is_gained, above), None)
        if gained is None:
            return False
        expectation = self.new.expected_at[gained]
        if not (tree.cited[node] and expectation.item.evidence):
            return True
        is_shared = not tree.cited[node].isdisjoint(tree.cited[gained])
        return is_shared or coverage.is_supported(tree, node, expectation)

    def _explains_move(self, before: int, node: int) -> bool:
        old, new = self.old, self.new
        expectation = new.expected_at.get(node)
        if expectation and expectation.parent:
            home = new.found.get(expectation.parent)
            return home is not None and home in new.tree.lineage(node)
        left_a_bad_node = old.tree.parent[before] in old.bad | old.near
        return left_a_bad_node or self._belongs_to_a_gain(node)

    def _is_relabelled(self, before: int, node: int) -> bool:
        """Return whether a node changed its kind, was claimed, or was disowned for no fault."""
        old, new = self.old, self.new
        if old.tree.kinds[before] != new.tree.kinds[node] and not self.matching.has_moved(node):
            return True
        if old.tree.is_own(before) == new.tree.is_own(node):
            return False
        if not old.bad.isdisjoint(old.tree.lineage(before)):
            return False
        return "no-native-source" not in old.source_faults.get(before, [])

    def _has_other_evidence(self, before: int, node: int) -> bool:
        """Return whether sound evidence was replaced, swamped, or joined by unchecked files."""
        old, new = self.old, self.new
        was, now = old.tree.cited[before], new.tree.cited[node]
        if not was or not now or was == now or before in old.source_faults:
            return False
        if new.missing_files is None and now - self.cited_by_baseline:
            return True
        if len(now) >= _MANY_MORE_FILES * len(was):
            return True
        above = (new.expected_at.get(step) for step in new.tree.lineage(node))
        nearest = next((e for e in above if e and e.item.evidence), None)
        return was.isdisjoint(now) and not (nearest and coverage.expects(nearest, now))
