"""Deleting and renaming a name. Both are moves, so nothing leaves its history."""

import attrs

from scopestore.errors import Conflict, InvalidInput, Unavailable, quoted
from scopestore.option_names import option
from scopestore.records.history import BaselineMove, timestamp
from scopestore.records.profiles import PROFILE_PREFIX, SEED_PREFIX
from scopestore.store import baselines, partial
from scopestore.store.database import Database

_RESERVED = (PROFILE_PREFIX, SEED_PREFIX)


def delete(
    database: Database, name: str, *, by: str | None, reason: str | None, expected: str | None
) -> BaselineMove:
    baselines.live_head(database, name)  # A wrong name should not create a store.
    if name.startswith(PROFILE_PREFIX) and not (reason or "").strip():
        raise InvalidInput(
            f"deleting {quoted(name)} changes how assessments are judged",
            hint=f"Say why with {option('reason', 'TEXT')}.",
        )
    with database.transaction():
        current = baselines.live_head(database, name)
        baselines.check_expected(name, current, expected)
        return baselines.append(database, _deletion(current, by, reason))


def rename(
    database: Database,
    old: str,
    new: str,
    *,
    by: str | None,
    reason: str | None,
    expected: str | None,
) -> BaselineMove:
    """Delete `old` and start `new` where it stood, in one transaction. Return the move of `new`."""
    baselines.live_head(database, old)
    if old.startswith(_RESERVED) or new.startswith(_RESERVED):
        raise InvalidInput(
            f"names under {SEED_PREFIX} and {PROFILE_PREFIX} are part of the seed or the profile, "
            "and cannot be given by a rename or changed by one",
            hint="Use `scopestore seed add` or `profile set`, and then delete the old name.",
        )
    with database.transaction():
        current, displaced = baselines.live_head(database, old), baselines.head(database, new)
        baselines.check_expected(old, current, expected)
        if displaced and not displaced.deleted:
            hint = "Choose another name, or delete that one first."
            raise Conflict(f"baseline {quoted(new)} exists already", hint=hint)
        deletion = attrs.evolve(_deletion(current, by, reason), renamed_to=new)
        # Not under `previous`: earlier releases take another name's move there for damage.
        links = {"target": [current.target], "decision": [current.id]}
        if displaced:
            links["previous"] = [displaced.id]
        arrival = BaselineMove(
            name=new,
            at=deletion.at,
            by=by,
            reason=reason,
            dirty=current.dirty,
            rejected=current.rejected,
            renamed_from=old,
            links=links,
        )
        try:
            partial.require_history(database, "a rename", old)
        except Unavailable:
            partial.mark(database, [new], shallow=True)
        baselines.append(database, deletion)
        return baselines.append(database, arrival)


def _deletion(current: BaselineMove, by: str | None, reason: str | None) -> BaselineMove:
    """Return the move that deletes a name.

    A release that knows no deletions goes by the `target` link, so that is chosen to let nothing
    pass there: a baseline points at a move, which cannot be compared, and a seed or a profile
    still applies.
    """
    target = current.target if current.name.startswith(_RESERVED) else current.id
    return BaselineMove(
        name=current.name,
        at=timestamp(),
        by=by,
        reason=reason,
        deleted=True,
        last_target=current.target,
        links={"target": [target], "previous": [current.id]},
    )
