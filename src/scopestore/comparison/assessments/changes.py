"""A matching as a list of changes."""

from collections.abc import Iterator

from scopestore.comparison.assessments.matching import Matching
from scopestore.records.tree_comparison import ChangeKind, TreeChange


def changes(matching: Matching) -> Iterator[TreeChange]:
    """Yield the nodes that were removed, added, renamed or moved.

    A node is moved only if its own parent is another node. One also renamed has two entries.
    """
    old, new = matching.old, matching.new
    for node in matching.old_left(old):
        yield TreeChange(change="removed", old_path=old.path(node), new_path=None)
    for node in new:
        before = matching.backward.get(node)
        if before is None:
            yield TreeChange(change="added", old_path=None, new_path=new.path(node))
            continue
        kinds: list[ChangeKind] = []
        if old.name(before) != new.name(node):
            kinds.append("renamed")
        if matching.has_moved(node):
            kinds.append("moved")
        for kind in kinds:
            yield TreeChange(
                change=kind,
                old_path=old.path(before),
                new_path=new.path(node),
                doubtful=before in matching.doubtful or None,
            )


def edited(matching: Matching) -> int:
    """Count the matched nodes that have another description, label or sources."""
    old, new = matching.old, matching.new
    return sum(
        (old.nodes[a].description, old.nodes[a].utility, old.cited[a])
        != (new.nodes[b].description, new.nodes[b].utility, new.cited[b])
        for a, b in matching.forward.items()
    )
