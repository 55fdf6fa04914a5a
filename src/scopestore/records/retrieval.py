"""Retrieval cases: what is asked of a retriever, and what it must and must not return."""

from typing import Any

import attrs

from scopestore.errors import InvalidValue, quoted
from scopestore.records.base import Part, Record, set_fields

_ANSWER = ("required", "forbidden", "tiers")


@attrs.frozen(kw_only=True)
class RetrievalCase(Part):
    """One request. `tiers` has the tier that a required item is expected in."""

    id: str
    query: str | None = None
    task: str | None = None
    intent: str | None = None
    target: str | None = None
    dir: str | None = None
    budget: int | None = None
    note: str | None = None
    tags: list[str] | dict[str, str | list[str]] | None = None
    required: list[str] | None = None
    forbidden: list[str] | None = None
    tiers: dict[str, str] | None = None

    def request(self) -> dict[str, Any]:
        """Return the fields that a retriever may see: all but the expected answer."""
        return {name: value for name, value in set_fields(self).items() if name not in _ANSWER}

    def check(self) -> None:
        required = set(self.required or ())
        if not self.id.strip():
            raise InvalidValue("a case id cannot be empty").inside("id")
        if self.query and self.task:
            raise InvalidValue("the case has a query and a task", hint="Keep one.").inside("task")
        if not (self.query or self.task or self.target):
            raise InvalidValue("the case asks nothing", hint="Give it a query, a task or a target.")
        if not (required or self.forbidden or (self.note or "").strip()):
            hint = "List `required` or `forbidden` items, or say why not in a `note`."
            raise InvalidValue("the case expects nothing and has no note", hint=hint)
        if self.budget is not None and self.budget < 0:
            raise InvalidValue(f"{self.budget} is negative", hint="Give tokens.").inside("budget")
        for position, item in enumerate(self.forbidden or ()):
            if item in required:
                problem = f"{quoted(item)} is both required and forbidden"
                raise InvalidValue(problem, hint="Keep one.").inside("forbidden", position)
        if not_required := (self.tiers or {}).keys() - required:
            item = min(not_required)
            problem = f"{quoted(item)} has a tier and is not required"
            raise InvalidValue(problem, hint="Add it to `required`.").inside("tiers", item)


@attrs.frozen(kw_only=True)
class CaseSet(Record):
    """A version of a team's retrieval cases, in order of id."""

    SCHEMA = "scopestore.case-set/1"
    RELATIONS = ()

    cases: list[RetrievalCase] = attrs.field(repr=False)
