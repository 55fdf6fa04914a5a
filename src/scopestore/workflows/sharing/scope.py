"""What goes with a record when it is shared."""

from collections.abc import Iterable

from scopestore.records.assessments import Assessment
from scopestore.records.history import Outcome, Receipt, Redaction
from scopestore.records.profiles import PROFILE_PREFIX, SEED_PREFIX
from scopestore.store import Store, database_of, lineage

_ABOUT = (Outcome.SCHEMA, Receipt.SCHEMA, Redaction.SCHEMA)


def with_lineage(store: Store, roots: Iterable[str]) -> list[str]:
    """Return the roots, all that they link to, and the records about any of those, nearest last."""
    database, found = database_of(store), dict.fromkeys(roots)
    frontier = list(found)
    while frontier:
        earlier = lineage.walk(database, frontier, "ancestors", depth=1)
        about = lineage.walk(database, frontier, "descendants", depth=1, relations=["subject"])
        reached = [step.id for step in earlier]
        reached += [step.id for step in about if step.schema in _ABOUT]
        frontier = [id for id in dict.fromkeys(reached) if id not in found]
        found |= dict.fromkeys(frontier)
    return list(found)[::-1]


def profile_and_seed_prefixes(store: Store, target: str) -> tuple[str, ...]:
    """Return the prefixes of the names that must be shared along with a record.

    An assessment without its profile and seeds would let any challenger pass.
    """
    if store.entry(target).schema == Assessment.SCHEMA:
        return PROFILE_PREFIX, SEED_PREFIX
    return ()
