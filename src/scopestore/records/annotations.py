"""What a field's annotation allows."""

from itertools import chain
from operator import methodcaller
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin


def is_union(annotation: Any) -> bool:
    return get_origin(annotation) in (Union, UnionType)


def options_of(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if is_union(annotation) else (annotation,)


def all_fit(annotation: Any, values: list[Any]) -> bool:
    """Whether JSON values are all of a type as they stand. Far quicker than one by one."""
    if annotation is Any:
        return True
    found = set(map(type, values))
    allowed = set()
    for option in options_of(annotation):
        origin = get_origin(option)
        kind = str if origin is Literal else origin or option
        allowed.add(kind)
        if kind is float:
            allowed.add(int)
        if origin and kind in found:
            of_kind = values
            if len(found) > 1:
                of_kind = [value for value in values if type(value) is kind]
            if not _contents_fit(option, of_kind):
                return False
    return found <= allowed


def _contents_fit(annotation: Any, values: list[Any]) -> bool:
    """Whether strings are among a `Literal`'s, or lists or dicts hold only their member type."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return set(values) <= set(arguments)
    members = map(methodcaller("values"), values) if origin is dict else values
    return all_fit(arguments[-1], list(chain.from_iterable(members)))
