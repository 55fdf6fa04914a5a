"""What the challenger lost, node by node, so that no gain elsewhere can hide it."""

from collections.abc import Iterator

import attrs

from scopestore.comparison.assessments.inspection import Inspection
from scopestore.comparison.assessments.matching import Matching, match
from scopestore.comparison.assessments.source_faults import cites_as_expected
from scopestore.records.tree_comparison import AssessedSide, Loss, LossKind


def losses(
    old: Inspection, new: Inspection, matching: Matching, side: AssessedSide
) -> Iterator[Loss]:
    """Yield what is worse in the challenger's nodes. `side` is what was found in the challenger.

    Expected nodes that it lacks are not among these, since they have no place in its tree.
    """
    tree = new.tree
    misplaced = {tuple(found.path) for found in side.misplaced}
    was_unsupported = set(old.unsupported)
    unsupported = {
        new.found[e] for e in new.unsupported if e in old.found and e not in was_unsupported
    }
    for node in tree:
        before = matching.backward.get(node)
        kinds = list(_NodeSources(old, new, before, node).losses())
        if node in unsupported:
            kinds.append("expected-evidence")
        is_astray = matching.has_moved(node) and tuple(tree.path(node)) in misplaced
        if is_astray and before not in old.misplaced_by_profile:
            kinds.append("misplaced")
        for kind in kinds:
            yield Loss(path=tree.path(node), kind=kind)


def has_weaker_claim(old: Inspection, new: Inspection) -> bool:
    """Return whether any claim lost its evidence or its native source, or came without one."""
    backward = match(old.tree, new.tree).backward
    return any(_NodeSources(old, new, backward.get(node), node).is_weaker() for node in new.tree)


@attrs.frozen
class _NodeSources:
    """The evidence of one of the challenger's nodes, and of its partner if it has one."""

    old: Inspection
    new: Inspection
    before: int | None
    node: int

    def losses(self) -> Iterator[LossKind]:
        faults = self.new.source_faults.get(self.node, [])
        if "missing-file" in faults and self._cites_a_newly_missing_file():
            yield "missing-file"
        if "cites-everything" in faults and self._has_become_overbroad():
            yield "cites-everything"
        if self.is_weaker():
            cites = self.new.standards.source_roles.roles(self.new.tree, self.node)
            yield "no-native-source" if cites else "no-evidence"

    @property
    def _cited_before(self) -> frozenset[str]:
        return frozenset() if self.before is None else self.old.tree.cited[self.before]

    def _cites_a_newly_missing_file(self) -> bool:
        """Where the baseline's files were not looked up, what it cited may have been missing."""
        missing = self.new.tree.cited[self.node] & (self.new.missing_files or frozenset())
        excused = self._cited_before
        if self.old.missing_files is not None:
            excused &= self.old.missing_files
        return bool(missing - excused)

    def _has_become_overbroad(self) -> bool:
        earlier = [] if self.before is None else self.old.source_faults.get(self.before, [])
        cites_more = bool(self.new.tree.cited[self.node] - self._cited_before)
        return cites_more and "cites-everything" not in earlier

    def is_weaker(self) -> bool:
        """Return whether a claim has weaker evidence than it had.

        A capability that is newly presented as the repository's own should cite native source,
        unless the profile expects it.
        """
        old, new, before, node = self.old, self.new, self.before, self.node
        if not (new.tree.is_claim(node) and new.tree.is_own(node)):
            return False
        source_roles = new.standards.source_roles
        if before is not None and old.tree.is_claim(before) and old.tree.is_own(before):
            fell = source_roles.strength(new.tree, node) < source_roles.strength(old.tree, before)
            return fell and not cites_as_expected(new.tree, node, new.expected_at)
        if new.tree.kinds[node] != "capability" or node in new.expected_at:
            return False
        is_judged = new.standards.given and new.cites_anything
        return is_judged and "source" not in source_roles.roles(new.tree, node)
