"""The grounds of a verdict on assessments."""

from typing import Literal

import attrs

from scopestore.records.assessments import Engine, Mode, Target, TreeName
from scopestore.records.base import Part
from scopestore.records.comparison import Change, Comparison

ChangeKind = Literal["added", "removed", "renamed", "moved"]
UnexplainedKind = Literal["added", "removed", "renamed", "moved", "relabelled", "other-evidence"]
SourceFault = Literal["no-native-source", "missing-file", "cites-everything"]
LossKind = Literal[
    "misplaced",
    "expected-evidence",
    "no-evidence",
    "no-native-source",
    "missing-file",
    "cites-everything",
]

_LABELS = {
    "coverage": "expected nodes found",
    "expected_evidence": "expected evidence cited",
    "forbidden": "forbidden capabilities",
    "known_bad": "known-bad patterns",
    "misplaced": "nodes under a wrong parent",
    "native_precision": "own capabilities that hold up",
    "grounded_claims": "claims with solid sources",
    "native_claims": "claims with native source",
    "overbroad_claims": "claims that cite everything",
    "missing_files": "cited files that are missing",
}


@attrs.frozen(kw_only=True)
class TreeSettings(Part):
    """What the caller overrode."""

    tree: TreeName | None = None
    allow_unbound: bool | None = None


@attrs.frozen(kw_only=True)
class TreeChange(Part):
    """One change to one node. A path is the list of names from the root."""

    change: ChangeKind
    old_path: list[str] | None
    new_path: list[str] | None
    doubtful: bool | None = None


@attrs.frozen(kw_only=True)
class TreeMeasure(Part):
    """A share or a count on each side; null where it is unknown."""

    name: str
    is_share: bool
    baseline: float | None
    challenger: float | None
    change: Change

    @property
    def label(self) -> str:
        """What it measures, in a few words. Reports and options go by its `name`."""
        return _LABELS.get(self.name, self.name)


@attrs.frozen(kw_only=True)
class Flag(Part):
    """A node that a profile forbids, or that repeats a seed's pattern."""

    rule: str
    explanation: str
    path: list[str]
    trees: list[TreeName]
    matched_by: list[str]


@attrs.frozen(kw_only=True)
class Misplaced(Part):
    """A node under the wrong parent. Where it belongs is null if nothing says."""

    path: list[str]
    belongs_under: list[str] | None


@attrs.frozen(kw_only=True)
class CapabilityUtility(Part):
    """What the engine says that a capability is, and what its evidence shows."""

    path: list[str]
    utility: str
    derived: str
    claimed: str | None = None
    disputed: bool | None = None


@attrs.frozen(kw_only=True)
class Absent(Part):
    """Something that the profile expects, by its path in the profile."""

    path: list[str]
    kind: str
    lost: bool | None = None  # The baseline has it.


@attrs.frozen(kw_only=True)
class Inferred(Part):
    """A node taken to be one that the profile expects, by its evidence and not its name."""

    path: list[str]
    expected: list[str]


@attrs.frozen(kw_only=True)
class WeakSource(Part):
    """A node whose evidence does not carry it. `files` are the missing ones that it cites."""

    path: list[str]
    fault: SourceFault
    files: list[str] | None = None


@attrs.frozen(kw_only=True)
class Loss(Part):
    """One way in which a node of the challenger is worse than in the baseline."""

    path: list[str]
    kind: LossKind


@attrs.frozen(kw_only=True)
class Unexplained(Part):
    """A change that no profile or seed accounts for. A removed node has its old path."""

    path: list[str]
    change: UnexplainedKind


@attrs.frozen(kw_only=True)
class AssessedSide(Part):
    """Who made one side, and what was found in it."""

    nodes: int
    missing_identity: list[str]
    dirty: list[str]
    forbidden: list[Flag]
    known_bad: list[Flag]
    misplaced: list[Misplaced]
    missing: list[Absent]
    unsupported: list[list[str]]
    inferred: list[Inferred]
    capabilities: list[CapabilityUtility]
    source_refs: dict[str, float]
    mode: Mode | None = None
    engine: Engine | None = None
    target: Target | None = None
    near_matches: list[Flag] | None = None
    weak_sources: list[WeakSource] | None = None


@attrs.frozen(kw_only=True, repr=False)
class AssessmentComparison(Comparison):
    """Whether a new tree beats the old. With no `baseline`, one assessment was checked alone."""

    REQUIRED_RELATIONS = ("challenger",)

    settings: TreeSettings
    tree: TreeName
    changes: list[TreeChange]
    measures: list[TreeMeasure]
    challenger: AssessedSide
    baseline: AssessedSide | None = None
    losses: list[Loss] | None = None
    unexplained: list[Unexplained] | None = None
