"""Finds the node of a tree for each thing that a profile expects."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

import attrs

from scopestore.comparison.assessments.globs import PathIndex, globs
from scopestore.measures.flat_tree import ROOT, Tree, kind_below
from scopestore.measures.similarity import name_key
from scopestore.records.profiles import Expected


@attrs.frozen(eq=False)
class Expectation:
    item: Expected
    kind: str
    parent: "Expectation | None"

    @property
    def path(self) -> list[str]:
        above = self.parent.path if self.parent else []
        return [*above, self.item.name]

    @property
    def names(self) -> list[str]:
        return [self.item.name, *(self.item.aliases or ())]


Found = dict[Expectation, int]

_ANYWHERE, _ABOVE_FEATURES = -1, -2  # In place of a parent's number.


def expectations(
    items: Sequence[Expected], parent: Expectation | None = None
) -> Iterator[Expectation]:
    """Yield the expected items and all under them, parents before their children."""
    for item in items:
        expectation = Expectation(item, item.kind or usual_kind(item, parent), parent)
        yield expectation
        yield from expectations(item.children or (), expectation)


def usual_kind(item: Expected, parent: Expectation | None) -> str:
    """Return the kind of an item that states none.

    At the top, an item with children is an ability, so a plain list of names is a list of
    capabilities.
    """
    if parent:
        return kind_below(parent.kind)
    return "ability" if item.children else "capability"


def find_by_name(tree: Tree, expected: Sequence[Expectation], suspect: Collection[int]) -> Found:
    """Map expectations to the nodes with their names, using each node once.

    Nodes of the same name go to the expectations whose parent they stand under, and `suspect`
    ones are taken last.
    """
    if not expected:
        return {}
    found: Found = {}
    taken: set[int] = set()
    by_place: dict[tuple[int, str], deque[int]] = defaultdict(deque)
    for node in sorted(filter(tree.is_own, tree), key=suspect.__contains__):
        key = name_key(tree.name(node))
        by_place[tree.parent[node], key].append(node)
        by_place[_ANYWHERE, key].append(node)
        if tree.kinds[node] != "feature":
            by_place[_ABOVE_FEATURES, key].append(node)

    def take(expectation: Expectation, parent: int) -> None:
        for key in map(name_key, expectation.names):
            waiting = by_place[parent, key]
            while waiting and expectation not in found:
                if (node := waiting.popleft()) not in taken:
                    found[expectation] = node
                    taken.add(node)

    levels = groupby(sorted(expected, key=_depth), _depth)
    for level in (list(expectations) for _, expectations in levels):
        for expectation in level:
            parent = found.get(expectation.parent) if expectation.parent else ROOT
            if parent is not None:
                take(expectation, parent)
        for expectation in level:
            # A capability that became another's feature is lost.
            take(expectation, _ANYWHERE if expectation.kind == "feature" else _ABOVE_FEATURES)
    return found


def _depth(expectation: Expectation) -> int:
    return len(expectation.path)


def find_by_evidence(tree: Tree, missing: Sequence[Expectation], barred: Collection[int]) -> Found:
    """Map missing expectations to nodes of another name that mostly cite the expected files."""
    citers = defaultdict(list)
    for node in tree:
        if node not in barred and tree.is_own(node):
            for path in tree.cited[node]:
                citers[path].append(node)
    found: Found = {}
    taken: set[int] = set()
    index = PathIndex(citers)
    for expectation in (e for e in missing if e.item.evidence):
        paths = index.matching(expectation.item.evidence or ())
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


def expects(expectation: Expectation, paths: Collection[str]) -> bool:
    """Return whether there are paths, and all are among the evidence expected."""
    return bool(paths) and all(map(globs(expectation.item.evidence), paths))


def is_supported(tree: Tree, node: int, expectation: Expectation) -> bool:
    """Return whether the node, or something under it, cites the evidence expected."""
    cited = (path for part in (node, *tree.descendants(node)) for path in tree.cited[part])
    return any(map(globs(expectation.item.evidence), cited))
