"""Nodes that a profile forbids, and nodes that repeat a known-bad pattern."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

import attrs

from scopestore.measures.flat_tree import Tree, clean_path
from scopestore.measures.similarity import name_key
from scopestore.records.profiles import Forbidden, Pattern, RegressionSeed


@attrs.frozen
class Hit:
    node: int
    rule: str
    explanation: str
    matched_by: list[str]


def forbidden(tree: Tree, rules: Sequence[Forbidden]) -> Iterator[Hit]:
    for rule in rules:
        for node in tree.named([rule.name, *(rule.aliases or ())]):
            if tree.is_own(node):
                yield Hit(node, rule.name, rule.reason, ["name"])


def known_bad(
    tree: Tree, seeds: Sequence[RegressionSeed], expected: Collection[int]
) -> Iterator[Hit]:
    """Yield the nodes that repeat a seed's pattern, by name, features or evidence.

    `expected` nodes are in the profile, so they may rightly hold a seed's features.
    """
    for seed in seeds:
        namesakes = set(tree.named([seed.pattern.capability]))
        holders = _holders(tree, seed.pattern)
        evidence = set(map(clean_path, seed.pattern.evidence or ()))
        for node in sorted(namesakes.union(filter(partial(_acts_as_capability, tree), tree))):
            is_own, is_other = tree.is_own(node), node not in expected
            signs = {
                "name": is_own and node in namesakes,
                "features": is_other and node in holders,
                "evidence": is_own and is_other and _rests_on(tree, node, evidence),
            }
            if matched_by := [sign for sign, shows in signs.items() if shows]:
                yield Hit(node, seed.name, seed.explanation, matched_by)


def _acts_as_capability(tree: Tree, node: int) -> bool:
    """Return whether a node is a capability, or stands for one.

    Where an engine leaves the level of abilities out, a top node that cites files does.
    """
    is_bare_top = tree.kinds[node] == "ability" and not tree.nodes[node].kind and tree.cited[node]
    return tree.kinds[node] == "capability" or bool(is_bare_top)


def _rests_on(tree: Tree, node: int, evidence: set[str]) -> bool:
    """Return whether a node cites most of the evidence, as a third or more of what it cites."""
    cited = tree.cited[node] or frozenset().union(*(tree.cited[n] for n in tree.children[node]))
    shared = len(cited & evidence)
    return 2 * shared > len(evidence) and 3 * shared >= len(cited)


def _holders(tree: Tree, pattern: Pattern) -> set[int]:
    """Return the nodes that hold most of the pattern's features, and at least two.

    One feature shows nothing, since it has to be somewhere.
    """
    features = {name_key(name): name for name in pattern.features or ()}
    held: dict[int, set[str]] = {}
    for key, name in features.items():
        for node in tree.named([name]):
            held.setdefault(tree.parent[node], set()).add(key)
    return {node for node, keys in held.items() if len(keys) > max(1, len(features) / 2)}
