"""What an assessment is judged by: the tree that it should have, and mistakes not to repeat."""

from typing import Literal

import attrs

from scopestore.errors import InvalidValue
from scopestore.records.base import Part, Record

Kind = Literal["ability", "capability", "feature"]

PROFILE_PREFIX = "profile/"
SEED_PREFIX = "known-bad/"


@attrs.frozen(kw_only=True)
class Expected(Part):
    """A node that should be found, by its name or an alias, citing files that match `evidence`."""

    name: str
    kind: Kind | None = None
    aliases: list[str] | None = None
    evidence: list[str] | None = None
    children: "list[Expected] | None" = None


attrs.resolve_types(Expected)


@attrs.frozen(kw_only=True)
class Forbidden(Part):
    """A capability that must not be presented as the repository's own."""

    name: str
    reason: str
    aliases: list[str] | None = None


@attrs.frozen(kw_only=True)
class PathRules(Part):
    """Globs that say what a file is. Any other rule wins over `native`."""

    native: list[str] | None = None
    dependencies: list[str] | None = None
    fixtures: list[str] | None = None
    vocabulary: list[str] | None = None
    schema_examples: list[str] | None = None
    optional_infrastructure: list[str] | None = None


@attrs.frozen(kw_only=True)
class Profile(Record):
    """The hierarchy that an assessment of one repository should have."""

    SCHEMA = "scopestore.profile/1"
    RELATIONS = ("supersedes", "decision")

    target: str | None = None
    description: str | None = None
    expected: list[Expected] | None = None
    forbidden: list[Forbidden] | None = None
    paths: PathRules | None = None

    def check(self) -> None:
        super().check()
        if not (self.expected or self.forbidden or self.paths):
            raise InvalidValue(
                "the profile says nothing", hint="Give it `expected`, `forbidden` or `paths`."
            )


@attrs.frozen(kw_only=True)
class Pattern(Part):
    """A bad capability, the features wrongly under it, and the evidence wrongly cited for it."""

    capability: str
    features: list[str] | None = None
    evidence: list[str] | None = None


@attrs.frozen(kw_only=True)
class RegressionSeed(Record):
    """A known-bad assessment, why it is bad, and its pattern."""

    SCHEMA = "scopestore.regression-seed/1"
    RELATIONS = REQUIRED_RELATIONS = ("assessment",)

    name: str
    polarity: Literal["negative"]
    explanation: str
    pattern: Pattern
    target: str | None = None
