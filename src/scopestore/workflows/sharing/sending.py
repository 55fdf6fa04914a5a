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
from scopestore.option_names import option
from scopestore.records.base import Sealed
from scopestore.records.codec import as_sealed, seal
from scopestore.records.history import Redaction
from scopestore.remote import Remote
from scopestore.remote.folder import DraftRemoved, Folder
from scopestore.remote.folder_batches import FolderBatch, batch_in
from scopestore.remote.layout import record_key
from scopestore.store import lineage, objects, partial
from scopestore.store.database import BATCH_ROWS, Database
from scopestore.store.redaction import redacted, redactions_of
from scopestore.workflows.sharing.in_flight import by_size, read_in_groups
from scopestore.workflows.sharing.transfer import Transfer, batches

_FOLDER_BATCH = 4096
_WORTH_A_BATCH = 64  # A batch waits for whatever else is being written to the same disk.
_RETRIES = 4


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
        """Send what the remote lacks of these. When it returns, a slot may name any of them."""
        size = _FOLDER_BATCH if self._folder else BATCH_ROWS
        for number, batch in enumerate(batches(ids, size)):
            progress("Sending records", number * size / max(total, 1))
            self._send_lacking(self._lacking(batch))
        if self._folder and total:
            self._folder.sync_records()

    def send_redactions(self, progress: Progress, *, apply: bool) -> None:
        """Send every redaction. With `apply`, also erase the remote's copies of their subjects."""
        subjects = list(self._redacted_here)
        news = subjects if apply else list(filter(self._is_unsure, subjects))
        self.send(subjects, len(subjects), progress)
        self._remove_drafts(news)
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

    @property
    def _folder(self) -> Folder | None:
        return self.remote.bucket if isinstance(self.remote.bucket, Folder) else None

    def _remove_drafts(self, subjects: Sequence[str]) -> None:
        """Remove what killed pushes left in a folder: old drafts, and any of redacted records.

        A draft is no backup, since nothing reads it, so this does not wait for `apply`.
        """
        if self._folder is None:
            return
        self._folder.remove_abandoned_drafts(everywhere=not partial.is_shallow(self.database))
        if subjects:
            self._folder.remove_drafts_of(map(record_key, subjects))

    def _send_lacking(self, lacking: dict[str, list[str]]) -> None:
        levels = self._levels(lacking)
        for _ in range(_RETRIES):
            try:
                return self._send_levels(levels)
            except DraftRemoved:  # Most likely for a redaction, whose subject must then stay here.
                self._redacted_there = self.remote.redactions()
                levels = [list(filter(self._is_unsure, level)) for level in levels]
        return self._send_levels(levels)

    def _levels(self, lacking: dict[str, list[str]]) -> list[list[str]]:
        """Group records so that each links only to those of earlier groups."""
        order = TopologicalSorter({id: targets for id, targets in lacking.items() if targets})
        try:
            order.prepare()
        except CycleError:
            raise self.database.damage("the index of links has a cycle") from None
        levels = [[id for id, targets in lacking.items() if not targets]]
        while order.is_active():
            ready = order.get_ready()
            levels.append([id for id in ready if lacking[id]])
            order.done(*ready)
        return list(filter(None, levels))

    def _send_levels(self, levels: list[list[str]]) -> None:
        ids = list(chain.from_iterable(levels))
        if self._folder and ids:
            if len(ids) >= _WORTH_A_BATCH and self._redacted_here.keys().isdisjoint(ids):
                with batch_in(self._folder) as batch:
                    if batch:
                        return self._send_together(levels, batch)
            self._folder.sync_records()
        for level in levels:
            self._send_level(level)
        return None

    def _send_together(self, levels: list[list[str]], batch: FolderBatch) -> None:
        remote, size = attrs.evolve(self.remote, bucket=batch), 0
        for level in levels:
            batch.start_level()
            for record in map(self._read, level):
                remote.put(record)
                size += len(record.data)
        batch.commit()
        self._count(list(chain.from_iterable(levels)), size)

    def _send_level(self, ids: list[str]) -> None:
        """Send records in parallel. A redaction goes in place of its subject."""
        subjects = [id for id in ids if id in self._redacted_here]
        for subject, size in zip(
            subjects, self.pool.map(self._put_redactions, subjects), strict=True
        ):
            self._count([subject], size)
        records = (self._read(id) for id in ids if id not in self._redacted_here)
        for group in by_size(records, lambda record: len(record.data)):
            list(self.pool.map(self.remote.put, group))
            self._count([record.id for record in group], sum(len(record.data) for record in group))
            group.clear()  # Or it would be held while the next is read.

    def _count(self, ids: Sequence[str], size: int) -> None:
        self.present.update(ids)
        if size > 0:
            self.result.records += len(ids)
            self.result.bytes += size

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
        for group in read_in_groups(self.pool, self._is_there, unsure):
            self.present.update(id for id, is_there in group.items() if is_there)
        return [id for id in unsure if id not in self.present or id in self._redacted_here]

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

    def _put_redactions(self, subject: str) -> int:
        """Send a record's redactions, and return the number of bytes sent."""
        redactions = list(map(seal, filter(self._is_unsent, self._redacted_here[subject])))
        for redaction in redactions:
            self.remote.put_redaction(redaction)
            self._redacted_there.setdefault(subject, []).append(redaction.id)
        return sum(len(redaction.data) for redaction in redactions)

    def _read(self, record_id: str) -> Sealed:
        try:
            return as_sealed(record_id, objects.read(self.database, record_id))
        except Unavailable:
            raise self._held_by_neither(record_id) from None

    def _held_by_neither(self, record_id: str) -> Unavailable:
        if objects.state(self.database, record_id) == "pruned":
            return Unavailable(
                f"record {short_id(record_id)} was pruned here, and the remote lacks it",
                hint="Pull it from another remote, or import its file again. To give up for good "
                f"all that was pruned and never pushed here, add {option('redact_pruned')}.",
            )
        return Unavailable(
            f"neither this store nor the remote holds record {short_id(record_id)}",
            hint="Pull in full from the remote that this store came from, and push again.",
        )
