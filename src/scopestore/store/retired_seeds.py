"""Whether a seed was retired, by the deletion of its name."""

from contextlib import suppress

from scopestore.errors import Unavailable
from scopestore.records.codec import decode
from scopestore.records.history import BaselineMove
from scopestore.records.profiles import RegressionSeed
from scopestore.store import lineage, objects
from scopestore.store.database import Database
from scopestore.store.names import head_id


def seeds_marking(database: Database, assessment: str) -> list[str]:
    """Return the seeds that say that an assessment is bad, without the retired ones."""
    seeds = lineage.neighbours(
        database, assessment, "descendants", "assessment", RegressionSeed.SCHEMA
    )
    return [seed for seed in seeds if not is_retired(database, seed)]


def is_retired(database: Database, seed: str) -> bool:
    """Whether a seed has had a name, and each was deleted since it last pointed at the seed."""
    ids = lineage.neighbours(database, seed, "descendants", "target", BaselineMove.SCHEMA)
    moves = (decode(objects.read(database, id)) for id in ids)
    names = {move.name for move in moves if isinstance(move, BaselineMove)}
    return bool(names) and all(_was_deleted_since(database, name, seed) for name in names)


def _was_deleted_since(database: Database, name: str, seed: str) -> bool:
    move_id = head_id(database, name)
    with suppress(Unavailable):  # Where a shallow pull leaves it open, the seed holds.
        while move_id and isinstance(move := decode(objects.read(database, move_id)), BaselineMove):
            if move.deleted or move.target == seed:
                return bool(move.deleted)
            move_id = move.previous
    return False
