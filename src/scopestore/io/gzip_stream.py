"""A gzip file's content, unpacked within limits."""

import io
import zlib
from typing import BinaryIO

from scopestore.errors import CutShort, InvalidInput, located
from scopestore.io.expansion import MAX_EXPANSION, ValueBudget, allowed_bytes
from scopestore.io.files import MAX_FILE_BYTES, size_of

MAGIC = b"\x1f\x8b"

_SEPARATORS = b",;|\t\r\n{[<"  # Of tables, JSON, YAML and XML.


def unpacked(stream: BinaryIO, name: str) -> BinaryIO:
    import gzip

    size = size_of(stream)
    allowed, values = min(allowed_bytes(size), MAX_FILE_BYTES), ValueBudget(size)
    content = io.BytesIO()
    try:
        with located(name), gzip.GzipFile(fileobj=stream, mode="rb") as packed:
            while content.tell() <= allowed and (chunk := packed.read(2**20)):
                values.spend_on(chunk, _SEPARATORS)
                content.write(chunk)
    except (OSError, EOFError, zlib.error) as error:
        problem = f"the gzip file is cut short or damaged ({error})"
        raise CutShort(problem, where=name, hint="Copy or write it again.") from None
    if content.tell() > allowed:
        raise InvalidInput(
            f"it expands past the limit of {MAX_FILE_BYTES // 2**20:,} MiB, or {MAX_EXPANSION:,} "
            "times its own size",
            where=name,
            hint="Check that this is the right file.",
        )
    content.seek(0)
    return content
