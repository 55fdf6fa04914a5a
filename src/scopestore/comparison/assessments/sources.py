"""Gives each cited file a role, and derives a capability's utility from those roles."""

import re
from collections import Counter
from functools import cache

from scopestore.comparison.assessments.globs import globs
from scopestore.measures.figures import rounded
from scopestore.measures.flat_tree import Tree, clean_path
from scopestore.measures.similarity import stems
from scopestore.records.assessments import OWN_UTILITIES
from scopestore.records.profiles import PathRules
from scopestore.records.tree_comparison import CapabilityUtility

# Each role, and what a capability is if that is the best of its evidence. Best first.
UTILITY_BY_ROLE = {
    "source": "repo-owned",
    "dependency": "dependency",
    "tooling": "tooling",
    "schema-example": "schema-example",
    "fixtures": "fixture",
    "tests": "fixture",
    "vocabulary": "mention-only",
    "examples": "mention-only",
    "intent": "mention-only",
    "docs": "mention-only",
    "generated-scope": "mention-only",
}
NOTHING = "nothing"
GROUNDING_ROLES = frozenset({"source", "tests", "docs", "intent"})
_NEVER_SOURCE = ("examples", "tests", "fixtures")

# Folders and file names that mean the same in most repositories. The first that fits decides.
_CONVENTIONS = {
    role: re.compile(rf"(?:^|/)(?:{pattern})")
    for role, pattern in {
        "generated-scope": r"SCOPE\.md$",
        "intent": r"(INTENT|PRD|VISION)\.md$",
        "dependency": r"(vendor|third_party|node_modules)/|requirements[^/]*\.txt$|[^/]+\.lock$",
        "fixtures": r"(fixtures|testdata|__fixtures__)/|conftest\.py$",
        "tests": r"(tests?|__tests__)/|test_[^/]+$|[^/]+(_test|\.test|\.spec)\.\w+$",
        "examples": r"(examples?|samples)/",
        "docs": r"docs?/|[^/]+\.(md|rst)$",
        "tooling": r"\.(github|ci)/|Makefile$|Dockerfile$|docker-compose",
    }.items()
}
# By a word in the role that an engine gives. The first that fits decides.
_ROLE_WORDS = {
    role: frozenset(stems(words))
    for role, words in {
        "vocabulary": "vocabulary",
        "fixtures": "fixture",
        "tests": "test",
        "examples": "example sample",
        "intent": "intent",
        "generated-scope": "scope",
        "docs": "doc documentation readme",
        "dependency": "dependency vendored",
        "tooling": "tooling ci infrastructure",
    }.items()
}


class SourceRoles:
    """Gives each cited file its role: by the profile, else by the engine, else by convention."""

    def __init__(self, rules: PathRules | None) -> None:
        rules = rules or PathRules()
        self._native = globs(rules.native)
        self._names_native = bool(rules.native)
        self._ruled = {
            "vocabulary": globs(rules.vocabulary),
            "schema-example": globs(rules.schema_examples),
            "fixtures": globs(rules.fixtures),
            "dependency": globs(rules.dependencies),
            "tooling": globs(rules.optional_infrastructure),
        }
        self.role = cache(self._role)

    def roles(self, tree: Tree, node: int) -> set[str]:
        """Return the roles of the files that a node cites, or else of those its children cite."""
        if sources := tree.nodes[node].sources:
            return {self.role(ref.path, ref.role) for ref in sources}
        return {role for child in tree.children[node] for role in self.roles(tree, child)}

    def capabilities(self, tree: Tree) -> list[CapabilityUtility]:
        found = []
        for node in tree.of_kind("capability"):
            roles, claimed = self.roles(tree, node), tree.label(node)
            derived = next(
                (u for role, u in UTILITY_BY_ROLE.items() if role in roles), "mention-only"
            )
            disputed = _is_disputed(claimed, derived, roles)
            found.append(
                CapabilityUtility(
                    path=tree.path(node),
                    utility=claimed or derived,
                    claimed=claimed,
                    derived=derived,
                    disputed=disputed or None,
                )
            )
        return found

    def shares(self, tree: Tree) -> dict[str, float]:
        """Return the share of claims that cite each role. A claim may cite several."""
        claims = [self.roles(tree, node) for node in tree if tree.is_claim(node)]
        if not claims:
            return {}
        tally = Counter(role for roles in claims for role in roles or [NOTHING])
        return {role: rounded(tally[role] / len(claims)) for role in (*UTILITY_BY_ROLE, NOTHING)}

    def is_grounded(self, tree: Tree, node: int) -> bool:
        return not GROUNDING_ROLES.isdisjoint(self.roles(tree, node))

    def strength(self, tree: Tree, node: int) -> int:
        """Rank a node's best evidence: native source 3, other grounding 2, any file 1, none 0."""
        roles = self.roles(tree, node)
        if "source" in roles:
            return 3
        if roles & GROUNDING_ROLES:
            return 2
        return 1 if roles else 0

    def native_by_rule_alone(self, tree: Tree) -> list[str]:
        """Return the cited examples and tests that a `native` rule makes source."""
        refs = {(ref.path, ref.role) for node in tree.nodes for ref in node.sources or ()}
        native = {clean_path(path) for path, role in refs if self.role(path, role) == "source"}
        return sorted(path for path in native if _usual_role(path) in _NEVER_SOURCE)

    def _role(self, cited: str, stated: str | None) -> str:
        path = clean_path(cited)
        ruled = (role for role, matches in self._ruled.items() if matches(path))
        if role := next(ruled, None) or (stated and _stated_role(stated)):
            return role
        if self._native(path):
            return "source"
        return _usual_role(path) or ("tooling" if self._names_native else "source")


def _usual_role(path: str) -> str | None:
    return next((role for role, pattern in _CONVENTIONS.items() if pattern.search(path)), None)


def _is_disputed(claimed: str | None, derived: str, roles: set[str]) -> bool:
    if claimed in OWN_UTILITIES:
        return derived != "repo-owned"
    if claimed in ("dependency", "tooling"):  # Code that calls these is source too.
        return bool(roles) and derived not in ("repo-owned", "dependency", "tooling")
    return claimed is not None and derived == "repo-owned"


def _stated_role(stated: str) -> str | None:
    words = set(stems(stated))
    if "schema" in words and words <= {"schema", *_ROLE_WORDS["examples"]}:
        return "schema-example"
    return next((role for role, telling in _ROLE_WORDS.items() if words & telling), None)
