"""Writes that are whole or absent, and that are on the disk when they return."""

import os
from collections.abc import Iterable
from pathlib import Path


def write_whole(file: Path, chunks: Iterable[bytes], *, replace: bool = True) -> None:
    """Write a file under a temporary name, sync it, and then give it its own name.

    Unless `replace`, raise FileExistsError if there is such a file, also in a race.
    """
    draft = file.with_name(f".{os.urandom(8).hex()}.part")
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
