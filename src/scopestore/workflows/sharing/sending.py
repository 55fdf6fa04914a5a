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
    """Whatever a remote holds, it holds with its ancestors, so a walk stops at what is there.

    `present` has all that the remote holds if `is_listed`; otherwise each record is asked about.
    To `repair` is to read each one back.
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
                    self.result.records += size > 0
                    self.result.bytes += size
                order.done(*ready)

    def send_redactions(self, progress: Progress, *, apply: bool) -> None:
        """They always travel. The remote's copies go only if that is asked for."""
        subjects = list(self._redacted_here)
        self.send(subjects, len(subjects), progress)
        if not self.repair:  # They have just gone, in place of their subjects.
            for redaction in chain.from_iterable(self._redacted_here.values()):
                self.present.add(redaction.id)
        for subject, is_held in zip(
            subjects, self.pool.map(self.remote.has, subjects), strict=True
        ):
            if is_held and apply:
                self.remote.erase(subject)
            if is_held:
                (self.result.redacted if apply else self.result.pending_redactions).append(subject)

    def _lacking(self, ids: Sequence[str]) -> dict[str, list[str]]:
        """What the remote lacks of these and their ancestors, each with what it waits for."""
        links: dict[str, list[str]] = defaultdict(list)
        lacking: dict[str, None] = {}
        while unsure := [
            id for id in dict.fromkeys(ids) if id not in lacking and self._is_unsure(id)
        ]:
            asked = self.pool.map(self._is_there, unsure) if not self.is_listed else None
            found = []
            for record_id in unsure:
                if asked and next(asked):
                    self.present.add(record_id)
                else:
                    found.append(record_id)
            lacking |= dict.fromkeys(found)
            for step in lineage.walk(self.database, found, "ancestors", depth=1):
                links[step.origin].append(step.id)
            ids = [target for id in found for target in links[id]]
        return {id: [target for target in links[id] if target in lacking] for id in lacking}

    def _is_unsure(self, record_id: str) -> bool:
        if record_id in self._redacted_here:
            return any(map(self._is_unsent, self._redacted_here[record_id]))
        return record_id not in self._redacted_there and record_id not in self.present

    def _is_unsent(self, redaction: Redaction) -> bool:
        return redaction.id not in self._redacted_there.get(redaction.subject, ())

    def _is_there(self, record_id: str) -> bool:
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
        """The bytes sent. A redaction goes in place of its subject, whose body never travels."""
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
