"""Writing Parquet. The library that does it is an extra."""

import io
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path
from typing import Any

from scopestore.errors import missing_extra

try:
    from arro3.core import Array, DataType, Field, Table, list_array, struct_array
    from arro3.io import read_parquet, write_parquet
except ModuleNotFoundError as error:
    raise missing_extra("parquet", error) from None

_TYPES: dict[type, DataType] = {
    bool: DataType.bool(),
    int: DataType.int64(),
    float: DataType.float64(),
    str: DataType.string(),
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def plain_column(cells: Sequence[Any], kind: type) -> Array:
    """Return cells of one type, which is bool, int, float, str or datetime."""
    if kind is not datetime:
        return Array(list(cells), _TYPES[kind])
    counts = [cell and (cell - _EPOCH) // timedelta(microseconds=1) for cell in cells]
    return Array(counts, DataType.int64()).cast(DataType.timestamp("us", tz="UTC"))


def constant_column(cell: Any, kind: type, rows: int) -> Array:
    """Return one value in every row. Text is held once, however long it is."""
    single = plain_column([cell], kind)
    if kind is str:
        single = single.cast(DataType.dictionary(DataType.int32(), single.type))
    return single.take(Array([0] * rows, DataType.int32()))


def entries_column(objects: Sequence[Mapping[str, Any]], kind: type) -> Array:
    """Return each object as a list of `key` and `value`, so that its keys are not in the schema."""
    keys = plain_column([key for own in objects for key in own], str)
    values = plain_column([value for own in objects for value in own.values()], kind)
    fields = [Field("key", keys.type, nullable=False), Field("value", values.type)]
    offsets = Array(list(accumulate(map(len, objects), initial=0)), DataType.int32())
    return list_array(offsets, struct_array([keys, values], fields=fields))


def parquet_bytes(columns: Mapping[str, Array], notes: Mapping[str, str] | None = None) -> bytes:
    """Return a Parquet file, with `notes` in its footer."""
    stream = io.BytesIO()
    write_parquet(
        Table.from_pydict(dict(columns)),
        stream,
        compression="snappy",  # Every warehouse reads it.
        skip_arrow_metadata=True,  # Or readers would take constant text for categories.
        key_value_metadata=dict(notes or {}),
    )
    return stream.getvalue()


def notes_in(file: Path) -> Mapping[str, str] | None:
    """Return the notes in a file's footer, or None if it is damaged."""
    with file.open("rb") as stream:
        try:
            return read_parquet(stream).schema.metadata_str
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:  # The library panics at damage, which is no Exception.
            return None
