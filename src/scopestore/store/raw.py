"""The part of a store that needs no record class, and so loads in a few milliseconds."""

import os
from pathlib import Path
from typing import Self

from scopestore.canonical import ID_PATTERN
from scopestore.errors import NotFound
from scopestore.store import objects, refs
from scopestore.store.database import Database, default_folder
from scopestore.store.refs import Ref, ref_text


class RawStore:
    """Resolves refs and reads canonical bytes. `Store` adds typed records and writing."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        folder = default_folder() if path is None else Path(path)
        self._database = Database(Path(os.path.expanduser(folder)).absolute())  # noqa: PTH111 (never raises)

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        """A copy, or a pickle for another process, opens the same folder for itself."""
        return type(self), (self.path,)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the file. The store opens it again if it is used later.

        A store that is dropped without this call releases the file too.
        """
        self._database.close()

    @property
    def path(self) -> Path:
        """The store's folder, as an absolute path."""
        return self._database.folder

    @property
    def exists(self) -> bool:
        """Whether the store's file exists. The first write creates it."""
        return self._database.file.exists()

    @property
    def created(self) -> bool:
        """Whether a write through this object created the store."""
        return self._database.created

    def get_raw(self, ref: Ref) -> bytes:
        """Return a record's canonical bytes, which its id is the hash of.

        Args:
            ref: A name, `name~2`, an id, a unique prefix of an id, or the record itself.

        Raises:
            NotFound: The ref stands for nothing.
            Unavailable: The record was redacted, or a pull left it on the remote.
            InvalidInput: The prefix starts more than one id.
            StorageError: The stored bytes do not match the id.
        """
        ref = ref_text(ref)
        data = objects.find(self._database, ref) if ID_PATTERN.fullmatch(ref) else None
        return data or objects.read(self._database, self.resolve(ref))

    def resolve(self, ref: Ref) -> str:
        """Return the id that a ref stands for.

        Args:
            ref: A name, `name~2`, an id, a unique prefix of an id, or the record itself.

        Raises:
            NotFound: The ref stands for nothing.
            InvalidInput: The prefix starts more than one id.
        """
        return refs.resolve(self._database, ref_text(ref))

    def __contains__(self, ref: Ref) -> bool:
        try:
            self.resolve(ref)
        except NotFound:
            return False
        return True
