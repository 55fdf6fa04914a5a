"""Writing the file that a user names."""

import os
from collections.abc import Iterable
from pathlib import Path

from scopestore.errors import InvalidInput, StorageError
from scopestore.io import PathLike
from scopestore.io.durable import write_whole


def save_as(path: PathLike, chunks: Iterable[bytes]) -> None:
    """Write or replace a regular file, whole or not at all."""
    try:
        file = Path(os.path.realpath(path))
        if file.exists() and not file.is_file():
            raise InvalidInput("this is not a regular file", where=str(path), hint="Name a file.")
        write_whole(file, chunks)
    except OSError as error:
        hint = "Check the folder and its free space. A file that was there is unchanged."
        raise StorageError(f"cannot write: {error.strerror}", where=str(path), hint=hint) from None
