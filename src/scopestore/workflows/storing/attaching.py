"""`attach`: files of any kind -> records that link to the one that they are about."""

import os
from collections.abc import Sequence
from pathlib import Path

from scopestore.errors import InvalidInput, WrongUsage, quoted
from scopestore.io import PathLike
from scopestore.io.files import STDIN, name_of, opened, size_of
from scopestore.io.progress import Progress, no_progress
from scopestore.records.attachments import MAX_ATTACHMENT_BYTES, Attachment, refuse_oversize
from scopestore.store import Store, StoreLike, as_store
from scopestore.store.links import id_to_link, with_links
from scopestore.store.refs import Ref
from scopestore.workflows.baselines.by_hand import Stored, store_and_promote
from scopestore.workflows.baselines.request import Promotion


def attach(ref: Ref, *files: PathLike | Attachment, store: StoreLike) -> list[str]:
    """Store files as attachments of a record, all or none, and return their ids in order.

    `store.get(id).data` gives a file's bytes back.

    Args:
        ref: The stored record that they are about. A name stands for its present target.
        *files: Paths, or `Attachment.of(name, data)` for what is in memory. Each may take 64 MiB.
        store: A store, or the path of its folder.

    Raises:
        NotFound: There is no such record or file.
        InvalidInput: No file is given, or one is a folder or is too large.
        StorageError: A file cannot be read, or the store cannot be written.
    """
    return attach_files(as_store(store), ref, files).ids


def attach_files(
    store: Store,
    ref: Ref,
    files: Sequence[PathLike | Attachment],
    progress: Progress = no_progress,
) -> Stored:
    if not files:
        raise WrongUsage("there is no file to attach", hint="Give the record, and then the files.")
    links = {"subject": [id_to_link(store, ref)]}
    records = [store.check(with_links(_attachment(file, progress), links)) for file in files]
    return store_and_promote(store, records, [record.id for record in records], Promotion(None))


def read_attachment(path: str) -> Attachment:
    """Read a file under its own name, without its folder, which differs between machines."""
    with opened(path) as stream:
        refuse_oversize(name_of(path), size_of(stream))
        data = stream.read(MAX_ATTACHMENT_BYTES + 1)  # It may still be growing.
    name = "stdin" if path == STDIN else Path(path).name
    return Attachment.of(name.encode(errors="replace").decode(), data)


def _attachment(file: object, progress: Progress) -> Attachment:
    if isinstance(file, Attachment):
        return file
    if not isinstance(file, str | os.PathLike):
        hint = "Give each path as an argument of its own, and bytes as Attachment.of(name, data)."
        raise InvalidInput(f"{quoted(file)} is not a path", hint=hint)
    path = os.fsdecode(file)
    progress(f"Reading {path}")
    return read_attachment(path)
