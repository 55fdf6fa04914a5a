"""The measures that a verdict on trees rests on."""

from collections.abc import Collection
from typing import NamedTuple

from scopestore.comparison.assessments.inspection import Inspection, Standards
from scopestore.measures.figures import rounded
from scopestore.records.assessments import OWN_UTILITIES
from scopestore.records.comparison import Change
from scopestore.records.tree_comparison import AssessedSide, TreeMeasure

_COUNTS = ("forbidden", "known_bad", "misplaced")  # Fewer is better. The rest are shares.


class Measured(NamedTuple):
    inspection: Inspection
    side: AssessedSide
    shared: Collection[int]  # Its nodes that the other side has too.


def tree_measures(old: Measured | None, new: Measured, standards: Standards) -> list[TreeMeasure]:
    """Return the measures that apply to these trees.

    There is no coverage without a profile, and no precision without sources.
    """
    sides = [old, new] if old else [new]
    cites = any(any(measured.inspection.tree.cited) for measured in sides)
    before = _values(old, standards, cites) if old else {}
    return [
        TreeMeasure(
            name=name,
            is_share=name not in _COUNTS,
            baseline=before.get(name),
            challenger=value,
            change=_change(before.get(name), value, fewer_is_better=name in _COUNTS),
        )
        for name, value in _values(new, standards, cites).items()
    ]


def _values(measured: Measured, standards: Standards, cites: bool) -> dict[str, float | None]:
    inspection, side, shared = measured
    values: dict[str, float | None] = {}
    if standards.expected:
        values["coverage"] = _share(len(inspection.found), len(standards.expected))
    if with_evidence := [e for e in standards.expected if e.item.evidence]:
        supported = sum(e in inspection.found for e in with_evidence) - len(inspection.unsupported)
        values["expected_evidence"] = _share(supported, len(with_evidence))
    if standards.forbidden:
        values["forbidden"] = len(side.forbidden)
    if standards.seeds:
        values["known_bad"] = len(side.known_bad)
    if standards.expected or standards.forbidden or standards.seeds:
        values["misplaced"] = len(side.misplaced)
    if cites:
        own = [found for found in side.capabilities if found.claimed in (None, *OWN_UTILITIES)]
        values["native_precision"] = _share(sum(f.derived == "repo-owned" for f in own), len(own))
        # Over shared nodes alone, or losing a claim that cited nothing would count as a gain.
        tree, source_roles = inspection.tree, standards.source_roles
        claims = [source_roles.is_grounded(tree, n) for n in shared if tree.is_claim(n)]
        values["grounded_claims"] = _share(sum(claims), len(claims))
    return values


def _share(part: int, whole: int) -> float | None:
    return rounded(part / whole) if whole else None


def _change(before: float | None, after: float | None, *, fewer_is_better: bool) -> Change:
    if before is None or after is None:
        return "unknown"
    if before == after:
        return "none"
    return "better" if (after < before) == fewer_is_better else "worse"
