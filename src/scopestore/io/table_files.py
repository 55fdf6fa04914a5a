"""A table as the bytes of a CSV, JSON Lines or Parquet file."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from typing import Any

import orjson

from scopestore.records.result_tables import ResultTable, cell_text, column_type

# What makes a spreadsheet run a cell. Some skip spaces first, or take the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def _csv(table: ResultTable) -> Iterator[bytes]:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_csv_cell, table.columns))
    writer.writerows([_csv_cell(row.get(name)) for name in table.columns] for row in table.rows)
    return iter([text.getvalue().encode()])


def _csv_cell(cell: Any) -> str:
    if cell is None:
        return ""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    text = cell_text(cell)
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def _json_lines(table: ResultTable) -> Iterator[bytes]:
    return (orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in table.to_json())


def _parquet(table: ResultTable) -> Iterator[bytes]:
    from scopestore.io.parquet_files import parquet_bytes, plain_column

    typed = table.typed_columns().items()
    columns = {name: plain_column(cells, column_type(cells)) for name, cells in typed}
    return iter([parquet_bytes(columns)])


TABLE_WRITERS: dict[str, Callable[[ResultTable], Iterator[bytes]]] = {
    "csv": _csv,
    "jsonl": _json_lines,
    "parquet": _parquet,
}
