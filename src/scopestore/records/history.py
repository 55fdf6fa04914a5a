"""Who did what and when. These are the only records that hold a clock or a user."""

from datetime import UTC, datetime
from typing import Literal

import attrs

from scopestore.canonical import ID_PATTERN
from scopestore.errors import InvalidValue, quoted
from scopestore.records.base import Links, Record
from scopestore.records.runs import Code

Action = Literal["import", "compare", "gate", "refusal"]
Judgement = Literal["preferred", "tied", "rejected", "superseded", "needs-human"]


@attrs.frozen(kw_only=True)
class _Event(Record):
    at: str
    by: str | None = None

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.at)

    def check(self) -> None:
        super().check()
        try:
            has_zone = self.time.tzinfo is not None
        except ValueError:
            has_zone = False
        if not has_zone:
            raise InvalidValue(
                f"{quoted(self.at)} is not a time with a zone",
                hint="Write it like 2026-03-01T09:30:00Z.",
            ).inside("at")


@attrs.frozen(kw_only=True)
class Receipt(_Event):
    """An import, a comparison or a gate took place.

    Or a promotion was refused: the `blocked` runs failed against the move that is the subject.
    `system` is the subject's label in its files, and `repeat_files` has each of its runs' file.
    """

    SCHEMA = "scopestore.receipt/1"
    RELATIONS = ("subject", "via", "blocked")
    REQUIRED_RELATIONS = ("subject",)

    action: Action
    files: list[str] | None = None
    system: str | None = None
    repeat_files: list[str] | None = None
    code: Code | None = None
    ci_job: str | None = None


@attrs.frozen(kw_only=True)
class BaselineMove(_Event):
    """A name was pointed at a record, deleted or renamed.

    A rename is two moves: the deletion of the old name, with `renamed_to`, and a move of the new
    one, with `renamed_from`, whose `decision` is the move that the old name stood at.
    """

    SCHEMA = "scopestore.baseline-move/1"
    RELATIONS = ("target", "previous", "decision")
    REQUIRED_RELATIONS = ("target",)

    name: str
    reason: str | None = None
    dirty: bool | None = None  # The target came from uncommitted changes, and that was allowed.
    rejected: bool | None = None  # The target stood rejected, and that was overruled.
    deleted: bool | None = None
    last_target: str | None = None  # What a deleted name pointed at.
    renamed_to: str | None = None
    renamed_from: str | None = None

    @property
    def target(self) -> str:
        """The id that the name points at after this move; or before it, if it is `deleted`."""
        return self.last_target or self.linked("target")[0]

    @property
    def previous(self) -> str | None:
        """The id of the move before this one."""
        return next(iter(self.linked("previous")), None)

    @property
    def earlier(self) -> str | None:
        """The id of the move before this one, under the old name if this one is a rename."""
        return self.linked("decision")[0] if self.renamed_from else self.previous

    @property
    def is_deletion_or_rename(self) -> bool:
        """Whether it concerns only the name, and so chose no target."""
        return bool(self.deleted or self.renamed_from)

    def check(self) -> None:
        super().check()
        if self.deleted and not ID_PATTERN.fullmatch(self.last_target or ""):
            raise InvalidValue("a deletion needs the id that it left").inside("last_target")
        if not self.deleted and (self.last_target or self.renamed_to):
            raise InvalidValue("last_target and renamed_to are for a deletion").inside("deleted")
        if self.renamed_from and (self.deleted or not self.linked("decision")):
            problem = "a rename links to the old name's move under decision, and is no deletion"
            raise InvalidValue(problem).inside("renamed_from")


@attrs.frozen(kw_only=True)
class Outcome(_Event):
    """A judgement of the first `subject`. The second, if any, is what it was set against."""

    SCHEMA = "scopestore.outcome/1"
    RELATIONS = ("subject", "comparison", "supersedes")
    REQUIRED_RELATIONS = ("subject",)

    judgement: Judgement
    decider: Literal["person", "agent"]
    notes: str | None = None
    accepts: list[str] | None = None  # The cases whose loss up to the subject is no slide.

    @property
    def subject(self) -> str:
        return self.linked("subject")[0]

    @property
    def rival(self) -> str | None:
        return next(iter(self.linked("subject")[1:]), None)

    def favours(self, record_id: str) -> bool:
        """Whether it gives grounds for making a record the baseline."""
        if self.judgement == "tied":
            return record_id in self.linked("subject")
        return self.judgement == "preferred" and record_id == self.subject

    def rejects(self, record_id: str) -> bool:
        return self.judgement == "rejected" and record_id == self.subject

    def shares_question(self, other: "Outcome") -> bool:
        """Whether both outcomes are about the same records."""
        return set(self.linked("subject")) == set(other.linked("subject"))

    def contradicts(self, other: "Outcome") -> bool:
        """Whether two outcomes disagree.

        Preferring the old side agrees with rejecting the new. `needs-human` contradicts nothing.
        """
        judgements = {self.judgement, other.judgement}
        if "needs-human" in judgements or judgements <= {"rejected", "superseded"}:
            return False
        if self.shares_question(other):
            return self._winner() != other._winner()
        is_opposed = "rejected" in judgements and bool(judgements & {"preferred", "tied"})
        return is_opposed and self.subject == other.subject

    def _winner(self) -> str | None:
        return {"preferred": self.subject, "tied": "both"}.get(self.judgement, self.rival)


@attrs.frozen(kw_only=True)
class Redaction(_Event):
    """The body of the `subject` was removed. Its schema and links are kept here."""

    SCHEMA = "scopestore.redaction/1"
    RELATIONS = REQUIRED_RELATIONS = ("subject",)

    reason: str
    subject_schema: str
    subject_links: Links | None = None

    @property
    def subject(self) -> str:
        return self.linked("subject")[0]

    def check(self) -> None:
        super().check()
        if len(self.linked("subject")) > 1:
            raise InvalidValue("a redaction has one subject").inside("links", "subject")
        Record(links=self.subject_links).check()
        if self.subject_schema in UNREDACTABLE:
            hint = "The history of baselines, and of redactions, rests on them."
            raise InvalidValue("baseline moves and redactions cannot be redacted", hint=hint)


UNREDACTABLE = (BaselineMove.SCHEMA, Redaction.SCHEMA)


def timestamp(time: datetime | None = None) -> str:
    """A time, by default now, as records write it."""
    utc = (time or datetime.now(UTC)).astimezone(UTC)
    return utc.isoformat(timespec="milliseconds").replace("+00:00", "Z")
