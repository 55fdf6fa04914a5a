"""Sending records, each only after all that it links to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from graphlib import CycleError, TopologicalSorter
from itertools import chain

import attrs

from scopestore.canonical import short_id
from scopestore.errors import Damaged, Unavailable
from scopestore.io.progress import Progress
from scopestore.io.spilling_set import SpillingSet
from scopestore.records.codec import as_sealed, seal
from scopestore.records.history import Redaction
from scopestore.remote import Remote
from scopestore.store import lineage, objects
from scopestore.store.database import BATCH_ROWS, Database
from scopestore.store.redaction import redacted, redactions_of
from scopestore.workflows.sharing.transfer import Transfer, batches


@attrs.define
class Sender:
    """Copies records from a store to a remote, and counts them in `result`.

    Whatever a remote holds, it holds with its ancestors, so a walk stops at what is there.
    `present` has all that the remote holds if `is_listed`; otherwise each record is asked about.
    With `repair`, each one is read back.
    """

    database: Database
    remote: Remote
    pool: Executor
    result: Transfer
    present: SpillingSet
    is_listed: bool
    repair: bool
    _redacted_there: dict[str, list[str]] = attrs.field(init=False)
    _redacted_here: dict[str, list[Redaction]] = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self._redacted_there = self.remote.redactions()
        self._redacted_here = {
            id: redactions_of(self.database, id) for id in redacted(self.database)
        }

    def send(self, ids: Iterable[str], total: int, progress: Progress) -> None:
        for number, batch in enumerate(batches(ids, BATCH_ROWS)):
            progress("Sending records", number * BATCH_ROWS / max(total, 1))
            order = TopologicalSorter(self._lacking(batch))
            try:
                order.prepare()
            except CycleError:
                raise self.database.damage("the index of links has a cycle") from None
            while order.is_active():
                ready = order.get_ready()
                for record_id, size in zip(ready, self.pool.map(self._put, ready), strict=True):
                    self.present.add(record_id)
                    if size > 0:
                        self.result.records += 1
                    self.result.bytes += size
                order.done(*ready)

    def send_redactions(self, progress: Progress, *, apply: bool) -> None:
        """Send every redaction. With `apply`, also erase the remote's copies of their subjects."""
        subjects = list(self._redacted_here)
        self.send(subjects, len(subjects), progress)
        if not self.repair:  # They have just gone, in place of their subjects.
            for redaction in chain.from_iterable(self._redacted_here.values()):
                self.present.add(redaction.id)
        held_there = self.pool.map(self.remote.has, subjects)
        for subject, is_held in zip(subjects, held_there, strict=True):
            if not is_held:
                continue
            if apply:
                self.remote.erase(subject)
                self.result.redacted.append(subject)
            else:
                self.result.pending_redactions.append(subject)

    def _lacking(self, ids: Sequence[str]) -> dict[str, list[str]]:
        """Map each of these and their ancestors that the remote lacks to those it must follow."""
        links: dict[str, list[str]] = defaultdict(list)
        lacking: dict[str, None] = {}
        while unsure := [
            id for id in dict.fromkeys(ids) if id not in lacking and self._is_unsure(id)
        ]:
            absent = self._absent(unsure)
            lacking |= dict.fromkeys(absent)
            for step in lineage.walk(self.database, absent, "ancestors", depth=1):
                links[step.origin].append(step.id)
            ids = [target for id in absent for target in links[id]]
        return {id: [target for target in links[id] if target in lacking] for id in lacking}

    def _absent(self, unsure: list[str]) -> list[str]:
        """Return those that the remote lacks, and add the others to `present`."""
        if self.is_listed:
            return unsure
        absent = []
        for record_id, is_there in zip(unsure, self.pool.map(self._is_there, unsure), strict=True):
            if is_there:
                self.present.add(record_id)
            else:
                absent.append(record_id)
        return absent

    def _is_unsure(self, record_id: str) -> bool:
        """Whether a record, or a redaction of it, is not yet known to be on the remote."""
        if record_id in self._redacted_here:
            return any(map(self._is_unsent, self._redacted_here[record_id]))
        return record_id not in self._redacted_there and record_id not in self.present

    def _is_unsent(self, redaction: Redaction) -> bool:
        return redaction.id not in self._redacted_there.get(redaction.subject, ())

    def _is_there(self, record_id: str) -> bool:
        """Ask the remote for a record. With `repair`, check its copy and index it again."""
        if record_id in self._redacted_here:
            return False
        if not self.repair:
            return self.remote.has(record_id)
        try:
            found = self.remote.get(record_id)
        except Damaged:
            self.result.repaired.append(record_id)
            return False
        if found:
            self.remote.index(found)
        return found is not None

    def _put(self, record_id: str) -> int:
        """Send one record, and return the number of bytes sent.

        A redaction goes in place of its subject, whose body never travels.
        """
        if record_id in self._redacted_here:
            redactions = list(map(seal, filter(self._is_unsent, self._redacted_here[record_id])))
            for redaction in redactions:
                self.remote.put_redaction(redaction)
                self._redacted_there.setdefault(record_id, []).append(redaction.id)
            return sum(len(redaction.data) for redaction in redactions)
        try:
            data = objects.read(self.database, record_id)
        except Unavailable:
            raise Unavailable(
                f"neither this store nor the remote holds record {short_id(record_id)}",
                hint="Pull in full from the remote that this store came from, and push again.",
            ) from None
        self.remote.put(as_sealed(record_id, data))
        return len(data)
