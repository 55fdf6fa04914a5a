"""Matches the nodes of the new tree with those of the old, with no ids to go by.

The obvious pairs come first. The rest are paired by their match scores, surest first, in a few
rounds, since each pair makes its parents, children and siblings easier to tell.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import product
from typing import TypeVar

import attrs

from scopestore.comparison.assessments.match_scoring import (
    MATCH,
    SURE,
    MatchScorer,
    children_points,
    place_points,
)
from scopestore.measures.flat_tree import ROOT, Tree

K = TypeVar("K", bound=Hashable)
NodePair = tuple[int, int]

_ROUNDS = (SURE + 2, SURE, MATCH, MATCH)
_FEW_SIBLINGS = 12  # Up to this many unmatched siblings are all tried against one another.
_CLOSE_RIVAL = 0.5


@attrs.define
class Matching:
    """Pairs of old and new nodes. Each node has at most one partner.

    `doubtful` holds the old nodes of uncertain pairs.
    """

    old: Tree
    new: Tree
    forward: dict[int, int] = attrs.field(factory=dict)
    backward: dict[int, int] = attrs.field(factory=dict)
    doubtful: set[int] = attrs.field(factory=set)

    def old_left(self, nodes: Iterable[int]) -> list[int]:
        return [node for node in nodes if node not in self.forward]

    def new_left(self, nodes: Iterable[int]) -> list[int]:
        return [node for node in nodes if node not in self.backward]

    def has_moved(self, new: int) -> bool:
        """Return whether a new node has a partner, whose own parent is another node."""
        if (old := self.backward.get(new)) is None:
            return False
        return self.forward.get(self.old.parent[old]) != self.new.parent[new]

    def reversed(self) -> "Matching":
        doubtful = {self.forward[node] for node in self.doubtful}
        return Matching(self.new, self.old, self.backward, self.forward, doubtful)

    def pair(self, old: int, new: int) -> None:
        """Pair two nodes, and under them whatever is equal or alone in its name."""
        if old in self.forward or new in self.backward:
            return
        self.forward[old], self.backward[new] = new, old
        if self.old.children[old] and self.new.children[new]:
            for olds, news in self.alike_children(
                old, new, lambda tree: tree.fingerprints.__getitem__
            ):
                for pair in zip(olds, news, strict=False):
                    self.pair(*pair)
            for olds, news in self.alike_children(old, new, lambda tree: tree.name):
                if len(olds) == len(news) == 1:
                    self.pair(*olds, *news)

    def alike_children(
        self, old: int, new: int, key: Callable[[Tree], Callable[[int], Hashable]]
    ) -> list[tuple[list[int], list[int]]]:
        olds = _grouped(self.old_left(self.old.children[old]), key(self.old))
        news = _grouped(self.new_left(self.new.children[new]), key(self.new))
        return [(nodes, news[value]) for value, nodes in olds.items() if value in news]


def match(old: Tree, new: Tree) -> Matching:
    matching = Matching(old, new)
    matching.pair(ROOT, ROOT)
    _pair_unique_names(matching)
    old_left, new_left = matching.old_left(old), matching.new_left(new)
    if old_left and new_left:
        scorer = MatchScorer(old, new, old_left, new_left)
        suggested = set(scorer.suggestions())
        for needed in _ROUNDS:
            _take_best(matching, _Round(matching, scorer).points(suggested), needed)
        _pair_namesakes(matching)
    return matching


def _pair_unique_names(matching: Matching) -> None:
    """Pair the nodes of a name that each tree has once, unless they cite wholly different files."""
    old, new = matching.old, matching.new
    news = _grouped(new, new.name)
    for name, olds in _grouped(old, old.name).items():
        if len(olds) == len(news.get(name, ())) == 1:
            before, after = old.cited[olds[0]], new.cited[news[name][0]]
            if not (before and after) or before & after:
                matching.pair(*olds, *news[name])


def _pair_namesakes(matching: Matching) -> None:
    """Pair, in order, the siblings of one name that nothing else tells apart."""
    for old in (ROOT, *matching.old):  # Parents come first, so that new pairs are visited too.
        if old in matching.forward:
            for olds, news in matching.alike_children(
                old, matching.forward[old], lambda tree: tree.name
            ):
                for pair in zip(olds, news, strict=False):
                    matching.pair(*pair)


class _Round:
    """Scores pairs by what is matched so far."""

    def __init__(self, matching: Matching, scorer: MatchScorer) -> None:
        self._matching, self._scorer = matching, scorer
        old, new = matching.old, matching.new
        # How many matched children went from under an old node to under a new one.
        self._flows = Counter(
            (old.parent[a], new.parent[b]) for a, b in matching.forward.items() if a
        )
        self._outflow = Counter(old.parent[node] for node in matching.forward if node)
        self._inflow = Counter(new.parent[node] for node in matching.backward if node)
        self._old_left = _grouped(matching.old_left(old), old.parent.__getitem__)
        self._new_left = _grouped(matching.new_left(new), new.parent.__getitem__)

    def points(self, suggested: Iterable[NodePair]) -> dict[NodePair, float]:
        forward, backward = self._matching.forward, self._matching.backward
        pairs = {*suggested, *self._flows, *self._siblings()}
        return {
            (a, b): self._score(a, b) for a, b in pairs if a not in forward and b not in backward
        }

    def _siblings(self) -> Iterator[NodePair]:
        for parent, olds in self._old_left.items():
            news = self._new_left.get(self._matching.forward.get(parent, -1), [])
            if min(len(olds), len(news)) <= _FEW_SIBLINGS:
                yield from product(olds, news)

    def _score(self, old: int, new: int) -> float:
        parents = self._matching.old.parent[old], self._matching.new.parent[new]
        place = place_points(
            same_parent=self._matching.forward.get(parents[0]) == parents[1],
            last_left=len(self._old_left[parents[0]]) == len(self._new_left[parents[1]]) == 1,
            nearby=parents in self._flows,
        )
        children = children_points(self._flows[old, new], self._outflow[old], self._inflow[new])
        return self._scorer.content(old, new) + children + place


def _take_best(matching: Matching, points: dict[NodePair, float], needed: float) -> None:
    """Pair nodes that have the points needed, best first, and mark the doubtful pairs."""
    ranked = sorted(
        (-round(score, 9), pair) for pair, score in points.items() if score >= needed - _CLOSE_RIVAL
    )
    taken: dict[NodePair, float] = {}
    for negated, (old, new) in ranked:
        if old not in matching.forward and new not in matching.backward and -negated >= needed:
            matching.pair(old, new)
            taken[old, new] = -negated
            if -negated < SURE:
                matching.doubtful.add(old)
    # A pair is doubtful too if a node that is still unmatched would have done nearly as well.
    for negated, (old, new) in ranked:
        winner = None
        if old not in matching.forward and new in matching.backward:
            winner = matching.backward[new], new
        elif new not in matching.backward and old in matching.forward:
            winner = old, matching.forward[old]
        if winner in taken and taken[winner] + negated < _CLOSE_RIVAL:
            matching.doubtful.add(winner[0])


def _grouped(nodes: Iterable[int], key: Callable[[int], K]) -> dict[K, list[int]]:
    groups = defaultdict(list)
    for node in nodes:
        groups[key(node)].append(node)
    return dict(groups)
