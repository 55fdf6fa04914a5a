"""Records, baselines and their indexes as the objects of a bucket."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import attrs
import orjson

from scopestore.canonical import ID_PATTERN, ID_PREFIX, id_of
from scopestore.errors import Damaged, InvalidInput, NotFound, StorageError
from scopestore.records.base import Sealed, kind_of
from scopestore.records.codec import seal_received
from scopestore.remote.bucket import REPAIR_HINT, Bucket

FORMAT_VERSION = 1

_FORMAT_KEY = "scopestore.json"
_FORMAT = orjson.dumps({"format": FORMAT_VERSION}) + b"\n"
_EVENTS = ("outcome", "receipt")
_INDEXED = (*_EVENTS, "attachment")
_HEX = "([0-9a-f]{64})"
_MOST_STEPS, _TRIES = 8, 4
_PAUSE_SECONDS = 0.05


@attrs.frozen
class Slot:
    """One numbered entry in a name's history on a remote.

    `move` is the id of a move, or None if the slot holds anything else.
    """

    number: int
    move: str | None


@attrs.frozen
class Remote:
    bucket: Bucket

    @property
    def address(self) -> str:
        return self.bucket.address

    def open_to_read(self) -> None:
        """Raise NotFound unless there is a remote at this address."""
        if not self._exists():
            hint = "Check the address. The first `scopestore push` makes it."
            raise NotFound("there is no remote here", where=self.address, hint=hint)

    def open_to_write(self) -> None:
        """Make the remote if it is new, and check that the server refuses to create what exists."""
        self._make_if_new()
        if self._create(_FORMAT_KEY, _FORMAT):
            raise StorageError(
                "the server ignores put-if-absent, so two writers could both move a baseline",
                where=self.address,
                hint="Use one that honours If-None-Match, or a folder. No record was sent.",
            )

    def get(self, record_id: str) -> Sealed | None:
        """Return a record, checked against its hash, or None if the remote lacks it."""
        key = record_key(record_id)
        if (data := self.bucket.get(key)) is None:
            return None
        if id_of(data) != record_id:
            raise self.damage(f"{key} does not match its hash")
        try:
            return seal_received(orjson.loads(data), record_id)
        except (ValueError, InvalidInput):
            raise self.damage(f"{key} is not a record in canonical form") from None

    def has(self, record_id: str) -> bool:
        return self.bucket.has(record_key(record_id))

    def put(self, record: Sealed) -> None:
        """Write a record's index entries, and then the record.

        An entry that leads nowhere is harmless, and a lost one is not.
        """
        self.index(record)
        self.bucket.put(record_key(record.id), record.data)

    def index(self, record: Sealed) -> None:
        """List an outcome, a receipt or an attachment under each of its subjects."""
        kind = kind_of(record.schema)
        if kind not in _INDEXED:
            return
        for subject in record.links.get("subject", ()):
            self.bucket.put(f"about/{_hex(subject)}/{kind}/{_hex(record.id)}", b"")

    def erase(self, record_id: str) -> None:
        self.bucket.delete(record_key(record_id))

    def records(self) -> Iterator[tuple[str, float]]:
        """Each id, with the time that it was written."""
        for key, written in self.bucket.keys("records"):
            if found := re.fullmatch(f"records/../{_HEX}", key):
                yield ID_PREFIX + found[1], written

    def about_all(self) -> dict[str, list[str]]:
        """Map each record's id to those of the outcomes, receipts and attachments about it."""
        return self._pairs("about", f"about/{_HEX}/[a-z]+/{_HEX}")

    def events_about(self, record_id: str) -> list[str]:
        """Return the ids of the outcomes and receipts that have a record as a subject."""
        pattern = f"about/{_HEX}/(?:{'|'.join(_EVENTS)})/{_HEX}"
        return self._pairs(f"about/{_hex(record_id)}", pattern).get(record_id, [])

    def outcomes_about(self, record_id: str) -> list[str]:
        folder = f"about/{_hex(record_id)}/outcome"
        return self._pairs(folder, f"about/{_HEX}/outcome/{_HEX}").get(record_id, [])

    def redactions(self) -> dict[str, list[str]]:
        """Map each redacted record's id to the ids of its redactions."""
        return self._pairs("redactions", f"redactions/{_HEX}/{_HEX}")

    def put_redaction(self, redaction: Sealed) -> None:
        self.put(redaction)
        (subject,) = redaction.links["subject"]
        self.bucket.put(f"redactions/{_hex(subject)}/{_hex(redaction.id)}", b"")

    def baseline_folders(self) -> list[str]:
        return sorted(self.bucket.folders("baselines"))

    def has_only_records(self) -> bool:
        """Whether there are records and no baselines, as when a copy left that folder out."""
        return not any(self.bucket.keys("baselines")) and any(self.records())

    def slot(self, folder: str, number: int) -> Slot | None:
        if (data := self.bucket.get(slot_key(folder, number))) is None:
            return None
        text = data.decode(errors="replace").strip()
        return Slot(number, text if ID_PATTERN.fullmatch(text) else None)

    def recent_slot(self, folder: str) -> Slot | None:
        """The last slot, found from `latest` without a listing. None if that lags too far."""
        latest = self._latest(folder)
        found = self.slot(folder, latest) if latest else None
        for _ in range(_MOST_STEPS):
            if found is None or (following := self.slot(folder, found.number + 1)) is None:
                return found
            found = following
        return None

    def last_slot(self, folder: str) -> Slot | None:
        names = (key.rpartition("/")[2] for key, _ in self.bucket.keys(f"baselines/{folder}"))
        numbers = [int(name) for name in names if re.fullmatch("[0-9]{12}", name)]
        return self.slot(folder, max(numbers)) if numbers else None

    def lost_slot(self, folder: str, last: Slot | None) -> int | None:
        """Return the number of a slot after `last` that is gone, if `latest` proves one.

        `latest` is written after its slot, so it may lag but never lead.
        """
        latest = self._latest(folder)
        if latest > (last.number if last else 0) and not self.bucket.has(slot_key(folder, latest)):
            return latest
        return None

    def claim(self, folder: str, number: int, move: str) -> bool:
        """Try to write a move to a slot, and return whether the slot now holds that move."""
        if self._create_or_read_slot(folder, number, move).move != move:
            return False
        with suppress(StorageError):  # `latest` may lag.
            self.bucket.put(f"baselines/{folder}/latest", b"%d\n" % number)
        return True

    def damage(self, problem: str) -> Damaged:
        return Damaged(problem, where=self.address, hint=REPAIR_HINT)

    def _latest(self, folder: str) -> int:
        text = (self.bucket.get(f"baselines/{folder}/latest") or b"").strip()
        return int(text) if re.fullmatch(b"[0-9]{1,12}", text) else 0

    def _make_if_new(self) -> None:
        """Create the format's key. A 409 may only mean that another write is under way."""
        for attempt in range(_TRIES):
            if self._exists() or self._create(_FORMAT_KEY, _FORMAT):
                return
            time.sleep(_PAUSE_SECONDS * 2**attempt)
        if not self._exists():
            problem = f"{_FORMAT_KEY} can be neither written nor read"
            raise StorageError(problem, where=self.address, hint="Run it again.")

    def _create_or_read_slot(self, folder: str, number: int, move: str) -> Slot:
        """Return the slot as it stands after trying to create it.

        A refusal does not say who wrote the slot, so it is then read back.
        """
        for _ in range(_TRIES):
            if self._create(slot_key(folder, number), f"{move}\n".encode()):
                return Slot(number, move)
            if found := self.slot(folder, number):
                return found
        problem = f"{slot_key(folder, number)} can be neither written nor read"
        raise StorageError(problem, where=self.address, hint="Run it again.")

    def _create(self, key: str, data: bytes) -> bool:
        """Put a key if it is absent, with one more try after an error.

        A server may drop the connection of a write that it refuses.
        """
        try:
            return self.bucket.create(key, data)
        except StorageError:
            return self.bucket.create(key, data)

    def _exists(self) -> bool:
        if (data := self.bucket.get(_FORMAT_KEY)) is None:
            return False
        try:
            version = int(orjson.loads(data)["format"])
        except (ValueError, LookupError, TypeError):
            hint = "If this is a remote, delete that object, and push again."
            raise Damaged(f"{_FORMAT_KEY} is unreadable", where=self.address, hint=hint) from None
        if version > FORMAT_VERSION:
            problem = f"the remote has format {version}, and this release reads {FORMAT_VERSION}"
            raise StorageError(problem, where=self.address, hint="Upgrade scopestore.")
        return True

    def _pairs(self, folder: str, pattern: str) -> dict[str, list[str]]:
        """Group the keys of an index by the first of the two ids that `pattern` captures."""
        pairs = defaultdict(list)
        for key, _ in self.bucket.keys(folder):
            if found := re.fullmatch(pattern, key):
                pairs[ID_PREFIX + found[1]].append(ID_PREFIX + found[2])
        return dict(pairs)


def record_key(record_id: str) -> str:
    return f"records/{_hex(record_id)[:2]}/{_hex(record_id)}"


def slot_key(folder: str, number: int) -> str:
    return f"baselines/{folder}/{number:012}"


def folder_of(name: str) -> str:
    """Return the folder of a baseline: its name in readable form, and then a hash of it.

    The hash keeps apart names that differ only in case or accents, or past the cut-off.
    """
    return f"{readable(name)}-{_hex(id_of(name.encode()))[:32]}"


def readable(name: str) -> str:
    """Return the start of a name in lower case, with a dash for all but a-z and 0-9."""
    return re.sub("[^a-z0-9]", "-", name.encode().lower().decode())[:40]


def _hex(record_id: str) -> str:
    return record_id.removeprefix(ID_PREFIX)
