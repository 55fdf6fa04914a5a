"""A matching as a list of changes."""

from collections.abc import Iterator

from scopestore.comparison.assessments.matching import Matching
from scopestore.records.tree_comparison import ChangeKind, TreeChange

_OF_A_PAIR: tuple[ChangeKind, ...] = ("renamed", "moved")


def changes(matching: Matching) -> Iterator[TreeChange]:
    """A node is moved only if its own parent is another node. One also renamed has two entries."""
    old, new = matching.old, matching.new
    for node in matching.old_left(old):
        yield TreeChange(change="removed", old_path=old.path(node), new_path=None)
    for node in new:
        before = matching.backward.get(node)
        if before is None:
            yield TreeChange(change="added", old_path=None, new_path=new.path(node))
            continue
        renamed = old.name(before) != new.name(node)
        moved = matching.forward.get(old.parent[before]) != new.parent[node]
        for change, happened in zip(_OF_A_PAIR, (renamed, moved), strict=True):
            if happened:
                yield TreeChange(
                    change=change,
                    old_path=old.path(before),
                    new_path=new.path(node),
                    doubtful=before in matching.doubtful or None,
                )


def edited(matching: Matching) -> int:
    """How many matched nodes have another description, label or sources."""
    old, new = matching.old, matching.new
    return sum(
        (old.nodes[a].description, old.nodes[a].utility, old.cited[a])
        != (new.nodes[b].description, new.nodes[b].utility, new.cited[b])
        for a, b in matching.forward.items()
    )
