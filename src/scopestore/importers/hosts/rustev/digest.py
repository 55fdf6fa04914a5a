"""The digests by which rustev's documents name one another. Its canonical form is not RFC 8785."""

import hashlib
import json
import re
from decimal import Decimal
from typing import Any

from scopestore.errors import InvalidInput

_DECIMAL_FIELDS = ("min", "max", "decimal", "cost")
_PADDED_DECIMAL = re.compile(r"-?\d+\.\d*0")


def digest(tag: str, document: Any) -> str:
    data = f"{tag}\0{_text(document)}".encode(errors="replace")
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def _text(value: Any, key: str = "") -> str:
    """Return a value in rustev's typed form: a score of 1 is 1.0, and a decimal "1.50" is "1.5"."""
    match value:
        case dict():
            members = (f"{_text(name)}:{_text(value[name], name)}" for name in sorted(value))
            return "{" + ",".join(members) + "}"
        case list():
            return "[" + ",".join(map(_text, value)) + "]"
        case float():
            return _float_text(value)
        case int() if key == "score" and abs(value) < 2**64:
            return _float_text(float(value))
        case str() if key in _DECIMAL_FIELDS and _PADDED_DECIMAL.fullmatch(value):
            return json.dumps(value.rstrip("0").removesuffix("."))
        case str() | int() | None:
            return json.dumps(value, ensure_ascii=False)
    raise InvalidInput("a key appears twice", hint="Keep one of its values.")


def _float_text(number: float) -> str:
    shortest = Decimal(repr(number))
    return format(shortest, "e" if number and not 1e-5 <= abs(number) < 1e16 else "f")
