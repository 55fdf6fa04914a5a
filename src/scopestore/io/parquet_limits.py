"""Reading Parquet within limits. The library aborts the process when it runs out of memory."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO

import attrs

from scopestore.errors import InvalidInput, missing_extra
from scopestore.io.expansion import MAX_EXPANSION, ValueBudget, allowed_bytes
from scopestore.io.files import MAX_FILE_BYTES, size_of
from scopestore.io.thrift import read_struct

_BATCH_ROWS, _BATCH_BYTES = 1024, 2**27
# Field numbers in parquet.thrift: of the footer, a group of rows, a column, and a page.
_ROW_GROUPS = 4
_COLUMNS, _ROWS = 1, 3
_METADATA = 3
_TYPE, _ENCODINGS, _VALUES, _UNPACKED_SIZE, _FIRST_PAGE, _DICTIONARY_PAGE = 1, 2, 5, 6, 9, 11
_PAGE_SIZE, _DICTIONARY, _ENTRIES = 2, 7, 1
_TEXT_TYPES = (6, 7)
_DICTIONARY_ENCODINGS = {2, 8}


@attrs.frozen
class _ColumnChunk:
    """The sizes of one column in one group of rows."""

    values: int
    unpacked_bytes: int
    dictionary_bytes: int  # One value may stand for all of that text.


def bounded_batches(stream: BinaryIO) -> Iterator[Any]:
    """Yield batches of rows, if the sizes in the footer are within the limits.

    Text that the file holds once is written out for each row, so that `nbytes` tells its cost.
    """
    try:
        from arro3.core import DataType, RecordBatch
        from arro3.io import read_parquet
    except ModuleNotFoundError as error:
        raise missing_extra("parquet", error) from None
    size, groups = size_of(stream), _row_groups(stream)
    chunks = [chunk for group in groups for chunk in group]
    ValueBudget(size).spend(sum(chunk.values for chunk in chunks))
    if sum(chunk.unpacked_bytes for chunk in chunks) > min(allowed_bytes(size), MAX_FILE_BYTES):
        raise InvalidInput(
            f"it expands past the limit of {MAX_FILE_BYTES // 2**20:,} MiB, or {MAX_EXPANSION:,} "
            "times its own size",
            hint="Split it, or leave out its longest text.",
        )
    widest = max((sum(one.dictionary_bytes for one in group) for group in groups), default=0)
    rows = max(1, min(_BATCH_ROWS, _BATCH_BYTES // max(widest, 1)))
    stream.seek(0)
    for batch in read_parquet(stream, batch_size=rows):
        if not any(map(DataType.is_dictionary, batch.schema.types)):
            yield batch
            continue
        columns = [
            one.cast(one.type.value_type or one.type) if DataType.is_dictionary(one.type) else one
            for one in batch.columns
        ]
        yield RecordBatch.from_arrays(columns, names=batch.column_names)


def _row_groups(stream: BinaryIO) -> list[list[_ColumnChunk]]:
    end = stream.seek(-8, io.SEEK_END)
    stream.seek(end - int.from_bytes(stream.read(4), "little"))
    return [
        [_chunk(stream, column[_METADATA], group[_ROWS]) for column in group[_COLUMNS]]
        for group in read_struct(stream)[_ROW_GROUPS]
    ]


def _chunk(stream: BinaryIO, column: dict[int, Any], rows: int) -> _ColumnChunk:
    values, size = column[_VALUES], column[_UNPACKED_SIZE]
    is_shared = column[_TYPE] in _TEXT_TYPES and _DICTIONARY_ENCODINGS & set(column[_ENCODINGS])
    if not (values and is_shared):
        return _ColumnChunk(values, size, 0)
    stream.seek(column.get(_DICTIONARY_PAGE) or column[_FIRST_PAGE])
    page = read_struct(stream)
    if _DICTIONARY not in page:
        return _ColumnChunk(values, size, 0)
    # A row cannot be read in parts, so the text that its lists repeat is counted beforehand.
    in_lists = max(values - rows, 0) * page[_PAGE_SIZE] // max(page[_DICTIONARY][_ENTRIES], 1)
    return _ColumnChunk(values, size + in_lists, page[_PAGE_SIZE])
