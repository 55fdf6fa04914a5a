"""What the results of public functions share: a JSON form, which their commands print."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import attrs
import orjson

from scopestore.records.base import Record
from scopestore.records.history import BaselineMove

if TYPE_CHECKING:
    from scopestore.records.slides import Slide


class Result:
    """A function's answer. Unless it says otherwise, its JSON form is its fields."""

    __slots__ = ()

    def to_json(self) -> Any:
        """Return what the command prints with `--format json`, as plain dicts and lists."""
        return plain(self)


def plain(value: object) -> Any:
    """Return a copy of a value as a reader of its JSON would get it: a tuple is a list."""
    return orjson.loads(orjson.dumps(value, default=_members))


def identified_json(record: Record) -> dict[str, Any]:
    """Return a record as it is stored, with its id in front."""
    return {"id": record.id, **record.to_json()}


def moves_json(moves: Iterable[BaselineMove], slide: "Slide | None" = None) -> list[dict[str, Any]]:
    found = map(_members, moves)
    return [move | turn_json(slide, move["id"]) for move in found]


def turn_json(slide: "Slide | None", move_id: str) -> dict[str, Any]:
    """Return the member `slide` for a move at which cases of the slide turned, or else nothing."""
    if slide is None:
        return {}
    for turn in slide.turns:
        if turn.move == move_id:
            return {
                "slide": {"score": slide.score, "commit": turn.commit, "cases": list(turn.cases)}
            }
    return {}


def _members(value: Any) -> dict[str, Any]:
    if isinstance(value, BaselineMove):
        return {"id": value.id, "target": value.target, **value.to_json()}
    if isinstance(value, Mapping):
        return dict(value)
    return attrs.asdict(value, recurse=False)
