"""How strongly an old node and a new one look like the same thing.

Each similarity adds points, and a pair needs MATCH of them. A name alone is enough only if it is
nearly the same. So is a description, a set of children or a set of sources. Weaker similarities
make a match only together.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

import attrs

from scopestore.measures.flat_tree import Tree
from scopestore.measures.similarity import Rarity, spelling_similarity, stems

MATCH = 4.0
SURE = 5.0

_NAME, _DESCRIPTION, _CHILDREN, _SOURCES = 6.0, 5.0, 6.0, 4.0
_AGAINST = 1.0  # Where both have a description, children or sources, and they share nothing.
_SAME_PARENT, _NEARBY, _LAST_LEFT = 2.0, 1.0, 1.0

_COMMON = 16  # A word or file that more unmatched nodes share suggests none of them.
_SUGGESTIONS = 4


@attrs.frozen
class _Traits:
    spelling: str
    words: frozenset[str]
    description: frozenset[str]
    sources: frozenset[str]

    @classmethod
    def of(cls, tree: Tree, node: int) -> "_Traits":
        name, description = stems(tree.name(node)), stems(tree.nodes[node].description or "")
        spelling = " ".join(name) or tree.name(node)
        return cls(spelling, frozenset(name), frozenset(description), tree.cited[node])

    def lookup_keys(self) -> Iterator[tuple[str, object]]:
        """Yield the keys under which a similar node might be found."""
        yield from (("word", word) for word in self.words)
        yield from (("described", word) for word in self.description)
        yield from (("cites", path) for path in self.sources)
        yield from (("start", self.spelling[:6]), ("end", self.spelling[-6:]))
        yield from (
            ("all", whole) for whole in (self.words, self.description, self.sources) if whole
        )
        words = self.spelling.split()
        yield from (("pair", pair) for pair in pairwise(words))


class MatchScorer:
    """Scores pairs of the nodes left unmatched, by their names, descriptions and sources."""

    def __init__(
        self, old: Tree, new: Tree, old_left: Iterable[int], new_left: Iterable[int]
    ) -> None:
        self._old = {node: _Traits.of(old, node) for node in old_left}
        self._new = {node: _Traits.of(new, node) for node in new_left}
        left = [*self._old.values(), *self._new.values()]
        names = {tree.name(node) for tree in (old, new) for node in tree}
        self._words = Rarity(frozenset(stems(name)) for name in names)
        self._descriptions = Rarity(traits.description for traits in left)
        self._sources = Rarity([*old.cited, *new.cited])
        self.content = cache(self._content)

    def suggestions(self) -> Iterator[tuple[int, int]]:
        """Yield a few likely partners for each old node, without trying every pair."""
        holders = defaultdict(list)
        for node, traits in self._new.items():
            for key in traits.lookup_keys():
                holders[key].append(node)
        for node, traits in self._old.items():
            votes: Counter[int] = Counter()
            for key in traits.lookup_keys():
                if len(found := holders.get(key, ())) <= _COMMON:
                    for other in found:
                        votes[other] += 10_000 // len(found)
            best = sorted(votes, key=lambda other: (-votes[other], other))[:_SUGGESTIONS]
            yield from ((node, other) for other in best)

    def _content(self, old: int, new: int) -> float:
        first, second = self._old[old], self._new[new]
        by_words = _ramp(self._words.similarity(first.words, second.words), 0.2)
        by_letters = _ramp(spelling_similarity(first.spelling, second.spelling), 0.6)
        points = _NAME * max(by_words, by_letters)
        if first.description and second.description:
            similarity = _ramp(
                self._descriptions.similarity(first.description, second.description), 0.2
            )
            points += (_DESCRIPTION + _AGAINST) * similarity - _AGAINST
        if first.sources and second.sources:
            similarity = self._sources.similarity(first.sources, second.sources)
            points += (_SOURCES + _AGAINST) * similarity - _AGAINST
        return points


def children_points(shared: int, old_children: int, new_children: int) -> float:
    """Return the points for the children that two nodes have in common.

    Of the children that have partners, `shared` went from the one node to the other.
    """
    if not (old_children and new_children):
        return 0.0
    # One child in common may simply have moved; several are hardly chance.
    similarity = shared / max(old_children, new_children) * (1 - 0.5**shared)
    return (_CHILDREN + _AGAINST) * similarity - _AGAINST


def place_points(*, same_parent: bool, last_left: bool, nearby: bool) -> float:
    """Return the points for where two nodes stand.

    `last_left` means that each is its parent's only unmatched child, and `nearby` that a matched
    child went from the one's parent to the other's.
    """
    if same_parent and last_left:
        return _SAME_PARENT + _LAST_LEFT
    if same_parent:
        return _SAME_PARENT
    return _NEARBY if nearby else 0.0


def _ramp(similarity: float, chance: float) -> float:
    """Rescale a similarity to be 0 up to what unrelated things reach by chance, rising to 1."""
    return max(0.0, similarity - chance) / (1 - chance)
