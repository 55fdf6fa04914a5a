"""A zip archive, read within limits."""

import io
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

from scopestore.errors import CutShort, InvalidInput, located
from scopestore.io.expansion import MAX_EXPANSION, ValueBudget, allowed_bytes
from scopestore.io.files import size_of
from scopestore.io.json_stream import MAX_VALUE_BYTES, refuse_many_values
from scopestore.io.json_text import json_problem

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_SEPARATORS = b",{[<"  # Of JSON and XML.
# zipfile expands all that it reads before it heeds a member's stated size, so reads are small.
_READ_BYTES = 2**12
_READABLE = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
_DAMAGE = (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, OSError, RuntimeError, ValueError)


class Archive:
    def __init__(self, stream: BinaryIO) -> None:
        size = size_of(stream)
        allowed, self._values = allowed_bytes(size), ValueBudget(size)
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

    def chunks(self, name: str) -> Iterator[bytes]:
        """Yield a member's bytes. Its values count against the archive's each time it is read."""
        with located(name):
            if self._zip.getinfo(name).compress_type not in _READABLE:
                raise InvalidInput("unknown compression", hint="Use deflate or zstd.")
            with _undamaged(), self._zip.open(name) as member:
                for chunk in iter(partial(member.read, _READ_BYTES), b""):
                    self._values.spend_on(chunk, _SEPARATORS)
                    yield chunk

    def read(self, name: str) -> bytes:
        content = io.BytesIO()  # Joining the chunks would hold them twice.
        content.writelines(self.chunks(name))
        return content.getvalue()

    def json(self, name: str) -> Any:
        data = self.read(name)
        with located(name):
            try:
                text = data.decode(json.detect_encoding(data), "surrogatepass")
                del data
                refuse_many_values(text)
                return json.loads(text)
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
