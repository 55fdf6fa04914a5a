"""One assessment, held against the profile and the seeds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import attrs

from scopestore.comparison.assessments import coverage, flags
from scopestore.comparison.assessments.coverage import Expectation, Found
from scopestore.comparison.assessments.matching import Matching
from scopestore.comparison.assessments.sources import SourceRoles
from scopestore.measures.flat_tree import ROOT, Tree
from scopestore.measures.similarity import name_key
from scopestore.records.assessments import Assessment, TreeName
from scopestore.records.profiles import Profile, RegressionSeed
from scopestore.records.tree_comparison import Absent, AssessedSide, Flag, Inferred, Misplaced


class Standards:
    """The profile and the seeds, ready to be applied to either side."""

    def __init__(self, profile: Profile | None, seeds: Sequence[RegressionSeed]) -> None:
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

    @classmethod
    def of(cls, tree: Tree, standards: Standards) -> "_Checked":
        named = coverage.find_by_name(tree, standards.expected)
        forbidden = list(flags.forbidden(tree, standards.forbidden))
        known_bad = list(flags.known_bad(tree, standards.seeds, set(named.values())))
        # Holding a seed's features is no fault in the capability that they belong under.
        barred = {hit.node for hit in forbidden + known_bad if hit.matched_by != ["features"]}
        missing = [expectation for expectation in standards.expected if expectation not in named]
        inferred = coverage.find_by_evidence(tree, missing, barred.union(named.values()))
        cleared = set(inferred.values())
        return cls(
            tree, named, inferred, forbidden, [h for h in known_bad if h.node not in cleared]
        )


class Inspection:
    """What the profile and the seeds find in one assessment.

    Bad nodes are looked for in both trees. All else is measured on the chosen one.
    """

    def __init__(self, assessment: Assessment, chosen: TreeName, standards: Standards) -> None:
        self.assessment = assessment
        self._standards = standards
        self._checked = {
            name: _Checked.of(Tree(tops), standards) for name, tops in assessment.trees.items()
        }
        self._main = self._checked[chosen]
        self.tree = self._main.tree
        self.bad = {hit.node for hit in (*self._main.forbidden, *self._main.known_bad)}
        self.found = self._main.named | self._main.inferred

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
                for e in self._standards.expected
                if e not in self.found
            ],
            unsupported=[self.tree.path(self.found[e]) for e in self.unsupported],
            inferred=[
                Inferred(path=self.tree.path(node), expected=e.path)
                for e, node in self._main.inferred.items()
            ],
            capabilities=self._standards.source_roles.capabilities(self.tree),
            source_refs=self._standards.source_roles.shares(self.tree),
        )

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
        expected_at = {node: expectation for expectation, node in self.found.items()}
        seeded = {
            name_key(name) for seed in self._standards.seeds for name in seed.pattern.features or ()
        }
        for node in filter(tree.is_claim, tree):
            above = list(tree.lineage(tree.parent[node]))
            under_bad = bool(self.bad.intersection(above))
            if (expectation := expected_at.get(node)) and expectation.parent:
                home = self.found.get(expectation.parent)
                # With its capability not found, it is astray only under one known to be another.
                under_another = under_bad or tree.parent[node] in expected_at
                if home not in above and (home is not None or under_another):
                    belongs = expectation.parent.path if home is None else tree.path(home)
                    yield Misplaced(path=tree.path(node), belongs_under=belongs)
            elif tree.parent[node] in self.bad and expectation is None:
                elsewhere = _sound_home(node, other, to_other)
                if elsewhere or name_key(tree.name(node)) in seeded:
                    yield Misplaced(path=tree.path(node), belongs_under=elsewhere)


def _sound_home(node: int, other: Inspection | None, to_other: Matching | None) -> list[str] | None:
    """Return the path of a node's parent on the other side, unless that is the root or bad."""
    if other is None or to_other is None or node not in to_other.forward:
        return None
    parent = other.tree.parent[to_other.forward[node]]
    return None if parent == ROOT or parent in other.bad else other.tree.path(parent)
