"""What may not become a baseline."""

from collections.abc import Sequence

from scopestore.canonical import short_id
from scopestore.errors import InvalidInput, quoted
from scopestore.option_names import option
from scopestore.records.assessments import Assessment
from scopestore.records.base import Record
from scopestore.records.codec import decode
from scopestore.records.history import BaselineMove
from scopestore.records.profiles import PROFILE_PREFIX, SEED_PREFIX, Profile, RegressionSeed
from scopestore.store import catalogue, objects, outcomes
from scopestore.store.database import Database
from scopestore.store.retired_seeds import seeds_marking

_GUARDED = (Assessment.SCHEMA, Profile.SCHEMA, RegressionSeed.SCHEMA)


def check_move(
    database: Database, name: str, current: BaselineMove | None, target: str, *, allow_dirty: bool
) -> bool:
    """Refuse a move that breaks a rule. Returns whether the target is dirty."""
    if objects.state(database, target) != "held":
        raise objects.why_unreadable(database, target)
    record = _guarded(database, target)
    if isinstance(record, RegressionSeed) != name.startswith(SEED_PREFIX):
        raise InvalidInput(
            f"names under {SEED_PREFIX} are for regression seeds, and a seed can have no other",
            hint="`scopestore seed add` makes a seed and names it.",
        )
    if name.startswith(PROFILE_PREFIX) and not isinstance(record, Profile):
        raise InvalidInput(
            f"names under {PROFILE_PREFIX} are for profiles", hint="Choose another name."
        )
    if isinstance(record, Profile) and current and current.target != target:
        follows = current.target in record.linked("supersedes") and record.linked("decision")
        if not follows and isinstance(_guarded(database, current.target), Profile):
            raise InvalidInput(
                f"a profile that replaces {quoted(name)} must link to it, and to the decision why",
                hint="Use `scopestore profile set FILE --reason TEXT`.",
            )
    if not isinstance(record, Assessment):
        return False
    _refuse_known_bad(database, target)
    if record.dirty and not allow_dirty:
        raise InvalidInput(
            f"the {' and '.join(record.dirty)} of {short_id(target)} had uncommitted changes",
            hint=f"Commit them and assess again, or add {option('allow_dirty', True)}.",
        )
    return bool(record.dirty)


def check_rejection(
    database: Database, target: str, *, allowed: bool, reason: str | None, undone: Sequence[str]
) -> bool:
    """Refuse a rejected target, unless that is overruled with a reason. Return if it is rejected.

    `undone` are outcomes superseded in this very transaction, which still count.
    """
    rejections = [
        earlier
        for earlier in outcomes.decisions(database, target)
        if earlier.may_reject(target) and (earlier.is_live or earlier.id in undone)
    ]
    if rejections and not (allowed and (reason or "").strip()):
        stands = "stands" if rejections[-1].outcome else "may stand"
        overrule = f"{option('allow_rejected', True)} and {option('reason', 'TEXT')}"
        raise InvalidInput(
            f"{short_id(target)} {stands} rejected, by outcome {short_id(rejections[-1].id)}",
            hint=f"To make it a baseline all the same, add {overrule}.",
        )
    return bool(rejections)


def _refuse_known_bad(database: Database, target: str) -> None:
    seeds = seeds_marking(database, target)
    if not seeds:
        return
    seed = _guarded(database, seeds[0])
    seed_ref = SEED_PREFIX + seed.name if isinstance(seed, RegressionSeed) else short_id(seeds[0])
    raise InvalidInput(
        f"{short_id(target)} is known to be bad: see {seed_ref}",
        hint="Fix the engine, and assess again.",
    )


def _guarded(database: Database, record_id: str) -> Record | None:
    """Return the record if a rule concerns its schema, so that a large run is never read."""
    entry = catalogue.entry(database, record_id)
    is_guarded = entry.schema in _GUARDED and entry.state == "held"
    return decode(objects.read(database, record_id)) if is_guarded else None
