"""What a workbook would cost to read. The library aborts the process when it runs out of memory."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from scopestore.errors import InvalidInput
from scopestore.io.archives import Archive

MAX_SHARED_TEXT_BYTES = 2**28
MAX_SHEET_CELLS = 20_000_000

_STRING_START = re.compile(rb"<(?:\w+:)?si[\s/>]")
_STRING_CELL = re.compile(rb"""\st\s*=\s*["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,18})<""")


def refuse_large_sheet(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise InvalidInput(
            f"a sheet reaches past the limit of {MAX_SHEET_CELLS:,} cells, empty ones included",
            hint="Delete stray cells far below the table, or export it as CSV.",
        )


def refuse_repeated_text(stream: BinaryIO) -> None:
    """A workbook holds each text once, and the library copies it for every cell."""
    archive = Archive(stream)
    for name in archive.names:
        if name.lower().endswith("sharedstrings.xml"):
            sizes = list(map(len, _STRING_START.split(archive.read(name))))[1:]
            used = (sizes[number] for number in _strings_used(archive) if number < len(sizes))
            if sum(used) > MAX_SHARED_TEXT_BYTES:
                raise InvalidInput(
                    f"its text expands past the limit of {MAX_SHARED_TEXT_BYTES // 2**20} MiB",
                    hint="Leave out its longest text, or export it as CSV.",
                )


def _strings_used(archive: Archive) -> Iterator[int]:
    for name in archive.names:
        if name.lower().endswith(".xml") and not name.lower().endswith("sharedstrings.xml"):
            yield from (int(cell[1]) for cell in _STRING_CELL.finditer(archive.read(name)))
