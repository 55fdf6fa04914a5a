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
    unexplained = set(found)
    for option in options_of(annotation):
        origin, members = get_origin(option), get_args(option)
        kind = str if origin is Literal else origin or option
        unexplained -= {kind, int} if kind is float else {kind}
        if origin and kind in found:
            own = values if len(found) == 1 else [one for one in values if type(one) is kind]
            if origin is Literal:
                is_fit = set(own) <= set(members)
            else:
                inner = map(methodcaller("values"), own) if kind is dict else own
                is_fit = all_fit(members[-1], list(chain.from_iterable(inner)))
            if not is_fit:
                return False
    return not unexplained
