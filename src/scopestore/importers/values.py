"""Values from a tool's file, made fit for a record."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, TypeVar

from scopestore.errors import InvalidValue
from scopestore.importers.imported import text_digest
from scopestore.importers.secrets import hide_keys, is_secret
from scopestore.records.converter import converter
from scopestore.records.history import timestamp

T = TypeVar("T")

MAX_TEXT = 20_000

_LARGEST = 1e300
_MOST_LEVELS = 8


def shaped(value: Any, shape: type[T], *path: str | int) -> T:
    """Check a value against `shape` and return it typed. Undeclared fields are allowed."""
    try:
        return converter(strict=False).structure(value, shape)
    except InvalidValue as error:
        error.hint = "The tool does not write this. Check that the file is its unchanged output."
        raise error.inside(*path) from None


def figure(value: Any) -> float | None:
    """Return a finite number, with true as 1, or else None. Tools write NaN for unscored."""
    return float(value) if isinstance(value, int | float) and abs(value) < _LARGEST else None


def amount(value: Any, scale: float = 1) -> float | None:
    """Return a number times `scale`, to 12 digits; None if it is negative or not a number."""
    number = figure(value)
    return None if number is None or number < 0 else float(f"{number * scale:.12g}")


def time_text(value: str | float | None) -> str | None:
    """Return ISO text or epoch seconds as a timestamp; None if it is invalid or has no zone."""
    try:
        if isinstance(value, str):
            time = datetime.fromisoformat(value)
            return timestamp(time) if time.tzinfo else None
        return None if value is None else timestamp(datetime.fromtimestamp(value, UTC))
    except (ValueError, OverflowError, OSError):
        return None


def value_digest(value: Any) -> str:
    is_text = isinstance(value, str)
    return text_digest(value if is_text else json.dumps(value, sort_keys=True, default=str))


def storable(value: Any) -> Any:
    """Return a bounded copy of a value, with keys hidden."""
    return hide_keys(bounded(value))


def bounded(value: Any, levels: int = _MOST_LEVELS) -> Any:
    """Return a copy with no NaN, no field named like a secret, and limited length and depth."""
    match value:
        case str():
            if len(value) > MAX_TEXT:
                half = MAX_TEXT // 2
                value = f"{value[:half]}[{len(value) - MAX_TEXT:,} characters cut]{value[-half:]}"
            return value.encode(errors="replace").decode()
        case Mapping() | list() if not levels:
            return "[nested too deep]"
        case Mapping():
            members = ((name, member) for name, member in value.items() if not is_secret(name))
            return {bounded(name): bounded(member, levels - 1) for name, member in members}
        case list():
            return [bounded(item, levels - 1) for item in value]
    return value if isinstance(value, bool) else figure(value)
