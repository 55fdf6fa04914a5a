"""`redact`: removing a record's content, and saying where else it may be."""

import attrs

from scopestore.records.history import Redaction
from scopestore.store import Store
from scopestore.store.catalogue import Entry

_RELATIONS_TO_PARTS = ("details", "case-set", "run")
_SCHEMAS_THAT_QUOTE = ("comparison", "selection", "regression-seed", "receipt", "attachment")


@attrs.frozen
class Redacted:
    """A redaction, and the records still held that may repeat what it removed.

    `relatives` are the record's own parts, and the records made from it.
    """

    redaction: Redaction
    relatives: list[Entry]


def redact(store: Store, ref: str, reason: str) -> Redacted:
    """Redact a record as `Store.redact` does, and list the records that may repeat its content."""
    redaction = store.redact(ref, reason=reason)
    parts = store.ancestors(redaction.subject, relation=_RELATIONS_TO_PARTS)
    derived = store.descendants(redaction.subject, depth=1, schema=_SCHEMAS_THAT_QUOTE)
    entries = map(store.entry, [*parts, *derived])
    return Redacted(redaction, [entry for entry in entries if entry.state == "held"])
