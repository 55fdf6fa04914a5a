"""Who did what and when. These are the only records that hold a clock or a user."""

from datetime import UTC, datetime
from typing import Literal

import attrs

from scopestore.errors import InvalidValue, quoted
from scopestore.records.base import Record
from scopestore.records.runs import Code

Action = Literal["import", "compare", "gate"]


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
    """An import, a comparison or a gate took place."""

    SCHEMA = "scopestore.receipt/1"
    RELATIONS = ("subject", "via")
    REQUIRED_RELATIONS = ("subject",)

    action: Action
    files: list[str] | None = None
    code: Code | None = None
    ci_job: str | None = None


@attrs.frozen(kw_only=True)
class BaselineMove(_Event):
    """A name was pointed at a record."""

    SCHEMA = "scopestore.baseline-move/1"
    RELATIONS = ("target", "previous", "decision")
    REQUIRED_RELATIONS = ("target",)

    name: str
    reason: str | None = None
    dirty: bool | None = None  # The target came from uncommitted changes, and that was allowed.

    @property
    def target(self) -> str:
        """The id that the name points at after this move."""
        return self.linked("target")[0]

    @property
    def previous(self) -> str | None:
        """The id of the move before this one."""
        return next(iter(self.linked("previous")), None)


def timestamp(time: datetime | None = None) -> str:
    """A time, by default now, as records write it."""
    utc = (time or datetime.now(UTC)).astimezone(UTC)
    return utc.isoformat(timespec="milliseconds").replace("+00:00", "Z")
