"""`redact`: removing a record's content, and saying where else it may be."""

import attrs

from scopestore.records.history import Redaction
from scopestore.store import Store
from scopestore.store.catalogue import Entry

_HOLD_TEXT = ("details", "case-set", "run")
_QUOTE = ("comparison", "selection", "regression-seed", "receipt")


@attrs.frozen
class Redacted:
    """`relatives` are still held: the record's own parts, and those made from it."""

    redaction: Redaction
    relatives: list[Entry]


def redact(store: Store, ref: str, reason: str) -> Redacted:
    redaction = store.redact(ref, reason=reason)
    parts = store.ancestors(redaction.subject, relation=_HOLD_TEXT)
    derived = store.descendants(redaction.subject, depth=1, schema=_QUOTE)
    entries = map(store.entry, [*parts, *derived])
    return Redacted(redaction, [entry for entry in entries if entry.state == "held"])
