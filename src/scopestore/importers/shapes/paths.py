"""Paths into JSON: `results.cases`, `tries.-1`, `rewards.*`, and `input|question` for either."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from scopestore.canonical import RepeatedKey
from scopestore.errors import InvalidInput, quoted

ROOT = "."
MAX_STEPS = 32

_INDEX = re.compile(r"-?[0-9]{1,9}")


class PathMatch(NamedTuple):
    """A value that a path leads to, the keys on the way, and what each `*` stood for."""

    value: Any
    keys: tuple[str | int, ...] = ()
    stars: tuple[str, ...] = ()


def matches(value: Any, path: str) -> list[PathMatch]:
    """Return every value that the path leads to, each once."""
    found: dict[tuple[str | int, ...], PathMatch] = {}
    for steps in _alternatives(path):
        for match in _follow(PathMatch(value), steps):
            found.setdefault(match.keys, match)
    return list(found.values())


def first(value: Any, path: str | None) -> Any:
    """Return the first value at the path that is not null; None if there is none."""
    if path is None:
        return None
    return next((match.value for match in matches(value, path) if match.value is not None), None)


def refuse_repeated_key(key: str, member: Any) -> None:
    if isinstance(member, RepeatedKey):
        raise InvalidInput(f"the key {quoted(key)} appears twice", hint="Keep one of its values.")


@lru_cache(maxsize=1024)
def _alternatives(path: str) -> list[tuple[str, ...]]:
    if path.count(".") > MAX_STEPS:
        raise InvalidInput(
            f"the path {quoted(path)} is past the limit of {MAX_STEPS} steps", hint="Shorten it."
        )
    return [() if part == ROOT else tuple(part.split(".")) for part in path.split("|")]


def _follow(at: PathMatch, steps: tuple[str, ...]) -> Iterator[PathMatch]:
    if not steps:
        yield at
    elif isinstance(at.value, dict):
        for key, taken, stars in _keys(at.value, steps):
            refuse_repeated_key(key, at.value[key])
            inner = PathMatch(at.value[key], (*at.keys, key), at.stars + stars)
            yield from _follow(inner, steps[taken:])
    elif isinstance(at.value, list):
        for index, stars in _indexes(at.value, steps[0]):
            inner = PathMatch(at.value[index], (*at.keys, index), at.stars + stars)
            yield from _follow(inner, steps[1:])


def _keys(
    members: dict[str, Any], steps: tuple[str, ...]
) -> Iterator[tuple[str, int, tuple[str, ...]]]:
    """Yield each key that fits, how many steps it takes, and its stars. A key may hold dots."""
    for taken in range(1, len(steps) + 1):
        wanted = ".".join(steps[:taken])
        if "*" not in wanted:
            if wanted in members:
                yield wanted, taken, ()
            continue
        for key in members:
            if found := _pattern(wanted).fullmatch(str(key)):
                yield key, taken, found.groups()


@lru_cache(maxsize=1024)
def _pattern(wanted: str) -> re.Pattern[str]:
    star = "(.*)" if wanted.count("*") == 1 else "([^.]*)"
    return re.compile(star.join(map(re.escape, wanted.split("*"))), re.DOTALL)


def _indexes(items: list[Any], step: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Yield each index that fits. `*` stands for an item's `name`, or else for its index."""
    if step == "*":
        for index, item in enumerate(items):
            name = item.get("name") if isinstance(item, dict) else None
            yield index, (name if isinstance(name, str) else str(index),)
    elif _INDEX.fullmatch(step) and -len(items) <= int(step) < len(items):
        yield int(step), ()
