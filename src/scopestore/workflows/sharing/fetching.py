"""Fetching records. Each is checked against its hash before the store takes it."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from itertools import chain

import attrs

from scopestore.errors import Damaged
from scopestore.io.progress import Progress
from scopestore.records.base import Sealed
from scopestore.records.codec import decode, tombstone
from scopestore.records.history import Redaction
from scopestore.remote import Remote
from scopestore.remote.layout import record_key
from scopestore.store import lineage, objects, partial, redaction
from scopestore.store.database import Database
from scopestore.workflows.sharing.in_flight import read_in_groups
from scopestore.workflows.sharing.transfer import Transfer, batches

_AT_A_TIME = 64


@attrs.define
class Fetcher:
    """Copies records from a remote into a store, and counts them in `result`.

    `marks` are the names under which the store notes that a pull is under way.
    """

    database: Database
    remote: Remote
    pool: Executor
    result: Transfer
    progress: Progress
    marks: Sequence[str]
    apply_redactions: bool = False
    redactions: dict[str, list[str]] = attrs.field(init=False)
    _failed: set[str] = attrs.field(factory=set, init=False)

    def __attrs_post_init__(self) -> None:
        self.redactions = self.remote.redactions()

    def lacks(self, record_id: str) -> bool:
        """Whether a record is still to be fetched: it is not here, and has not failed already."""
        is_absent = objects.state(self.database, record_id) in (None, "remote", "pruned")
        return is_absent and record_id not in self._failed

    def fetch(self, ids: Iterable[str], total: int = 0, *, optional: bool = False) -> None:
        """Fetch these records, even if the store holds them.

        One that the remote lacks is reported as damage, unless `optional` or pruned here.
        """
        done = 0
        for batch in batches(ids, _AT_A_TIME):
            self._show(done, total)
            for group in read_in_groups(self.pool, self._get, batch):
                self._receive(group, optional)
                done += len(group)
                group.clear()  # Or it would be held while the next is read.
                self._show(done, total)

    def follow(self, roots: Iterable[str], also: Callable[[str], Sequence[str]]) -> None:
        """Fetch records and their ancestors, and what `also` names for each."""
        frontier = list(dict.fromkeys(roots))
        seen = set(frontier)
        while frontier:
            self.fetch(filter(self.lacks, frontier))
            extras = list(dict.fromkeys(chain.from_iterable(map(also, frontier))))
            self.fetch(filter(self.lacks, extras), optional=True)
            steps = lineage.walk(self.database, frontier, "ancestors", depth=1)
            reached = [
                *(step.id for step in steps),
                *(id for id in extras if id not in self._failed),
            ]
            frontier = [id for id in dict.fromkeys(reached) if id not in seen]
            seen.update(frontier)

    def fetch_redactions(self) -> None:
        """Fetch the redactions of records that the store holds.

        Their bodies are erased only with `apply_redactions`.
        """
        known = [id for id in self.redactions if self._knows(id)]
        redaction_ids = chain.from_iterable(self.redactions[id] for id in known)
        self.fetch(filter(self.lacks, redaction_ids))
        pending = redaction.pending(self.database)
        if not self.apply_redactions:
            self.result.pending_redactions = pending
        elif pending:
            redaction.erase(self.database, *pending)
            redaction.scrub(self.database)
            self.result.redacted = pending

    def _knows(self, record_id: str) -> bool:
        state = objects.state(self.database, record_id)
        return state not in (None, "remote") and record_id not in self._failed

    def _show(self, done: int, total: int) -> None:
        self.progress(f"Received {self.result.records:,} records", done / total if total else None)

    def _receive(self, group: dict[str, Sealed | Damaged | None], optional: bool) -> None:
        records = []
        for record_id, found in group.items():
            if isinstance(found, Sealed):
                records += [found, *self._tombstone(found)]
                self.result.records += 1
                self.result.bytes += len(found.data)
                continue
            self._failed.add(record_id)
            if isinstance(found, Damaged):
                self.result.damage.append(found.message)
            elif not optional and objects.state(self.database, record_id) != "pruned":
                self.result.damage.append(f"{record_key(record_id)} is missing")
        if records:
            partial.receive(self.database, records, self.marks)

    def _get(self, record_id: str) -> Sealed | Damaged | None:
        """Return the record, or a redaction in its place, or the damage; None if it is absent."""
        redaction_ids = self.redactions.get(record_id, [])
        found = None
        try:
            if not (redaction_ids and self.apply_redactions):
                found = self.remote.get(record_id)
            if found is None:
                found = next(filter(None, map(self.remote.get, redaction_ids)), None)
        except Damaged as error:
            return Damaged(error.message)  # Its traceback would hold on to the bytes.
        if found and (found.id == record_id or found.links.get("subject") == [record_id]):
            return found
        return None

    def _tombstone(self, record: Sealed) -> list[Sealed]:
        """Return a tombstone if the record is a redaction whose subject is not held."""
        found = decode(record.data) if record.schema == Redaction.SCHEMA else None
        if isinstance(found, Redaction) and objects.state(self.database, found.subject) != "held":
            return [tombstone(found)]
        return []
