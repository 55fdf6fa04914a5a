"""Where each thing that a profile expects is in a tree."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import attrs

from scopestore.comparison.assessments.sources import globs
from scopestore.measures.trees import Tree, kind_below
from scopestore.records.yardsticks import Expected


@attrs.frozen(eq=False)
class Expectation:
    item: Expected
    kind: str
    parent: "Expectation | None"

    @property
    def path(self) -> list[str]:
        return [*(self.parent.path if self.parent else ()), self.item.name]

    @property
    def names(self) -> list[str]:
        return [self.item.name, *(self.item.aliases or ())]


Found = dict[Expectation, int]


def expectations(
    items: Sequence[Expected], parent: Expectation | None = None
) -> Iterator[Expectation]:
    """Parents before their children."""
    for item in items:
        expectation = Expectation(
            item, item.kind or kind_below(parent.kind if parent else "root"), parent
        )
        yield expectation
        yield from expectations(item.children or (), expectation)


def find_by_name(tree: Tree, expected: Sequence[Expectation]) -> Found:
    """Each node answers one expectation. Namesakes go to those whose parent they stand under."""
    found: Found = {}
    taken: set[int] = set()
    for in_place_only in (True, False):
        for expectation in (e for e in expected if e not in found):
            above = found.get(expectation.parent) if expectation.parent else None
            nodes = [n for n in tree.named(expectation.names) if n not in taken and tree.is_own(n)]
            placed = [node for node in nodes if above in set(tree.lineage(tree.parent[node]))]
            if in_place_only and (expectation.parent or len(nodes) > 1):
                # Not under its parent; but a name that only one node of its kind has is clear.
                alone = [n for n in nodes if tree.kinds[n] == expectation.kind != "feature"]
                nodes = placed or (alone if len(alone) == 1 else [])
            if nodes:
                node = min(
                    nodes, key=lambda n: (n not in placed, tree.kinds[n] != expectation.kind)
                )
                found[expectation] = node
                taken.add(node)
    return found


def find_by_evidence(tree: Tree, missing: Sequence[Expectation], barred: Collection[int]) -> Found:
    """Under another name, a node is still the one expected if most of what it cites says so."""
    citers = defaultdict(list)
    for node in tree:
        if node not in barred and tree.is_own(node):
            for path in tree.cited[node]:
                citers[path].append(node)
    found: Found = {}
    taken: set[int] = set()
    for expectation in (e for e in missing if e.item.evidence):
        paths = set(filter(globs(expectation.item.evidence), citers))
        shares = {
            node: len(tree.cited[node] & paths) / len(tree.cited[node])
            for path in paths
            for node in citers[path]
            if node not in taken and tree.kinds[node] == expectation.kind
        }
        fitting = [node for node, share in shares.items() if share > 0.5]
        if len(fitting) == 1:  # Where several fit, the evidence does not say which.
            found[expectation] = fitting[0]
            taken.add(fitting[0])
    return found


def is_supported(tree: Tree, node: int, expectation: Expectation) -> bool:
    """Whether the node, or something under it, cites the evidence expected."""
    cited = (path for part in (node, *tree.descendants(node)) for path in tree.cited[part])
    return any(map(globs(expectation.item.evidence), cited))
