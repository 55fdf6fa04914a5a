"""Tells an expected ability or feature that was renamed from one that was lost."""

from scopestore.comparison.assessments.coverage import Found
from scopestore.comparison.assessments.inspection import Inspection
from scopestore.comparison.assessments.matching import Matching
from scopestore.measures.similarity import stems


def renamed(old: Inspection, new: Inspection, matching: Matching) -> Found:
    """Return the expected nodes that the baseline has, and the challenger under another name.

    A capability is not followed: it is found by its name, an alias or its evidence, or it is lost.
    """
    found = {}
    for expectation, before in old.found.items():
        node = matching.forward.get(before)
        if node is None or expectation in new.found or expectation.kind == "capability":
            continue
        is_free = node not in new.expected_at and node not in new.bad and new.tree.is_own(node)
        if is_free and _is_the_same(matching, before, node):
            found[expectation] = node
    return found


def _is_the_same(matching: Matching, before: int, node: int) -> bool:
    """Return whether more than their place, and a file that siblings cite too, pairs two nodes."""
    old, new = matching.old, matching.new
    if old.kinds[before] != new.kinds[node]:
        return False
    if set(stems(old.name(before))) & set(stems(new.name(node))):
        return True
    description = old.nodes[before].description
    if description and description == new.nodes[node].description:
        return True
    if any(matching.forward.get(child) in new.children[node] for child in old.children[before]):
        return True
    shared = old.cited[before] & new.cited[node]
    siblings = (other for other in old.children[old.parent[before]] if other != before)
    return bool(shared.difference(*(old.cited[other] for other in siblings)))
