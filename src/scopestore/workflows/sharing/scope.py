"""What goes with a record when it is shared."""

from collections.abc import Iterable

from scopestore.records.assessments import Assessment
from scopestore.records.history import Outcome, Receipt, Redaction
from scopestore.records.profiles import PROFILE_PREFIX, SEED_PREFIX
from scopestore.store import Store, database_of, lineage

_ABOUT = (Outcome.SCHEMA, Receipt.SCHEMA, Redaction.SCHEMA)


def with_lineage(store: Store, roots: Iterable[str]) -> list[str]:
    """The roots, all that they link to, and what concerns any of those. Nearest last."""
    database, found = database_of(store), dict.fromkeys(roots)
    frontier = list(found)
    while frontier:
        earlier = lineage.walk(database, frontier, "ancestors", depth=1)
        about = lineage.walk(database, frontier, "descendants", depth=1, relations=["subject"])
        reached = [*(step.id for step in earlier), *(s.id for s in about if s.schema in _ABOUT)]
        frontier = [id for id in dict.fromkeys(reached) if id not in found]
        found |= dict.fromkeys(frontier)
    return list(found)[::-1]


def profile_and_seed_prefixes(store: Store, target: str) -> tuple[str, ...]:
    """An assessment without its profile and seeds would let any challenger pass."""
    return (PROFILE_PREFIX, SEED_PREFIX) * (store.entry(target).schema == Assessment.SCHEMA)
