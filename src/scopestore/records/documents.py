"""The wrapping of JSON that is not itself a record."""

from typing import Any

import orjson

DOCUMENT_SCHEMA = "scopestore.document/1"


def payload(data: bytes) -> Any:
    """What was put: a document's content, or the JSON of any other record."""
    record = orjson.loads(data)
    return record["content"] if record["schema"] == DOCUMENT_SCHEMA else record
