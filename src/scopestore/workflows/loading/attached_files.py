"""The attachments that link to a record, without their bytes."""

from contextlib import suppress

import attrs

from scopestore.errors import Damaged
from scopestore.records.attachments import Attachment
from scopestore.store import Store
from scopestore.store.objects import BodyState


@attrs.frozen
class AttachedFile:
    """One attachment of a record. One that is redacted or damaged has no `name` and no `size`."""

    id: str
    relation: str
    state: BodyState
    name: str | None = None
    size: int | None = None


def attached_files(store: Store, record_id: str) -> list[AttachedFile]:
    """Return a record's attachments, oldest first. They are read one at a time."""
    found = []
    for step in store.links(record_id, down=True, depth=1):
        if step.schema != Attachment.SCHEMA or step.again:
            continue
        file = AttachedFile(step.id, step.relation, store.entry(step.id).state)
        with suppress(Damaged):  # The record that it is attached to can still be shown.
            if isinstance(record := store.find(step.id), Attachment):
                file = attrs.evolve(file, name=record.name, size=record.size)
        found.append(file)
    return found
