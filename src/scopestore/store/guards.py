"""What may not become a baseline."""

from scopestore.canonical import short_id
from scopestore.errors import InvalidInput, quoted
from scopestore.records.assessments import Assessment
from scopestore.records.base import Record
from scopestore.records.codec import decode
from scopestore.records.history import BaselineMove
from scopestore.records.yardsticks import PROFILE_PREFIX, SEED_PREFIX, Profile, RegressionSeed
from scopestore.store import catalogue, lineage, objects
from scopestore.store.database import Database

_GUARDED = (Assessment.SCHEMA, Profile.SCHEMA, RegressionSeed.SCHEMA)


def check_move(
    database: Database, name: str, current: BaselineMove | None, target: str, *, allow_dirty: bool
) -> bool:
    """Refuse a move that breaks a rule. Returns whether the target is dirty."""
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
    for source in lineage.neighbours(database, target, "descendants", "assessment"):
        if isinstance(seed := _guarded(database, source), RegressionSeed):
            raise InvalidInput(
                f"{short_id(target)} is known to be bad: see {SEED_PREFIX}{seed.name}",
                hint="Fix the engine, and assess again.",
            )
    if record.dirty and not allow_dirty:
        raise InvalidInput(
            f"the {' and '.join(record.dirty)} of {short_id(target)} had uncommitted changes",
            hint="Commit them and assess again, or add --allow-dirty.",
        )
    return bool(record.dirty)


def _guarded(database: Database, record_id: str) -> Record | None:
    """The record, unless no rule concerns its schema: a large run need not be read."""
    is_guarded = catalogue.entry(database, record_id).schema in _GUARDED
    return decode(objects.read(database, record_id)) if is_guarded else None
