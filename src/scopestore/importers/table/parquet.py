"""Parquet files, which are read as rows."""

from typing import Any

from scopestore.errors import CutShort, InvalidInput, ScopestoreError
from scopestore.importers.importer import Importer
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft
from scopestore.importers.table import drafts_in
from scopestore.importers.table.rows import table_from_rows
from scopestore.importers.table.table import check_size
from scopestore.io import files
from scopestore.io.files import MAX_FILE_BYTES
from scopestore.io.parquet_limits import bounded_batches

_MAGIC = b"PAR1"


def _read(file: ResultFile) -> list[RunDraft]:
    with file.open() as stream:
        stream.seek(max(files.size_of(stream) - len(_MAGIC), 0))
        if stream.read() != _MAGIC:
            raise _damaged("it has no footer")
        stream.seek(0)
        try:
            rows = _rows(bounded_batches(stream))
        except (ScopestoreError, MemoryError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # The library panics at damage, which is no Exception.
            raise _damaged(error) from None
    return drafts_in(file, table_from_rows(rows))


def _damaged(reason: object) -> CutShort:
    problem = f"the Parquet file is cut short or damaged ({reason})"
    return CutShort(problem, hint="Copy or write it again.")


def _rows(batches: Any) -> list[dict[str, Any]]:
    """Return the rows, and stop at the limits: a small file can hold a great many."""
    rows: list[dict[str, Any]] = []
    size = 0
    for batch in batches:
        size += batch.nbytes
        check_size(len(rows) + batch.num_rows, batch.num_columns)
        if size > MAX_FILE_BYTES:
            problem = f"it expands past the limit of {MAX_FILE_BYTES // 2**20:,} MiB"
            raise InvalidInput(problem, hint="Split it, or leave out its longest text.")
        columns = (column.to_pylist() for column in batch.columns)
        rows += (
            dict(zip(batch.column_names, row, strict=True)) for row in zip(*columns, strict=True)
        )
    return rows


IMPORTER = Importer(
    name="parquet",
    description="a Parquet table",
    detect=lambda file: file.suffix == ".parquet" or file.head.startswith(_MAGIC + b"\x15"),
    read=_read,
    nested_files=["*.parquet"],
    is_table=True,
)
