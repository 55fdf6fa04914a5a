"""One assessment, held against the profile and the seeds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import attrs

from scopestore.comparison.assessments import coverage, flags
from scopestore.comparison.assessments.coverage import Expectation, Found
from scopestore.comparison.assessments.matching import Matching
from scopestore.comparison.assessments.source_faults import source_faults
from scopestore.comparison.assessments.sources import SourceRoles
from scopestore.measures.flat_tree import ROOT, Tree, clean_path
from scopestore.measures.similarity import name_key
from scopestore.records.assessments import Assessment, TreeName
from scopestore.records.profiles import Profile, RegressionSeed
from scopestore.records.tree_comparison import (
    Absent,
    AssessedSide,
    Flag,
    Inferred,
    Misplaced,
    SourceFault,
    WeakSource,
)


class Standards:
    """The profile and the seeds, ready to be applied to either side."""

    def __init__(self, profile: Profile | None, seeds: Sequence[RegressionSeed]) -> None:
        self.given = bool(profile or seeds)
        profile = profile or Profile()
        self.expected = list(coverage.expectations(profile.expected or ()))
        self.forbidden = profile.forbidden or []
        self.source_roles = SourceRoles(profile.paths)
        self.seeds = seeds


@attrs.frozen
class _Checked:
    """What the standards find in one tree."""

    tree: Tree
    named: Found
    inferred: Found  # Under another name, by their evidence.
    forbidden: list[flags.Hit]
    known_bad: list[flags.Hit]
    near: list[flags.Hit]

    @classmethod
    def of(cls, tree: Tree, standards: Standards) -> "_Checked":
        suspect = flags.citing_seeds(tree, standards.seeds)
        named = coverage.find_by_name(tree, standards.expected, suspect)
        expected = {node: expectation for expectation, node in named.items()}
        by_rules = list(flags.forbidden(tree, standards.forbidden, expected))
        nearly_forbidden = {hit.node for hit in by_rules if hit.is_near}
        search = flags.SeedSearch(tree, standards.source_roles, expected, nearly_forbidden)
        by_seeds = [hit for seed in standards.seeds for hit in search.hits(seed)]
        # Holding a seed's features is no fault in the capability that they belong under.
        barred = {
            hit.node
            for hit in by_rules + by_seeds
            if hit.matched_by != ["features"] and not hit.is_near
        }
        missing = [expectation for expectation in standards.expected if expectation not in named]
        inferred = coverage.find_by_evidence(tree, missing, barred.union(expected))
        cleared = set(inferred.values())
        forbidden = [hit for hit in by_rules if not hit.is_near]
        known_bad = [hit for hit in by_seeds if not hit.is_near and hit.node not in cleared]
        bad = {hit.node for hit in forbidden + known_bad}
        near = {hit.node: hit for hit in by_seeds + by_rules if hit.is_near and hit.node not in bad}
        return cls(tree, named, inferred, forbidden, known_bad, list(near.values()))


class Inspection:
    """What the profile and the seeds find in one assessment.

    Bad nodes are looked for in both trees. All else is measured on the chosen one.
    """

    def __init__(self, assessment: Assessment, chosen: TreeName, standards: Standards) -> None:
        self.assessment = assessment
        self.standards = standards
        self._checked = {
            name: _Checked.of(Tree(tops), standards) for name, tops in assessment.trees.items()
        }
        self._main = self._checked[chosen]
        self.tree = self._main.tree
        self.hits = [*self._main.forbidden, *self._main.known_bad, *self._main.near]
        self.bad = {hit.node for hit in self.hits if not hit.is_near}
        self.near = {hit.node for hit in self.hits if hit.is_near}
        self.named = set(self._main.named.values())
        self.found: Found = {}
        self.expected_at: dict[int, Expectation] = {}
        self.count_as_found(self._main.named | self._main.inferred)
        self.cites_anything = any(self.tree.cited)
        listed = assessment.target.missing_files if assessment.target else None
        self.missing_files = None if listed is None else frozenset(map(clean_path, listed))

    def count_as_found(self, found: Found) -> None:
        """Add to what was found. Call this before anything is measured."""
        self.found.update(found)
        self.expected_at.update((node, expectation) for expectation, node in found.items())

    def dropped_in_review(self) -> list[Expectation]:
        """Return the expected capabilities that count as found, but the approved tree lacks."""
        approved = self._checked.get("approved", self._main)
        kept = approved.named | approved.inferred
        return [e for e in self.found if e.kind == "capability" and e not in kept]

    @cached_property
    def unsupported(self) -> list[Expectation]:
        """The expectations whose node was found, but cites none of the evidence expected."""
        cites = ((e, node) for e, node in self.found.items() if e.item.evidence)
        return [e for e, node in cites if not coverage.is_supported(self.tree, node, e)]

    @cached_property
    def source_faults(self) -> dict[int, list[SourceFault]]:
        missing = self.missing_files or frozenset()
        return source_faults(self.tree, self.standards.source_roles, missing, self.expected_at)

    @cached_property
    def misplaced_by_profile(self) -> dict[int, list[str]]:
        """The expected nodes that stand under the wrong parent, each with the right one's path."""
        tree, misplaced = self.tree, {}
        for node, expectation in self.expected_at.items():
            if expectation.parent is None or not tree.is_claim(node):
                continue
            above = list(tree.lineage(tree.parent[node]))
            home = self.found.get(expectation.parent)
            if home is not None and home not in above:
                misplaced[node] = tree.path(home)
            # With its capability not found, it is astray only under one known to be another.
            if home is None and (
                self.bad.intersection(above) or tree.parent[node] in self.expected_at
            ):
                misplaced[node] = expectation.parent.path
        return misplaced

    def side(
        self, other: "Inspection | None", to_other: Matching | None, *, is_new: bool
    ) -> AssessedSide:
        assessment = self.assessment
        return AssessedSide(
            mode=assessment.mode,
            engine=assessment.engine,
            target=assessment.target,
            missing_identity=assessment.missing_identity,
            dirty=assessment.dirty,
            nodes=len(self.tree),
            forbidden=self._flags({name: tree.forbidden for name, tree in self._checked.items()}),
            known_bad=self._flags({name: tree.known_bad for name, tree in self._checked.items()}),
            misplaced=list(self._misplaced(other, to_other)),
            missing=[
                Absent(
                    path=e.path, kind=e.kind, lost=(is_new and other and e in other.found) or None
                )
                for e in self.standards.expected
                if e not in self.found
            ],
            unsupported=[self.tree.path(self.found[e]) for e in self.unsupported],
            inferred=[
                Inferred(path=self.tree.path(node), expected=e.path)
                for e, node in self.found.items()
                if node not in self.named
            ],
            capabilities=self.standards.source_roles.capabilities(self.tree),
            source_refs=self.standards.source_roles.shares(self.tree),
            near_matches=self._flags({name: tree.near for name, tree in self._checked.items()})
            or None,
            weak_sources=list(self._weak_sources()) or None,
        )

    def _weak_sources(self) -> Iterator[WeakSource]:
        for node, faults in self.source_faults.items():
            missing = sorted(self.tree.cited[node].intersection(self.missing_files or ()))
            for fault in faults:
                files = missing if fault == "missing-file" else None
                yield WeakSource(path=self.tree.path(node), fault=fault, files=files)

    def _flags(self, hits: Mapping[TreeName, Iterable[flags.Hit]]) -> list[Flag]:
        """Return the hits as flags. A node that both trees hold gives one flag."""
        merged: dict[tuple[str, ...], Flag] = {}
        for name, found in hits.items():
            for hit in found:
                path = self._checked[name].tree.path(hit.node)
                key = (hit.rule, *path)
                earlier = merged[key].trees if key in merged else []
                merged[key] = Flag(
                    rule=hit.rule,
                    explanation=hit.explanation,
                    path=path,
                    matched_by=hit.matched_by,
                    trees=list(dict.fromkeys([*earlier, name])),
                )
        return list(merged.values())

    def _misplaced(
        self, other: "Inspection | None", to_other: Matching | None
    ) -> Iterator[Misplaced]:
        """Yield the nodes that stand under the wrong parent.

        The profile decides for a node that it knows. For another node under a bad one, the other
        side does.
        """
        tree = self.tree
        seeded = {
            name_key(name) for seed in self.standards.seeds for name in seed.pattern.features or ()
        }
        for node in filter(tree.is_claim, tree):
            if belongs := self.misplaced_by_profile.get(node):
                yield Misplaced(path=tree.path(node), belongs_under=belongs)
            elif tree.parent[node] in self.bad and node not in self.expected_at:
                elsewhere = _sound_home(node, other, to_other)
                if elsewhere or name_key(tree.name(node)) in seeded:
                    yield Misplaced(path=tree.path(node), belongs_under=elsewhere)


def _sound_home(node: int, other: Inspection | None, to_other: Matching | None) -> list[str] | None:
    """Return the path of a node's parent on the other side, unless that is the root or bad."""
    if other is None or to_other is None or node not in to_other.forward:
        return None
    parent = other.tree.parent[to_other.forward[node]]
    return None if parent == ROOT or parent in other.bad else other.tree.path(parent)
