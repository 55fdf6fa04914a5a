"""A logged case -> a line of JSON that the table importer reads as it would the case itself."""

import json
from collections.abc import Mapping
from datetime import date, time, timedelta
from enum import Enum
from numbers import Number
from pathlib import PurePath
from types import NoneType
from typing import Any
from uuid import UUID

from scopestore.canonical import too_deep
from scopestore.errors import InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.table.named_scores import named_scores
from scopestore.importers.table.rows import table_from_rows
from scopestore.measures.grid import MAX_MAGNITUDE

MAX_ROW_BYTES = 16 * 2**20

_JSON_SCALARS = (str, bool, int, float, NoneType)
# The importer turns anything into text, but only these have a text that is worth keeping.
_PRINTABLE = (str, Number, date, time, timedelta, Enum, PurePath, UUID, BaseException)
_COLUMN_LEVELS = 3  # As many levels of objects as the importer makes into columns.


def cell_of(value: object) -> str:
    """Return the text that the importer takes a single value for, so that 7 and "7" are alike."""
    if type(value) in (str, int):
        return str(value).strip()
    return _raw_cell(value).strip()


def plain_row(case: object, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return a case as a row of JSON values. Raise InvalidInput for one that cannot be stored."""
    if "id" in fields:
        raise InvalidInput("`id` is given twice", hint="The first argument is the case's id.")
    if isinstance(case, tuple | list | dict):  # `in` takes a pair for a case and its repeat.
        hint = "Join its parts into one text, such as 'math/1'. A repeat goes in repeat=."
        raise InvalidInput("this cannot be a case's id", hint=hint)
    row = {}
    for name, value in {"id": case, **fields}.items():
        try:
            row[name] = _plain(name, value, 1)
        except RecursionError:
            raise too_deep() from None
        except InvalidInput as error:
            raise error.within(f"column {quoted(name)}") from None
    if type(row["id"]) not in (str, int, float) or not cell_of(row["id"]):
        raise InvalidInput("this cannot be a case's id", hint="Give text or a whole number.")
    return row


def line_of(row: Mapping[str, Any]) -> bytes:
    try:
        line = json.dumps(row, ensure_ascii=False).encode() + b"\n"
    except UnicodeEncodeError:
        raise InvalidInput(
            "the text holds a lone surrogate",
            hint="It was probably cut in the middle of a character. Remove or replace it.",
        ) from None
    except ValueError:
        raise InvalidInput("a number has too many digits", hint="Leave it out.") from None
    if len(line) > MAX_ROW_BYTES:
        raise InvalidInput(
            f"the case is past the limit of {MAX_ROW_BYTES // 2**20} MiB",
            hint="Leave out its longest text.",
        )
    return line


def _plain(name: str, value: Any, level: int) -> Any:
    if type(value) in _JSON_SCALARS:
        return _in_range(name, value)
    if type(value) is dict and level < _COLUMN_LEVELS and not names.is_text(name):
        return {str(key): _plain(str(key), member, level + 1) for key, member in value.items()}
    if named_scores(name, value):
        return [
            {str(key): _plain(str(key), member, _COLUMN_LEVELS) for key, member in item.items()}
            for item in value
        ]
    if _is_array(value) and not _is_array(built_in := value.tolist()):
        return _plain(name, built_in, level)
    if isinstance(value, list | tuple | dict):
        return _one_cell(value)
    return _raw_cell(_printable(value))


def _in_range(name: str, value: Any) -> Any:
    if type(value) in (int, float) and abs(value) > MAX_MAGNITUDE and not names.is_text(name):
        raise InvalidInput(
            f"the number is infinite, or past the limit of {MAX_MAGNITUDE:g}",
            hint="Log None for a figure that is unknown.",
        )
    return value


def _one_cell(value: list[Any] | tuple[Any, ...] | dict[Any, Any]) -> Any:
    """Return what the importer keeps whole, in a form that it will not spread over columns."""
    try:
        text = json.dumps(value, ensure_ascii=False, default=lambda item: str(_printable(item)))
    except (TypeError, ValueError) as error:
        hint = "Convert it to text, numbers, lists and dicts with text keys."
        raise InvalidInput(f"the value cannot be stored: {error}", hint=hint) from None
    return text if value else None


def _printable(value: Any) -> Any:
    is_pandas_unknown = type(value).__name__ == "NAType"
    if isinstance(value, _PRINTABLE) or _is_array(value) or is_pandas_unknown:
        return value
    raise InvalidInput(
        f"a value of type {type(value).__name__} cannot be stored",
        hint="Convert it to a string, number, boolean, list or dict.",
    )


def _is_array(value: object) -> bool:
    """Whether it is a numpy scalar or array, or a tensor."""
    return hasattr(type(value), "tolist")


def _raw_cell(value: object) -> str:
    columns = table_from_rows([{"text": value}]).columns
    return columns[0].raw[0]
