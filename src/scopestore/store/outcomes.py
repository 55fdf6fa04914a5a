"""The decisions that concern a record, and which of them still count."""

import attrs

from scopestore.errors import Unavailable
from scopestore.records.codec import decode
from scopestore.records.history import Outcome
from scopestore.store import lineage, objects
from scopestore.store.database import Database


@attrs.frozen
class Decision:
    """`outcome` is None if it was redacted, or a newer release wrote it."""

    id: str
    outcome: Outcome | None
    superseded_by: list[str]

    @property
    def is_live(self) -> bool:
        return not self.superseded_by

    def rejects(self, record_id: str) -> bool:
        said = self.outcome
        return said is not None and (said.judgement, said.subject) == ("rejected", record_id)


def decisions(database: Database, record_id: str) -> list[Decision]:
    """Every outcome that has the record among its subjects."""

    def outcomes_linking(target: str, relation: str) -> list[str]:
        return lineage.neighbours(database, target, "descendants", relation, Outcome.SCHEMA)

    return [
        Decision(id, _outcome(database, id), outcomes_linking(id, "supersedes"))
        for id in outcomes_linking(record_id, "subject")
    ]


def _outcome(database: Database, record_id: str) -> Outcome | None:
    try:
        found = decode(objects.read(database, record_id))
    except Unavailable:
        return None
    return found if isinstance(found, Outcome) else None
