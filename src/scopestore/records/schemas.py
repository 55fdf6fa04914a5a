"""`schema`: the record types, and the JSON Schema of each."""

from typing import Any, overload

from scopestore.records.codec import RECORD_TYPES, record_type
from scopestore.records.json_schema import json_schema


@overload
def schema(name: None = None) -> list[str]: ...
@overload
def schema(name: str) -> dict[str, Any]: ...
def schema(name: str | None = None) -> dict[str, Any] | list[str]:
    """Return the JSON Schema of a record type, or with no name, the list of types.

    Args:
        name: A type, written as `run` or as `scopestore.run/1`.

    Raises:
        NotFound: There is no such type.
    """
    if name is None:
        return list(RECORD_TYPES)
    return json_schema(record_type(name))
