"""Typed records to and from JSON values. Nothing is coerced, and nothing is dropped."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, partial
from itertools import repeat
from types import GenericAlias, NoneType
from typing import (
    Any,
    ClassVar,
    Literal,
    Self,
    TypeVar,
    cast,
    get_args,
    get_origin,
    overload,
)

import attrs
from cattrs import AttributeValidationNote, ClassValidationError, Converter, override
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn

from scopestore.errors import InvalidValue, quoted, suggestion
from scopestore.records.annotations import all_fit, options_of
from scopestore.records.columns import Columns

T = TypeVar("T")
Hook = Callable[[Any, Any], Any]

# Field metadata for what an object carries in memory and never in its JSON form.
NOT_STORED = {"stored": False}

_JSON_NAMES = {
    str: "text",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "an object",
    NoneType: "null",
}


class Rows(Sequence[T]):
    """A long list of parts, kept in its JSON form. Each is typed only when it is asked for.

    Making an object of every case would take most of the time of a large comparison. So would a
    dict, and rows that were read as `Columns` stay so unless `json` is asked for. What this gives
    is only for reading: rows may share parts, and what is known of them is kept.
    """

    ROW: ClassVar[type[Any]]

    def __init__(self, json: list[dict[str, Any]] | Columns) -> None:
        self.held = json

    @classmethod
    def of(cls, parts: Iterable[T]) -> Self:
        return cls(list(map(converter(strict=False).unstructure, parts)))

    @cached_property
    def json(self) -> list[dict[str, Any]]:
        """A dict for each row."""
        if isinstance(self.held, Columns):
            return [row or {} for row in self.held]
        return self.held

    def column(self, field: str) -> list[Any]:
        """One field of every row; None where it is unset."""
        return list(self.values(field))

    def values(self, field: str, member: str | None = None) -> Sequence[Any]:
        """A field of every row, or a member of that field, in whatever sequence is at hand."""
        if field not in self.fields:
            return [None] * len(self)
        if isinstance(self.held, Columns):
            values = self.held.by_name[field]
        else:
            values = list(map(dict.get, self.held, repeat(field)))
        if member is None:
            return values
        if isinstance(values, Columns):
            return values.by_name.get(member) or [None] * len(self)
        return [members.get(member) if members else None for members in values]

    def member_names(self, field: str) -> set[str]:
        """The names of the members that a field has in any row."""
        if field not in self.fields:
            return set()
        values = self.values(field)
        if isinstance(values, Columns):
            return set(values.by_name)
        return set().union(*filter(None, values))

    def take(self, rows: Sequence[int]) -> Self:
        """Return these rows, in this order."""
        if isinstance(self.held, Columns):
            return type(self)(self.held.take(rows))
        return type(self)([self.held[row] for row in rows])

    @cached_property
    def fields(self) -> set[str]:
        """The names of the fields that any row has."""
        if isinstance(self.held, Columns):
            return set(self.held.by_name)
        return set().union(*self.held)

    def are_sound(self) -> bool:
        """Whether every row is surely valid, judged a column at a time.

        False proves nothing: the rows must then be checked one by one.
        """
        types = {field.name: field.type for field in stored_fields(self.ROW)}
        required = {field.name for field in stored_fields(self.ROW) if field.default is not None}
        return (
            set(map(type, self.json)) == {dict}
            and self.fields <= types.keys()
            and all(all_fit(types[name], self.column(name)) for name in self.fields | required)
        )

    def check(self) -> None:
        """Refuse rows that do not go together."""

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> T | Self:
        if isinstance(index, slice):
            return type(self)(self.held[index])
        part: T = converter(strict=False).structure(self.held[index], self.ROW)
        return part

    def __len__(self) -> int:
        return len(self.held)

    def __eq__(self, other: object) -> bool:
        return self.json == other.json if isinstance(other, Rows) else list(self) == other

    def __repr__(self) -> str:
        return f"<{len(self)} {type(self).__name__.lower()}>"


def is_rows(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Rows)


def stored_fields(cls: type[attrs.AttrsInstance]) -> list["attrs.Attribute[Any]"]:
    return [field for field in attrs.fields(cls) if field.metadata.get("stored", True)]


@cache
def converter(*, strict: bool) -> Converter:
    """The converter for what users write (strict), or for what any release may have stored."""
    result = Converter()
    for scalar in (str, bool, int, float):  # The built-in hooks for these come before any factory.
        result.register_structure_hook(scalar, _value_hook(scalar, result))
    result.register_structure_hook_factory(_is_container_or_scalar, _value_hook)
    result.register_structure_hook_factory(attrs.has, lambda cls: _part_hook(cls, result, strict))
    result.register_unstructure_hook_func(_is_container_or_scalar, partial(_write_parts, result))
    result.register_unstructure_hook_factory(_holds_no_part, lambda _: _unchanged)
    result.register_unstructure_hook_factory(attrs.has, _part_writer)
    result.register_structure_hook_factory(is_rows, _rows_hook)
    result.register_unstructure_hook_func(is_rows, lambda rows: rows.held)
    return result


def _is_container_or_scalar(annotation: Any) -> bool:
    return annotation is not Any and not attrs.has(annotation)


def _holds_no_part(annotation: Any) -> bool:
    return not attrs.has(annotation) and all(map(_holds_no_part, get_args(annotation)))


def _unchanged(value: Any, _: Any = None) -> Any:
    return value


def _value_hook(annotation: Any, conv: Converter) -> Hook:
    """Return a hook that reads a value by its JSON type, where cattrs makes "false" True."""
    hooks: dict[type, Hook] = {}
    for option in options_of(annotation):
        origin = get_origin(option)
        if origin is Literal:
            hooks[str] = _choice_hook(get_args(option))
        elif origin in (list, dict):
            hooks[origin] = _members_hook(_deferred_hook(get_args(option)[-1], conv))
        elif attrs.has(option):
            hooks[dict] = _deferred_hook(option, conv)
        else:
            hooks[option] = _unchanged
    expected = [kind for kind in hooks if kind is not NoneType]
    if float in hooks:
        hooks[int] = _unchanged
    elif int in hooks:
        hooks[float] = lambda value, _: value if value.is_integer() else _refuse(value, expected)

    def structure(value: Any, _: Any) -> Any:
        hook = hooks.get(type(value))
        if hook is _unchanged:
            return value
        return hook(value, Any) if hook else _refuse(value, expected)

    return structure


def _deferred_hook(annotation: Any, conv: Converter) -> Hook:
    """Return the hook for a type. That of a class is looked up on use, since it may hold itself."""
    if attrs.has(annotation):
        return lambda value, _: conv.structure(value, annotation)
    return conv.get_structure_hook(annotation)


def _refuse(value: Any, expected: list[type]) -> None:
    wanted = " or ".join(_JSON_NAMES[kind] for kind in expected)
    found = _JSON_NAMES[type(value)] if type(value) in (list, dict, NoneType) else quoted(value)
    hint = "Put it in quotes." if expected == [str] and type(value) in (int, float) else ""
    raise InvalidValue(f"expected {wanted}, found {found}", hint=hint)


def _choice_hook(choices: tuple[str, ...]) -> Hook:
    def structure(value: str, _: Any) -> str:
        if value not in choices:
            raise InvalidValue(f"{quoted(value)} is not allowed", hint=suggestion(value, choices))
        return value

    return structure


def _members_hook(structure_member: Hook) -> Hook:
    def structure(members: Any, _: Any) -> Any:
        result = members.copy()
        steps = enumerate(members) if type(members) is list else members.items()
        try:
            for step, member in steps:
                result[step] = structure_member(member, Any)
        except InvalidValue as error:
            raise error.inside(step) from None
        return result

    return structure


def _rows_hook(cls: Any, conv: Converter) -> Hook:
    check_each = conv.get_structure_hook(GenericAlias(list, cls.ROW))

    def structure(value: Any, _: Any) -> Any:
        rows = cls(value)
        if type(value) is not list or not rows.are_sound():
            check_each(value, Any)
        rows.check()
        return rows

    return structure


def _part_hook(cls: type[Any], conv: Converter, strict: bool) -> Hook:
    """Return a hook that reads a `Part`.

    Nulls go to its `unread`, and so do unknown fields unless `strict` refuses them.
    """
    known = {field.name for field in stored_fields(cls)}
    optional = {field.name for field in stored_fields(cls) if field.default is None}
    structure_fields = make_dict_structure_fn(cls, conv, **_omissions(cls))

    def structure(value: Any, _: Any) -> Any:
        if type(value) is not dict:
            _refuse(value, [dict])
        unknown = [] if value.keys() <= known else [key for key in value if key not in known]
        if unknown and strict:
            hint = suggestion(unknown[0], known)
            raise InvalidValue("unknown field", hint=hint).inside(unknown[0])
        try:
            part = structure_fields(value, cls)
        except ClassValidationError as group:
            raise _first_problem(group) from None
        part.check()
        if unknown or None in value.values():
            nulls = [key for key in value if key in optional and value[key] is None]
            return attrs.evolve(part, unread={key: value[key] for key in unknown + nulls} or None)
        return part

    return structure


def _first_problem(group: ClassValidationError) -> InvalidValue:
    error = group.exceptions[0]
    # cattrs adds a note at each level that the error passes; the last is this one's.
    field = cast(AttributeValidationNote, error.__notes__[-1]).name
    if isinstance(error, KeyError):
        error = InvalidValue("this field is required")
    if not isinstance(error, InvalidValue):
        raise error
    return error.inside(field)


def _write_parts(conv: Converter, value: Any) -> Any:
    """Return the JSON form of a value that may hold parts.

    It goes by the value's type and not by its annotation, since a class may hold itself.
    """
    if isinstance(value, list | tuple):
        return [_write_parts(conv, item) for item in value]
    if isinstance(value, dict):
        return {key: _write_parts(conv, member) for key, member in value.items()}
    return conv.unstructure(value) if attrs.has(type(value)) else value


def _part_writer(cls: type[Any], conv: Converter) -> Callable[[Any], dict[str, Any]]:
    write_fields = make_dict_unstructure_fn(
        cls, conv, _cattrs_omit_if_default=True, **_omissions(cls)
    )

    def unstructure(part: Any) -> dict[str, Any]:
        if type(part) is dict:  # Given in its JSON form, and checked like any other.
            return part
        fields: dict[str, Any] = write_fields(part)
        return {**part.unread, **fields} if part.unread else fields

    return unstructure


def _omissions(cls: type[Any]) -> dict[str, Any]:
    stored = stored_fields(cls)
    return {field.name: override(omit=True) for field in attrs.fields(cls) if field not in stored}
