"""Nodes that a profile forbids, nodes that repeat a known-bad pattern, and near matches."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import attrs

from scopestore.comparison.assessments import coverage
from scopestore.comparison.assessments.coverage import Expectation
from scopestore.comparison.assessments.sources import SourceRoles
from scopestore.measures.flat_tree import Tree, clean_path
from scopestore.measures.similarity import name_key
from scopestore.records.profiles import Forbidden, Pattern, RegressionSeed


@attrs.frozen
class Hit:
    """A node that matches a rule. A hit that `is_near` needs review, and any other blocks."""

    node: int
    rule: str
    explanation: str
    matched_by: list[str]
    is_near: bool = False


def forbidden(tree: Tree, rules: Sequence[Forbidden], expected: Collection[int]) -> Iterator[Hit]:
    """Yield the nodes with a forbidden name, and those with a similar one that are not expected."""
    for rule in rules:
        names = [rule.name, *(rule.aliases or ())]
        namesakes = tree.named(names)
        for node in filter(tree.is_own, namesakes):
            yield Hit(node, rule.name, rule.reason, ["name"])
        for node in filter(tree.is_own, tree.named_like(names)):
            if node not in expected and node not in namesakes:
                yield Hit(node, rule.name, rule.reason, ["similar name"], is_near=True)


def citing_seeds(tree: Tree, seeds: Sequence[RegressionSeed]) -> set[int]:
    """Return the nodes that rest on the evidence of any seed."""
    evidences = [_evidence(seed.pattern) for seed in seeds]
    return {node for paths in evidences for node in tree if _rests_on(tree, node, paths)}


@attrs.frozen
class SeedSearch:
    """Finds the nodes of one tree that repeat a seed's pattern, by name, features or evidence.

    `expected` nodes have a name that the profile gives. `nearly_forbidden` ones have a name like
    one that it forbids.
    """

    tree: Tree
    source_roles: SourceRoles
    expected: Mapping[int, Expectation]
    nearly_forbidden: Collection[int]

    def hits(self, seed: RegressionSeed) -> Iterator[Hit]:
        tree, pattern = self.tree, seed.pattern
        namesakes = set(filter(tree.is_own, tree.named([pattern.capability])))
        similar = set(filter(tree.is_own, tree.named_like([pattern.capability])))
        similar -= namesakes | self.expected.keys()
        held = _held_features(tree, pattern)
        holders = self._holders(held, pattern)
        resting, doubtful = self._resting_on(pattern)
        # With a similar name, any of the features or of the evidence is enough.
        alike = similar.union(self.nearly_forbidden) - namesakes
        holders |= alike & held.keys()
        resting |= {node for node in alike if _cited(tree, node) & _evidence(pattern)}
        repeats = namesakes | holders | resting
        for node in sorted(repeats | similar | doubtful):
            signs = {
                "name": node in namesakes,
                "similar name": node in alike,
                "features": node in holders,
                "evidence": node in resting or node in doubtful,
            }
            matched_by = [sign for sign, shows in signs.items() if shows]
            is_part = not repeats.isdisjoint(tree.lineage(tree.parent[node]))
            if is_part and matched_by == ["evidence"] and not _acts_as_capability(tree, node):
                continue  # The node above it is flagged already.
            yield Hit(node, seed.name, seed.explanation, matched_by, is_near=node not in repeats)

    def _holders(self, held: Mapping[int, int], pattern: Pattern) -> set[int]:
        """Return the unexpected capabilities that hold most of the features, and at least two.

        One feature shows nothing, since it has to be somewhere.
        """
        most = max(1, len(set(map(name_key, pattern.features or ()))) / 2)
        return {
            node
            for node, count in held.items()
            if count > most and node not in self.expected and _acts_as_capability(self.tree, node)
        }

    def _resting_on(self, pattern: Pattern) -> tuple[set[int], set[int]]:
        """Return the nodes that rest on the evidence, and apart, those that may be real anyway."""
        tree, evidence = self.tree, _evidence(pattern)
        # The seed's features may rightly cite its evidence, wherever they stand.
        features = set(tree.named(pattern.features or ())).difference(tree.of_kind("capability"))
        resting, doubtful = set(), set()
        for node in tree:
            if node in features or not (_rests_on(tree, node, evidence) and tree.is_own(node)):
                continue
            shared = _cited(tree, node) & evidence
            if self._vouched(node, shared):
                continue
            if self._has_other_grounds(node, shared):
                doubtful.add(node)
            else:
                resting.add(node)
        return resting, doubtful

    def _vouched(self, node: int, paths: Collection[str]) -> bool:
        """Return whether the profile expects these paths of the node, or of one above it."""
        above = (self.expected[step] for step in self.tree.lineage(node) if step in self.expected)
        return any(coverage.expects(expectation, paths) for expectation in above)

    def _has_other_grounds(self, node: int, shared: Collection[str]) -> bool:
        """Return whether a node that rests on a seed's evidence may still be a real one.

        An expected name is not enough, since the mistake may have taken it.
        """
        cites_source = "source" in self.source_roles.roles(self.tree, node)
        if expectation := self.expected.get(node):
            if expectation.item.evidence:
                return coverage.is_supported(self.tree, node, expectation)
            return cites_source
        return cites_source and len(shared) == 1 and not _acts_as_capability(self.tree, node)


def _acts_as_capability(tree: Tree, node: int) -> bool:
    """Return whether a node is a capability, or stands for one.

    Where an engine leaves the level of abilities out, a top node that cites files does.
    """
    is_bare_top = tree.kinds[node] == "ability" and not tree.nodes[node].kind and tree.cited[node]
    return tree.kinds[node] == "capability" or bool(is_bare_top)


def _evidence(pattern: Pattern) -> set[str]:
    return set(map(clean_path, pattern.evidence or ()))


def _cited(tree: Tree, node: int) -> frozenset[str]:
    """Return what a node cites. A capability that cites nothing takes its children's evidence."""
    if tree.cited[node] or tree.kinds[node] != "capability":
        return tree.cited[node]
    return frozenset().union(*(tree.cited[child] for child in tree.children[node]))


def _rests_on(tree: Tree, node: int, evidence: set[str]) -> bool:
    """Return whether a node cites most of the evidence, as a third or more of what it cites."""
    cited = _cited(tree, node)
    shared = len(cited & evidence)
    return 2 * shared > len(evidence) and 3 * shared >= len(cited)


def _held_features(tree: Tree, pattern: Pattern) -> dict[int, int]:
    """Count the pattern's features under each node that holds any."""
    held: dict[int, set[str]] = {}
    for name in pattern.features or ():
        for node in tree.named([name]):
            held.setdefault(tree.parent[node], set()).add(name_key(name))
    return {node: len(keys) for node, keys in held.items()}
