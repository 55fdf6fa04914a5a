"""A file's bytes on standard output."""

import sys
from collections.abc import Iterable

from scopestore.cli.output import emit
from scopestore.errors import WrongUsage


def emit_file(chunks: Iterable[bytes], format: str | None) -> None:
    """Write the bytes as they are, but for a terminal, which would obey escapes in them."""
    from scopestore.reports.text import printable

    if not sys.stdout.isatty():
        sys.stdout.buffer.writelines(chunks)
    elif format in (None, "json", "jsonl"):
        emit(b"".join(chunks).decode().removesuffix("\n"))
    elif format == "parquet":
        raise WrongUsage("Parquet is not for a terminal", hint="Name a file with -o.")
    else:
        for chunk in chunks:
            for line in chunk.splitlines():
                emit(printable(line.decode()))
