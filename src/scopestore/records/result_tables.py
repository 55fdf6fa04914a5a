"""Results as rows under named columns, for a data frame, a file or a notebook."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from html import escape
from importlib import import_module
from types import ModuleType
from typing import Any

import attrs
import orjson

from scopestore.errors import InvalidInput
from scopestore.records.results import Result

_SHOWN_ROWS = 20
_SHOWN_COLUMNS = 30
_SHOWN_CHARACTERS = 80


def _as_list(items: Iterable[Any]) -> list[Any]:
    return list(items)


@attrs.frozen(repr=False)
class ResultTable(Result):
    """Rows of results. Each row is a dict by column name, in which None is unknown."""

    columns: list[str] = attrs.field(converter=_as_list)
    rows: list[dict[str, Any]] = attrs.field(converter=_as_list)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows)

    def to_json(self) -> list[dict[str, Any]]:
        """Return an object for each row, with every column. A time becomes ISO 8601 text."""
        return [{name: _as_json(row.get(name)) for name in self.columns} for row in self.rows]

    def to_pandas(self) -> Any:
        """Return a pandas DataFrame.

        Raises:
            InvalidInput: pandas is not installed.
        """
        pandas = _library("pandas")
        frame = {}
        for name, cells in self.typed_columns().items():
            # pandas would keep these as objects, which it neither averages nor groups.
            has_gaps = column_type(cells) is bool and None in cells
            frame[name] = pandas.array(cells, dtype="boolean") if has_gaps else cells
        return pandas.DataFrame(frame)

    def to_polars(self) -> Any:
        """Return a polars DataFrame.

        Raises:
            InvalidInput: polars is not installed.
        """
        return _library("polars").DataFrame(self.typed_columns())

    def typed_columns(self) -> dict[str, list[Any]]:
        """Return each column's cells as one type, which a frame and Parquet need."""
        return {name: _of_one_type([row.get(name) for row in self.rows]) for name in self.columns}

    def __repr__(self) -> str:
        names = _clipped(", ".join(self.columns))
        return f"<{type(self).__name__} of {self._size()}: {names!r}>"

    def _repr_html_(self) -> str:
        columns = self.columns[:_SHOWN_COLUMNS]
        rows = [[row.get(name) for name in columns] for row in self.rows[:_SHOWN_ROWS]]
        is_whole = len(rows) == len(self.rows) and columns == self.columns
        footer = self._size() if is_whole else f"The start of {self._size()}"
        return f"<div>{html_table(columns, rows)}<p>{footer}</p></div>"

    def _size(self) -> str:
        sizes = ((len(self.rows), "row"), (len(self.columns), "column"))
        return " x ".join(f"{size:,} {noun}{'' if size == 1 else 's'}" for size, noun in sizes)


def html_table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """Return a bare table for a notebook to style, with each cell clipped and escaped."""
    head = "".join(f"<th>{_html_cell(name)}</th>" for name in header)
    body = "".join(
        "<tr>" + "".join(f"<td>{_html_cell(cell)}</td>" for cell in row) + "</tr>" for row in rows
    )
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def html_text(text: str) -> str:
    """Escape text for a notebook, where MathJax would also typeset what lies between two `$`."""
    return escape(text).replace("$", "<span>$</span>")


def column_type(cells: Sequence[Any]) -> type:
    """Return bool, int, float, datetime or str: the narrowest type that holds every cell."""
    types = {type(cell) for cell in cells if cell is not None}
    if types in ({bool}, {datetime}):
        return types.pop()
    if types == {int} and all(abs(cell) < 2**63 for cell in cells if cell is not None):
        return int
    if types and types <= {bool, int, float}:
        return float
    return str


def cell_text(cell: Any) -> str:
    """Return text as it is, a time in ISO 8601, and any other value as JSON."""
    cell = _as_json(cell)
    return cell if isinstance(cell, str) else orjson.dumps(cell).decode()


def _of_one_type(cells: list[Any]) -> list[Any]:
    kind = column_type(cells)
    if kind is float:
        return [None if cell is None else float(cell) for cell in cells]
    if kind is str:
        return [None if cell is None else cell_text(cell) for cell in cells]
    return cells


def _as_json(cell: Any) -> Any:
    return cell.isoformat() if isinstance(cell, datetime) else cell


def _html_cell(cell: Any) -> str:
    if cell is None:
        return ""
    return html_text(f"{cell:.6g}" if isinstance(cell, float) else _clipped(cell_text(cell)))


def _clipped(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"


def _library(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError:
        hint = f"Run: pip install {name}. Or use the table's rows, which need nothing."
        raise InvalidInput(f"to_{name}() needs {name}, which is not installed", hint=hint) from None
