"""Nodes that a profile forbids, and nodes that repeat a known-bad pattern."""

from collections.abc import Collection, Iterator, Sequence

import attrs

from scopestore.measures.likeness import name_key
from scopestore.measures.trees import Tree, clean_path
from scopestore.records.yardsticks import Forbidden, Pattern, RegressionSeed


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
    """`expected` nodes are in the profile by name, so they may rightly hold a seed's features."""
    for seed in seeds:
        namesakes = set(tree.named([seed.pattern.capability]))
        holders = _holders(tree, seed.pattern)
        evidence = set(map(clean_path, seed.pattern.evidence or ()))
        for node in sorted(namesakes.union(tree.of_kind("capability"))):
            cited, is_own = tree.cited[node], tree.is_own(node)
            signs = {
                "name": node in namesakes and is_own,
                "features": node in holders and node not in expected,
                "evidence": is_own
                and node not in expected
                and 0 < len(cited | evidence) <= 2 * len(cited & evidence),
            }
            if matched_by := [sign for sign, shows in signs.items() if shows]:
                yield Hit(node, seed.name, seed.explanation, matched_by)


def _holders(tree: Tree, pattern: Pattern) -> set[int]:
    """The nodes that hold most of the pattern's features. One feature has to be somewhere."""
    features = {name_key(name): name for name in pattern.features or ()}
    held: dict[int, set[str]] = {}
    for key, name in features.items():
        for node in tree.named([name]):
            held.setdefault(tree.parent[node], set()).add(key)
    return {node for node, keys in held.items() if len(keys) > max(1, len(features) / 2)}
