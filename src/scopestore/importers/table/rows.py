"""A dict per row, from JSON or from a program -> a table."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from scopestore.canonical import RepeatedKey, too_deep
from scopestore.errors import InvalidInput, UnknownFormat, quoted
from scopestore.importers import names
from scopestore.importers.table.named_scores import named_scores
from scopestore.importers.table.table import MAX_CELL_LENGTH, Column, Table, check_size, too_long
from scopestore.records.runs import Frame

# Objects that only group columns, so that `scores.correct` is the column `correct`.
_GROUPS = ("scores", "metrics", "slices", "metadata")
_MOST_LEVELS = 3


def rows_of(rows: Iterable[Any] | Frame) -> list[Any]:
    """Return the rows of a pandas or polars frame, or the items of any other iterable."""
    if hasattr(type(rows), "collect_schema") and not hasattr(type(rows), "to_dicts"):
        raise InvalidInput("this frame is lazy", hint="Call .collect() on it first.")
    if not isinstance(rows, Frame):
        return list(rows)
    frame: Any = rows
    if hasattr(frame, "to_dicts"):
        return list(frame.to_dicts())
    if not hasattr(frame, "itertuples"):
        raise InvalidInput("this kind of frame is unknown", hint="Use pandas, polars or dicts.")
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    elif not any(names.names_a_case(str(name)) for name in frame.columns):
        frame = frame.reset_index()
    if len(set(frame.columns)) < len(frame.columns):
        raise InvalidInput("two columns have one name", hint="Give each column its own name.")
    cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    return [dict(zip(frame.columns, row, strict=True)) for row in cells]


def refuse_wrapped(rows: Sequence[Any]) -> None:
    """Raise if a program gave one object that holds the rows, in place of the rows."""
    if len(rows) != 1 or not isinstance(row := rows[0], Mapping):
        return
    if len(row) > 1 and all(isinstance(value, dict | list) for value in row.values()):
        raise UnknownFormat(
            "this is one object of columns or of cases, not a list of rows",
            hint="Write a list with an object for each case; in pandas, orient='records'.",
        )
    for key, value in row.items():
        holds_rows = isinstance(value, list) and value and isinstance(value[0], Mapping)
        if holds_rows and not names.is_text(str(key)) and not named_scores(str(key), value):
            raise UnknownFormat(
                f"this is one object with rows under {quoted(key)}, not a list of rows",
                hint="Give that list alone.",
            )


def table_from_rows(rows: Sequence[Any], places: Sequence[str] | None = None) -> Table:
    places = places or [f"row {number}" for number in range(1, len(rows) + 1)]
    columns: dict[tuple[str, ...], list[str]] = {}
    for position, row in enumerate(rows):
        try:
            _check_row(row)
            for path, cell in _flatten(row, ()):
                if path not in columns:
                    check_size(len(rows), len(columns) + 1)
                    columns[path] = [""] * len(rows)
                if len(cell) > MAX_CELL_LENGTH:
                    raise too_long(f"the cell under {quoted('.'.join(path))}")
                columns[path][position] = cell
        except RecursionError:
            raise too_deep() from None
        except InvalidInput as error:
            error.where = places[position]
            raise
    # `"scores": null` in one row is no column beside the `scores.correct` of others.
    parents = {path[:end] for path in columns for end in range(1, len(path))}
    columns = {path: cells for path, cells in columns.items() if path not in parents or any(cells)}
    return Table([Column(_header(path, columns), cells) for path, cells in columns.items()], places)


def _check_row(row: Any) -> None:
    if not isinstance(row, Mapping):
        raise InvalidInput(
            f"expected an object, found {quoted(row)}",
            hint='Write each case as an object, such as {"id": "t-1", "correct": true}.',
        )


def _flatten(
    row: Mapping[Any, Any], parents: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], str]]:
    for key, value in row.items():
        path = (*parents, str(key))
        if type(value) is str:
            yield path, value
        elif isinstance(value, RepeatedKey):
            raise InvalidInput(
                f"the key {quoted(key)} appears twice", hint="Keep one of its values."
            )
        elif type(value) is dict and len(path) < _MOST_LEVELS and not names.is_text(path[-1]):
            yield from _flatten(value, path)
        elif type(value) is list and (scores := named_scores(path[-1], value)):
            yield from (((*path, name), _cell(score)) for name, score in scores.items())
        else:
            yield path, _cell(value)


def _cell(value: Any) -> str:
    if hasattr(value, "tolist"):  # A numpy value.
        value = value.tolist()
    match value:
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case float() if math.isnan(value):
            return ""
        case float() if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        case BaseException():
            return repr(value)
        case list() | tuple() | dict():
            return json.dumps(value, ensure_ascii=False, default=str) if value else ""
    return str(value)


def _header(path: tuple[str, ...], paths: Mapping[tuple[str, ...], object]) -> str:
    grouped = len(path) > 1 and path[0] in _GROUPS
    shared = grouped and any(other != path and path[1:] in (other, other[1:]) for other in paths)
    return ".".join(path[1:] if grouped and not shared else path)
