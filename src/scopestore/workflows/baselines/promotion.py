"""Storing records and pointing a name at one of them, all or nothing."""

from collections.abc import Sequence
from typing import Self

import attrs

from scopestore.canonical import short_id
from scopestore.errors import Conflict, InvalidInput, WrongUsage, quoted
from scopestore.records.codec import Sealed
from scopestore.records.history import BaselineMove
from scopestore.store import Store, database_of
from scopestore.store.names import check_name
from scopestore.store.redaction import redacted_among


@attrs.frozen
class Promotion:
    """What `--baseline NAME` and its options ask for. With no name, nothing moves."""

    name: str | None = None
    reason: str | None = None
    expect: str | None = None
    if_absent: bool = False
    allow_dirty: bool = False
    allow_rejected: bool = False

    def __attrs_post_init__(self) -> None:
        if self.name is not None:
            check_name(self.name)
        elif self.reason is not None or self.expect is not None or self.if_absent:
            raise WrongUsage(
                "--reason, --expect and --if-absent are about a baseline",
                hint="Name it with --baseline NAME.",
            )


@attrs.frozen
class Stored:
    """The ids to tell the user, and the move that the baseline now stands at."""

    ids: list[str]
    move: BaselineMove | None
    redacted: Sequence[str] = ()  # Given again, and not brought back.


@attrs.frozen
class Reading:
    """Where a name stood when it was read, so that it moves only from there."""

    name: str
    move: BaselineMove | None

    @classmethod
    def of(cls, store: Store, name: str) -> Self:
        check_name(name)
        return cls(name, store.baseline_move(name) if name in store else None)

    def confirm(self, store: Store, judged: Sequence[str]) -> None:
        """Call this in the transaction that moves the name. It may replace only what was judged."""
        now = self.of(store, self.name).move
        if now != self.move:
            problem = "has moved since it was read" + (
                f", to {short_id(now.target)}" if now else ""
            )
        elif now and now.target not in judged:
            problem = f"points at {short_id(now.target)}, which is not what was judged"
        else:
            return
        raise Conflict(
            f"baseline {quoted(self.name)} {problem}",
            hint=f"See `scopestore baseline log {self.name}`, and judge against it again.",
        )


def store_and_promote(
    store: Store, records: Sequence[Sealed], ids: list[str], promotion: Promotion
) -> Stored:
    if promotion.name is None:
        store.put_many(records)
        return Stored(ids, None, redacted_among(database_of(store), records))
    if len(ids) != 1:
        raise InvalidInput(
            f"a baseline points at one record, and there are {len(ids)}",
            hint="For repeats of a run, use `scopestore import`.",
        )
    expect = None if promotion.expect is None else store.resolve(promotion.expect)
    with store.transaction():
        store.put_many(records)
        move = store.set_baseline(
            promotion.name,
            ids[0],
            reason=promotion.reason,
            expect=expect,
            if_absent=promotion.if_absent,
            allow_dirty=promotion.allow_dirty,
            allow_rejected=promotion.allow_rejected,
        )
    return Stored(ids, move, redacted_among(database_of(store), records))
