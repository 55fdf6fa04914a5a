"""Writes that are whole or absent, and that are on the disk when they return."""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_DRAFT = re.compile(r"\.[0-9a-f]{16}\.part")
_ABANDONED_SECONDS = 3600  # A younger draft may be that of a writer that is still running.


def write_whole(
    file: Path, chunks: Iterable[bytes], *, replace: bool = True, drafts: Path | None = None
) -> None:
    """Write a file under a temporary name, sync it, and then give it its own name.

    Unless `replace`, raise FileExistsError if there is such a file, also in a race. The draft is
    written in the folder `drafts`, or else beside the file.
    """
    draft = (drafts or file.parent) / draft_name()
    try:
        with draft.open("xb") as stream:
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())
        if replace:
            draft.replace(file)
        else:
            os.link(draft, file)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(file.parent)


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def draft_name() -> str:
    return f".{os.urandom(8).hex()}.part"


def drafts_in(folder: Path) -> list[Path]:
    """Return the temporary files of writers that are running, or were killed."""
    try:
        names = os.listdir(folder)  # noqa: PTH208 (a Path for each of a million names is slow)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [folder / name for name in filter(_DRAFT.fullmatch, names)]


def remove_abandoned_drafts(folder: Path) -> None:
    for draft in drafts_in(folder):
        with suppress(FileNotFoundError, PermissionError):  # It may be another user's.
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
