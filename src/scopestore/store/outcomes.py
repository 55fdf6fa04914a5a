"""The decisions that concern a record, and which of them still count."""

import attrs

from scopestore.errors import Unavailable
from scopestore.records.codec import decode
from scopestore.records.history import Outcome
from scopestore.store import lineage, objects
from scopestore.store.database import Database
from scopestore.store.redaction import redactions_of


@attrs.frozen
class Decision:
    """An outcome about a record, with the ids of the outcomes that supersede it.

    `outcome` is None if it was redacted, or a newer release wrote it.
    """

    id: str
    subject: str | None
    outcome: Outcome | None
    superseded_by: list[str]

    @property
    def is_live(self) -> bool:
        return not self.superseded_by

    def rejects(self, record_id: str) -> bool:
        return self.outcome is not None and self.outcome.rejects(record_id)

    def may_reject(self, record_id: str) -> bool:
        """Whether it rejects the record, or is about the record and cannot be read."""
        return self.rejects(record_id) or (self.outcome is None and self.subject == record_id)


def decisions(database: Database, record_id: str) -> list[Decision]:
    """Every outcome that has the record among its subjects."""
    return [_decision(database, id) for id in _outcomes_linking(database, record_id, "subject")]


def _outcomes_linking(database: Database, target: str, relation: str) -> list[str]:
    return lineage.neighbours(database, target, "descendants", relation, Outcome.SCHEMA)


def _decision(database: Database, outcome_id: str) -> Decision:
    try:
        found = decode(objects.read(database, outcome_id))
        links = found.links
    except Unavailable:
        found = None
        redactions = redactions_of(database, outcome_id)
        links = redactions[0].subject_links if redactions else None
    subject = next(iter((links or {}).get("subject", ())), None)
    later = _outcomes_linking(database, outcome_id, "supersedes")
    return Decision(outcome_id, subject, found if isinstance(found, Outcome) else None, later)
