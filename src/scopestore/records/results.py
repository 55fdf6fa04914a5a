"""What the results of public functions share: a JSON form, which their commands print."""

from collections.abc import Mapping
from typing import Any

import attrs
import orjson

from scopestore.records.history import BaselineMove


class Result:
    """A function's answer. Unless it says otherwise, its JSON form is its fields."""

    __slots__ = ()

    def to_json(self) -> Any:
        """Return what the command prints with `--format json`, as plain dicts and lists."""
        return plain(self)


def plain(value: object) -> Any:
    """Return a copy of a value as a reader of its JSON would get it: a tuple is a list."""
    return orjson.loads(orjson.dumps(value, default=_members))


def move_json(move: BaselineMove) -> dict[str, Any]:
    return {"id": move.id, "target": move.target, **move.to_json()}


def _members(value: Any) -> dict[str, Any]:
    if isinstance(value, BaselineMove):
        return move_json(value)
    if isinstance(value, Mapping):
        return dict(value)
    return attrs.asdict(value, recurse=False)
