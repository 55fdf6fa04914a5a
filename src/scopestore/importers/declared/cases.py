"""Which case, repeat and system each row of a declared format belongs to."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from scopestore.config import FormatEntry
from scopestore.errors import InvalidInput, quoted
from scopestore.importers.imported import text_digest
from scopestore.importers.shapes import paths
from scopestore.importers.table.keys import MAX_REPEATS
from scopestore.importers.table.splitting import MAX_SYSTEMS
from scopestore.importers.table.unnamed import numbered_inputs
from scopestore.importers.values import storable

_LONGEST_ID = 80


class PlacedRow(NamedTuple):
    place: str
    fields: Any


def each_repeat(entry: FormatEntry, row: PlacedRow) -> list[PlacedRow]:
    """Return a row for each item of the fields that hold one for each repeat."""
    lists = {key: row.fields[key] for key in entry.per_repeat if row.fields.get(key)}
    if not lists:
        return [row]
    if not all(isinstance(own, list) for own in lists.values()):
        problem = f"expected lists at {quoted(entry.per_repeat)}"
        raise InvalidInput(problem, where=row.place, hint="Write an item for each repeat.")
    return [
        PlacedRow(row.place, row.fields | dict(zip(lists, items, strict=True)))
        for items in zip_longest(*lists.values())
    ]


def by_system(entry: FormatEntry, rows: Sequence[PlacedRow]) -> dict[str, list[PlacedRow]]:
    """Group the rows by their system's label, which is empty if they name none."""
    systems = defaultdict(list)
    for row in rows:
        systems["/".join(filter(None, _texts(row, entry.system)))].append(row)
    if len(systems) > MAX_SYSTEMS:
        raise InvalidInput(f"there are more than {MAX_SYSTEMS:,} systems", hint="Split the file.")
    if "" in systems and len(systems) > 1:
        hint = "Fill it in, or remove the row."
        raise InvalidInput("the row names no system", where=systems[""][0].place, hint=hint)
    return systems


def case_keys(entry: FormatEntry, rows: Sequence[PlacedRow]) -> list[tuple[str, int]]:
    """Return each row's case and repeat. Inputs serve where ids are absent or repeated."""
    parts = [_texts(row, entry.id) for row in rows]
    ids = ["/".join(own) if all(own) else "" for own in parts]
    are_usable = all(ids) and (entry.repeats or len(set(ids)) == len(ids))
    if not are_usable and entry.input:
        return [(id, 1) for id in _ids_from_inputs(entry.input, rows)]
    seen: Counter[str] = Counter()
    keys = []
    for id, row in zip(ids, rows, strict=True):
        seen[id] += 1
        if not id:
            raise _no_id(row)
        if seen[id] > (MAX_REPEATS if entry.repeats else 1):
            raise InvalidInput(
                f"case {quoted(id)} appears {seen[id]:,} times",
                where=row.place,
                hint="Name one run's own file or folder. In an entry of your own, add to `id`, "
                f"or set `repeats`, which allows {MAX_REPEATS:,}.",
            )
        keys.append((id, seen[id]))
    return keys


def _ids_from_inputs(path: str, rows: Sequence[PlacedRow]) -> list[str]:
    ids = []
    for row in rows:
        text = " ".join(_texts(row, path)[0].split())
        if not text:
            raise _no_id(row)
        id = storable(text)
        if len(text) > _LONGEST_ID or id != text:
            id = f"{id[: _LONGEST_ID - 20]}… {text_digest(text)}"
        ids.append(id)
    return numbered_inputs(ids, None)


def _no_id(row: PlacedRow) -> InvalidInput:
    return InvalidInput("the row has no case id", where=row.place, hint="Fill it in, or remove it.")


def _texts(row: PlacedRow, wanted: str | Sequence[str]) -> list[str]:
    several = [wanted] if isinstance(wanted, str) else wanted
    return [as_text(paths.first(row.fields, path)) for path in several]


def as_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)
