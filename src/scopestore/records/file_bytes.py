"""A file's bytes as JSON, and back. It needs no record class, so that `get` starts quickly."""

import binascii
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import orjson

from scopestore.errors import InvalidValue

ATTACHMENT_SCHEMA = "scopestore.attachment/1"

# JSON takes six bytes for each of these, and a file that has them is seldom meant to be read.
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def as_fields(data: bytes) -> dict[str, str]:
    """Return plain UTF-8 as `text`, which can be read and searched, and all else as `base64`."""
    if not _CONTROL.search(data):
        with suppress(UnicodeDecodeError):
            return {"text": data.decode()}
    return {"base64": binascii.b2a_base64(data, newline=False).decode()}


def attached_bytes(data: bytes) -> bytes | None:
    """Return the file in a record's canonical bytes, or None if it is not an attachment."""
    record = orjson.loads(data)
    return bytes_in(record) if record["schema"] == ATTACHMENT_SCHEMA else None


def bytes_in(fields: Mapping[str, Any]) -> bytes:
    """Return the bytes that `as_fields` was given."""
    match fields.get("text"), fields.get("base64"):
        case str(text), None:
            return text.encode()
        case None, str(encoded):
            try:
                return binascii.a2b_base64(encoded, strict_mode=True)
            except ValueError:
                raise InvalidValue("this is not base64").inside("base64") from None
    raise InvalidValue("an attachment has either text or base64")
