"""What goes with a record when it is shared."""

from collections.abc import Collection, Iterable

from scopestore.records.assessments import Assessment
from scopestore.records.attachments import Attachment
from scopestore.records.history import BaselineMove, Outcome, Receipt, Redaction
from scopestore.records.profiles import PROFILE_PREFIX, SEED_PREFIX
from scopestore.records.runs import RepeatSet
from scopestore.store import Store, database_of, lineage
from scopestore.workflows.loading.receipts import code_of
from scopestore.workflows.loading.windows import about, live_outcomes, recent_moves, recent_refusals

_ABOUT = (Outcome.SCHEMA, Receipt.SCHEMA, Redaction.SCHEMA, Attachment.SCHEMA)
# By schema, since a user may link a run under any relation, these two included.
_RELATION_TO_EVIDENCE = {BaselineMove.SCHEMA: "target", RepeatSet.SCHEMA: "run"}


def with_lineage(store: Store, roots: Iterable[str]) -> list[str]:
    """Return the roots, all that they link to, and the records about any of those, nearest last."""
    return _reached(store, roots, _ABOUT)


def with_attachments(store: Store, root: str) -> list[str]:
    """Return a record, all that it links to, and the attachments of any of those, nearest first."""
    return _reached(store, [root], [Attachment.SCHEMA])[::-1]


def _reached(store: Store, roots: Iterable[str], schemas: Collection[str]) -> list[str]:
    """Follow links, and step back to the records of these schemas that are about what is found."""
    database, found = database_of(store), dict.fromkeys(roots)
    frontier = list(found)
    while frontier:
        earlier = lineage.walk(database, frontier, "ancestors", depth=1)
        events = lineage.walk(database, frontier, "descendants", depth=1, relations=["subject"])
        reached = [step.id for step in earlier]
        reached += [step.id for step in events if step.schema in schemas]
        frontier = [id for id in dict.fromkeys(reached) if id not in found]
        found |= dict.fromkeys(frontier)
    return list(found)[::-1]


def evidence_in(store: Store, ids: Iterable[str]) -> list[str]:
    """Return the targets of the moves among these records, and the runs of the repeat sets."""
    found: list[str] = []
    for record_id in ids:
        schema = store.entry(record_id).schema if record_id in store else ""
        if relation := _RELATION_TO_EVIDENCE.get(schema):
            found += store.ancestors(record_id, depth=1, relation=relation)
    return list(dict.fromkeys(found))


def profile_and_seed_prefixes(store: Store, target: str) -> tuple[str, ...]:
    """Return the prefixes of the names that must be shared along with a record.

    An assessment without its profile and seeds would let any challenger pass.
    """
    if store.entry(target).schema == Assessment.SCHEMA:
        return PROFILE_PREFIX, SEED_PREFIX
    return ()


def window_ids(store: Store, head: BaselineMove) -> list[str]:
    """Return the held records that a name's window is read from, oldest first, without text."""
    moves = list(recent_moves(store, head))
    refusals = recent_refusals(store, moves)
    ids = []
    for move in reversed(moves):
        own = [one for one in refusals if one.linked("subject") == [move.id]]
        evidence = [move.target, *(id for one in own for id in one.linked("blocked"))]
        imports = about(store, move.target, Receipt)
        commit = code_of([], imports)
        events = [
            *[one for one in imports if commit and one.code == commit][:1],
            *(one for one in live_outcomes(store, move.target) if one.accepts),
            *own,
        ]
        ids += [move.id, *evidence, *evidence_in(store, evidence), *(one.id for one in events)]
    return [id for id in dict.fromkeys(ids) if store.entry(id).state == "held"]
