"""The measures that a verdict on trees rests on."""

from collections.abc import Collection
from itertools import chain
from typing import NamedTuple

from scopestore.comparison.assessments.inspection import Inspection, Standards
from scopestore.measures.figures import rounded
from scopestore.records.assessments import OWN_UTILITIES
from scopestore.records.comparison import Change
from scopestore.records.tree_comparison import AssessedSide, TreeMeasure

# Fewer is better. The rest are shares.
_COUNTS = ("forbidden", "known_bad", "misplaced", "overbroad_claims", "missing_files")


class Measured(NamedTuple):
    inspection: Inspection
    side: AssessedSide
    shared: Collection[int]  # Its nodes that the other side has too.


def measured_alone(inspection: Inspection) -> Measured:
    return Measured(inspection, inspection.side(None, None, is_new=True), list(inspection.tree))


def measures_alone(inspection: Inspection) -> list[TreeMeasure]:
    """Return one assessment's measures for a history, in which citing nothing must show too."""
    alone = measured_alone(inspection)
    return tree_measures(None, alone, inspection.standards, always_sources=True)


def tree_measures(
    old: Measured | None, new: Measured, standards: Standards, *, always_sources: bool = False
) -> list[TreeMeasure]:
    """Return the measures that apply to these trees.

    There is no coverage without a profile, and no measure of sources where neither side cites any,
    unless `always_sources` is set.
    """
    sides = [old, new] if old else [new]
    cites = always_sources or any(measured.inspection.cites_anything for measured in sides)
    before = _values(old, standards, cites) if old else {}
    return [
        TreeMeasure(
            name=name,
            is_share=name not in _COUNTS,
            baseline=before.get(name),
            challenger=value,
            change=change_of(name, before.get(name), value),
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
        own_claims = [node for node in shared if tree.is_claim(node) and tree.is_own(node)]
        native = sum("source" in source_roles.roles(tree, node) for node in own_claims)
        values["native_claims"] = _share(native, len(own_claims))
        faults = inspection.source_faults.values()
        values["overbroad_claims"] = sum("cites-everything" in found for found in faults)
        if inspection.missing_files is not None:
            values["missing_files"] = len(inspection.missing_files.intersection(chain(*tree.cited)))
    return values


def _share(part: int, whole: int) -> float | None:
    return rounded(part / whole) if whole else None


def change_of(name: str, before: float | None, after: float | None) -> Change:
    """Return which way a measure went."""
    if before is None or after is None:
        return "unknown"
    if before == after:
        return "none"
    return "better" if (after < before) == (name in _COUNTS) else "worse"
