"""What an analysis engine made of a repository."""

from typing import Any, Literal

import attrs

from scopestore.errors import InvalidValue
from scopestore.records.base import Part, Record

Mode = Literal[
    "deterministic-only",
    "llm-assisted",
    "agent-reviewed",
    "trusted-auto-review",
    "manual-review",
    "mixed",
]
Utility = Literal[
    "repo-owned",
    "facade",
    "adapter",
    "facade/adapter",
    "dependency",
    "tooling",
    "fixture",
    "schema-example",
    "mention-only",
]
TreeName = Literal["candidates", "approved"]

COMPONENTS = ("scanner", "generator", "ruleset", "schema")
MODES_WITH_A_MODEL = ("llm-assisted", "mixed")
OWN_UTILITIES = ("repo-owned", "facade", "adapter", "facade/adapter")

_PLACEHOLDERS = ("", "unknown", "none", "null", "n/a", "head")


@attrs.frozen(kw_only=True)
class SourceRef(Part):
    """A file cited as evidence, by its path from the repository's root."""

    path: str
    role: str | None = None
    line: int | None = None
    attributes: dict[str, Any] | None = None


@attrs.frozen(kw_only=True)
class Node(Part):
    """An ability, a capability or a feature. `attributes` holds whatever else the engine said."""

    name: str
    kind: str | None = None
    description: str | None = None
    utility: Utility | None = None
    sources: list[SourceRef] | None = None
    children: "list[Node] | None" = None
    attributes: dict[str, Any] | None = None

    def check(self) -> None:
        if not self.name.strip():
            raise InvalidValue("a name cannot be empty").inside("name")


attrs.resolve_types(Node)


@attrs.frozen(kw_only=True)
class Target(Part):
    """The repository that was analysed.

    `missing_files` has the cited paths that it lacks. It is unset if they were not looked up.
    """

    slug: str | None = None
    source: str | None = None
    commit: str | None = None
    branch: str | None = None
    dirty: bool | None = None
    missing_files: list[str] | None = None


@attrs.frozen(kw_only=True)
class Engine(Part):
    """The release that analysed it. `components` has versions, the `prompt`'s among them."""

    name: str | None = None
    version: str | None = None
    commit: str | None = None
    tag: str | None = None
    dirty: bool | None = None
    components: dict[str, str] | None = None


@attrs.frozen(kw_only=True)
class Ruling(Part):
    """What was decided about one candidate."""

    name: str
    decision: str | None = None
    reason: str | None = None
    attributes: dict[str, Any] | None = None


@attrs.frozen(kw_only=True)
class Review(Part):
    """The step from candidates to the approved tree."""

    status: Literal["pending", "done"] | None = None
    reviewer: str | None = None
    decisions: list[Ruling] | None = None
    notes: str | None = None
    attributes: dict[str, Any] | None = None


@attrs.frozen(kw_only=True)
class QualityGate(Part):
    """One of the engine's own checks."""

    name: str
    passed: bool | None = None
    detail: str | None = None
    attributes: dict[str, Any] | None = None


@attrs.frozen(kw_only=True)
class Assessment(Record):
    """One analysis of a repository by one engine release."""

    SCHEMA = "scopestore.assessment/1"

    candidates: list[Node] = attrs.field(repr=False)
    approved: list[Node] | None = attrs.field(default=None, repr=False)
    mode: Mode | None = None
    target: Target | None = None
    engine: Engine | None = None
    facts: Any = None
    chunks: Any = None
    rejected: list[Ruling] | None = None
    downgraded: list[Ruling] | None = None
    sources: list[SourceRef] | None = None
    review: Review | None = None
    quality_gates: list[QualityGate] | None = None
    attributes: dict[str, Any] | None = None

    @property
    def slug(self) -> str | None:
        return self.target.slug if self.target else None

    @property
    def missing_identity(self) -> list[str]:
        """The fields that it lacks to be bound to an engine release; none if it is bound."""
        engine = self.engine or Engine()
        needed = list(COMPONENTS)
        if self.mode in MODES_WITH_A_MODEL:
            needed.append("prompt")
        known = {
            "version": engine.version,
            "commit": engine.commit,
            "dirty": None if engine.dirty is None else "known",
            **{f"components.{name}": (engine.components or {}).get(name) for name in needed},
        }
        return [
            f"engine.{field}"
            for field, value in known.items()
            if (value or "").strip().casefold() in _PLACEHOLDERS
        ]

    @property
    def dirty(self) -> list[str]:
        """Which of `engine` and `target` had changes that no commit holds."""
        parts = {"engine": self.engine, "target": self.target}
        return [name for name, part in parts.items() if part and part.dirty]

    @property
    def trees(self) -> dict[TreeName, list[Node]]:
        if self.approved is None:
            return {"candidates": self.candidates}
        return {"candidates": self.candidates, "approved": self.approved}
