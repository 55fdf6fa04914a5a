"""How one capability stands in one assessment, and whether that is worse than in another."""

from collections.abc import Iterator

import attrs

from scopestore.comparison.assessments.inspection import Inspection
from scopestore.measures.similarity import name_key

_BAD = "forbidden-or-known-bad"
_UNWANTED = frozenset({_BAD, "near-match", "no-native-source", "missing-file"})


@attrs.frozen
class CapabilityState:
    """`features` counts the nodes under it. `faults` has its own, and those of its features."""

    present: bool
    expected: bool
    features: int = 0
    faults: tuple[str, ...] = ()

    def is_worse_than(self, earlier: "CapabilityState") -> bool:
        """Return whether it went missing, lost features or has a new fault.

        Dropping a faulty capability that nobody expects is no loss, and adding one is.
        """
        is_wanted = self.expected or _UNWANTED.isdisjoint(earlier.faults)
        if not self.present:
            return earlier.present and is_wanted
        if not earlier.present:
            return not (self.expected or _UNWANTED.isdisjoint(self.faults))
        if _BAD in earlier.faults:  # Whatever else is wrong with it adds nothing.
            return False
        has_new_fault = not set(self.faults) <= set(earlier.faults)
        return has_new_fault or (is_wanted and self.features < earlier.features)


def capability_state(inspection: Inspection, name: str) -> CapabilityState:
    """Return the state of a capability, given its name in the tree, the profile or a seed."""
    tree, standards, key = inspection.tree, inspection.standards, name_key(name)
    expected = [e for e in standards.expected if key in map(name_key, e.names)]
    if expected:
        nodes = {inspection.found[e] for e in expected if e in inspection.found}
    else:
        seeds = (seed for seed in standards.seeds if name_key(seed.pattern.capability) == key)
        rules = {key, *(name_key(seed.name) for seed in seeds)}
        nodes = set(filter(tree.is_own, tree.named([name])))
        nodes |= {hit.node for hit in inspection.hits if name_key(hit.rule) in rules}
    below = {part for node in nodes for part in tree.descendants(node)}
    faults = {fault for node in nodes for fault in _faults(inspection, node)}
    faults |= {f"feature-{fault}" for node in below for fault in _faults(inspection, node)}
    lacking = (e for e in standards.expected if e.parent in expected and e not in inspection.found)
    if nodes and any(lacking):
        faults.add("feature-missing")
    return CapabilityState(bool(nodes), bool(expected), len(below), tuple(sorted(faults)))


def known_capabilities(inspection: Inspection) -> set[str]:
    """Return the names that the tree, the profile and the seeds give to capabilities."""
    tree, standards = inspection.tree, inspection.standards
    return {
        *map(tree.name, tree.of_kind("capability")),
        *(e.item.name for e in standards.expected if e.kind == "capability"),
        *(rule.name for rule in standards.forbidden),
        *(seed.pattern.capability for seed in standards.seeds),
    }


def _faults(inspection: Inspection, node: int) -> Iterator[str]:
    expectation = inspection.expected_at.get(node)
    if node in inspection.bad:
        yield _BAD
    if node in inspection.near:
        yield "near-match"
    if expectation and node not in inspection.named:
        yield "renamed"
    if node in inspection.misplaced_by_profile:
        yield "misplaced"
    if expectation and expectation in inspection.unsupported:
        yield "without-expected-evidence"
    if not inspection.standards.source_roles.roles(inspection.tree, node):
        yield "no-evidence"
    yield from inspection.source_faults.get(node, ())
