"""A gzip file's content, unpacked within limits."""

import io
import zlib
from typing import BinaryIO

from scopestore.errors import CutShort, InvalidInput
from scopestore.io.files import MAX_FILE_BYTES, size_of

MAGIC = b"\x1f\x8b"
MAX_EXPANSION = 1_000

_ALWAYS_ALLOWED = 2**26


def unpacked(stream: BinaryIO, name: str) -> BinaryIO:
    import gzip

    allowed = min(max(_ALWAYS_ALLOWED, MAX_EXPANSION * size_of(stream)), MAX_FILE_BYTES)
    content = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=stream, mode="rb") as packed:
            while content.tell() <= allowed and (chunk := packed.read(2**20)):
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
