"""A zip archive, read within limits."""

import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

from scopestore.errors import CutShort, InvalidInput, located
from scopestore.io.files import size_of
from scopestore.io.json_stream import MAX_VALUE_BYTES
from scopestore.io.json_text import json_problem

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

MAX_EXPANSION = 1_000

_ALWAYS_ALLOWED = 2**26
# zipfile expands all that it reads before it heeds a member's stated size, so reads are small.
_READ_BYTES = 2**12
_READABLE = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
_DAMAGE = (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, OSError, RuntimeError, ValueError)


class Archive:
    def __init__(self, stream: BinaryIO) -> None:
        allowed = max(_ALWAYS_ALLOWED, MAX_EXPANSION * size_of(stream))
        with _undamaged():
            self._zip = zipfile.ZipFile(stream)
        # A member that was written again stands in the archive twice, and the last one counts.
        self.names: list[str] = list(dict.fromkeys(self._zip.namelist()))
        sizes = [self._zip.getinfo(name).file_size for name in self.names]
        if sum(sizes) > allowed or max(sizes, default=0) > MAX_VALUE_BYTES:
            raise InvalidInput(
                f"the archive expands past the limit of {MAX_VALUE_BYTES // 2**20} MiB a member, "
                f"or {MAX_EXPANSION:,} times its own size",
                hint="Check that this is the right file.",
            )

    def read(self, name: str) -> bytes:
        with located(name):
            if self._zip.getinfo(name).compress_type not in _READABLE:
                raise InvalidInput("unknown compression", hint="Use deflate or zstd.")
            with _undamaged(), self._zip.open(name) as member:
                return b"".join(iter(partial(member.read, _READ_BYTES), b""))

    def json(self, name: str) -> Any:
        data = self.read(name)
        with located(name):
            try:
                return json.loads(data)
            except (ValueError, RecursionError) as error:
                raise json_problem(error) from None


@contextmanager
def _undamaged() -> Iterator[None]:
    """Raise CutShort for any error of reading the archive inside the block."""
    try:
        yield
    except _DAMAGE as error:
        raise CutShort(
            f"the archive is cut short or damaged ({error})", hint="Copy or write it again."
        ) from None
