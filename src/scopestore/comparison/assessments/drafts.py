"""A profile or a seed's pattern, drawn from an assessment."""

from typing import get_args

from scopestore.comparison.assessments import flags
from scopestore.comparison.assessments.globs import literal
from scopestore.comparison.assessments.sources import SourceRoles
from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.measures.flat_tree import ROOT, Tree, clean_path, kind_below
from scopestore.records.assessments import Assessment
from scopestore.records.profiles import Expected, Forbidden, Kind, Pattern, Profile

_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}


def draft_profile(assessment: Assessment) -> Profile:
    """Return a profile that expects what the assessment presents as its own.

    A capability is left out if its evidence says otherwise.
    """
    tree = Tree(assessment.candidates if assessment.approved is None else assessment.approved)
    source_roles = SourceRoles(None)

    def sources(node: int) -> list[str]:
        refs = tree.nodes[node].sources or ()
        native = {ref.path for ref in refs if source_roles.role(ref.path, ref.role) == "source"}
        return sorted(literal(clean_path(path)) for path in native)

    def expected(parent: int) -> list[Expected] | None:
        return [
            Expected(
                name=tree.name(node),
                kind=kind(node),
                evidence=sources(node) or None,
                children=expected(node),
            )
            for node in tree.children[parent]
            if tree.is_own(node) and (tree.kinds[node] != "capability" or may_be_native(node))
        ] or None

    def kind(node: int) -> Kind | None:
        """Return the kind to state for a node, or None where it is the usual one.

        It is always stated at the top, where a bare name would be read as a capability.
        """
        parent = tree.parent[node]
        is_usual = parent != ROOT and tree.kinds[node] == kind_below(tree.kinds[parent])
        return None if is_usual else _KINDS.get(tree.kinds[node])

    def may_be_native(node: int) -> bool:
        roles = source_roles.roles(tree, node)
        return not roles or "source" in roles

    return Profile(target=assessment.slug, expected=expected(ROOT))


def bad_capability(assessment: Assessment, profile: Profile | None) -> Forbidden | None:
    """Return the forbidden node, by its name in the assessment, if there is exactly one."""
    if profile is None or not profile.forbidden:
        return None
    hits = {
        tree.name(hit.node): hit.explanation
        for tree in map(Tree, assessment.trees.values())
        for hit in flags.forbidden(tree, profile.forbidden, ())
        if not hit.is_near
    }
    found = [Forbidden(name=name, reason=reason) for name, reason in hits.items()]
    return found[0] if len(found) == 1 else None


def draft_pattern(assessment: Assessment, given: Pattern) -> Pattern:
    """Fill in what is not given: the features under the capability, and the files only it cites."""
    trees = [Tree(tops) for tops in reversed(assessment.trees.values())]  # Approved first.
    for tree in trees:
        if nodes := tree.named([given.capability]):
            node = nodes[0]
            others = (other for other in tree.of_kind("capability") if other != node)
            evidence = tree.cited[node].difference(*(tree.cited[other] for other in others))
            features = sorted({tree.name(child) for child in tree.children[node]})
            for name in given.features or ():
                if not tree.named([name]):
                    message = f"the assessment has no feature named {quoted(name)}"
                    raise InvalidInput(message, hint=suggestion(name, features))
            return Pattern(
                capability=tree.name(node),
                features=(features if given.features is None else given.features) or None,
                evidence=(sorted(evidence) if given.evidence is None else given.evidence) or None,
            )
    raise InvalidInput(
        f"the assessment has no node named {quoted(given.capability)}",
        hint=suggestion(given.capability, capability_names(assessment)),
    )


def capability_names(assessment: Assessment) -> set[str]:
    trees = map(Tree, assessment.trees.values())
    return {tree.name(node) for tree in trees for node in tree.of_kind("capability")}
