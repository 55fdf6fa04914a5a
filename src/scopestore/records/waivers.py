"""Losses that a team has accepted, and what each acceptance covered."""

import math
from datetime import date

import attrs

from scopestore.errors import InvalidValue, quoted
from scopestore.records.base import Part

_NAMED = 3


@attrs.frozen(kw_only=True)
class Waiver(Part):
    """Some cases, or a loss of up to `max_loss` on a score or a slice, that no verdict counts."""

    reason: str
    cases: str | list[str] | None = None
    score: str | None = None
    slice: str | None = None
    max_loss: float | None = None
    until: str | None = None

    @property
    def patterns(self) -> list[str]:
        return [self.cases] if isinstance(self.cases, str) else self.cases or []

    @property
    def subject(self) -> str:
        """What it is about, in a few words."""
        if not self.patterns:
            return " on ".join(filter(None, [self.score, self.slice]))
        more = len(self.patterns) - _NAMED
        return ", ".join(self.patterns[:_NAMED]) + (f" and {more:,} more" if more > 0 else "")

    def has_expired(self, today: date) -> bool:
        return self.until is not None and date.fromisoformat(self.until) < today

    def check(self) -> None:
        if not self.reason.strip():
            raise InvalidValue("a waiver must say why", hint="Give it a reason.").inside("reason")
        is_of_a_loss = self.score is not None or self.slice is not None
        if bool(self.patterns) == is_of_a_loss:
            hint = "Give `cases`; or else a `score`, a `slice` or both, with `max_loss`."
            raise InvalidValue("a waiver is of cases or of a loss, and not of both", hint=hint)
        if is_of_a_loss != (self.max_loss is not None):
            hint = "Write 2 points of a rate as max_loss = 0.02."
            problem = InvalidValue("a score or a slice takes this, and cases do not", hint=hint)
            raise problem.inside("max_loss")
        if not 0 <= (self.max_loss or 0) < math.inf:
            raise InvalidValue("expected a number from 0 up").inside("max_loss")
        if self.slice is not None and "=" not in self.slice:
            hint = 'Write it like "language=de".'
            raise InvalidValue(f"{quoted(self.slice)} has no value", hint=hint).inside("slice")
        try:
            self.has_expired(date.min)
        except ValueError:
            problem = InvalidValue(f"{quoted(self.until)} is not a date", hint="Write 2027-03-01.")
            raise problem.inside("until") from None


@attrs.frozen(kw_only=True)
class Waived(Part):
    """What one waiver took out of a verdict. `missing` includes unscored and edited cases."""

    waiver: Waiver
    cases: int
    regressed: list[str] | None = None
    errored: list[str] | None = None
    missing: list[str] | None = None
    losses: dict[str, float] | None = None

    @property
    def had_effect(self) -> bool:
        return bool(self.regressed or self.errored or self.missing or self.losses)
