"""JSON value -> RFC 8785 bytes -> id.

orjson does the writing, but its output is not the RFC's for every value. So a walk first replaces
whatever orjson would write another way, and copies only the containers on the way to those.
"""

import io
import math
import re
from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import NoneType
from typing import Any

import orjson
from blake3 import blake3

from scopestore.errors import InvalidInput, InvalidValue, quoted

ID_PREFIX = "blake3:"
ID_PATTERN = re.compile(rf"{ID_PREFIX}[0-9a-f]{{64}}")
MAX_BYTES = 256 * 2**20
MAX_DEPTH = 200

_INTEGER_START, _INTEGER_END = -(2**63), 2**64
# orjson reserves eight times the length of a text, and crashes if that is refused.
_LONG_TEXT = 2**20


class TooLarge(InvalidInput):
    """A value takes more bytes than a record may."""


class RepeatedKey:
    """A marker that a parser leaves under a key that it met twice.

    Hashing then refuses the value, and can say at which path.
    """


class SelfWritingArray(ABC):
    """An array that is not held as a list, and is written without becoming one."""

    @abstractmethod
    def __iter__(self) -> Iterator[object]: ...

    @abstractmethod
    def written_items(self, depth: int) -> Iterator[bytes]:
        """Yield the canonical bytes of some items at a time, with commas. They lie at `depth`."""


def canonical_bytes(value: object) -> bytes:
    """The RFC 8785 form of a JSON value; integers within 64 bits keep their exact digits."""
    data = _write(_prepare(value, depth=1))
    _check_size(len(data))
    return data


def written_values(values: Sequence[Any], depth: int) -> list[str]:
    """Return the canonical text of each value. Text alone, or numbers alone, take no walk.

    It is text and not bytes, since many small pieces of text are several times quicker to join.
    """
    kinds = {float} if isinstance(values, array) else set(map(type, values)) - {NoneType}
    try:
        if kinds <= {int, float}:
            return _written_numbers(list(values))
        if kinds == {str} and max(map(len, filter(None, values)), default=0) <= _LONG_TEXT:
            # No text holds a raw line end, so the lines of the array are its items.
            lines = orjson.dumps(values, option=orjson.OPT_INDENT_2).decode()
            return lines[4:-2].split(",\n  ")
    except orjson.JSONEncodeError:
        pass  # A long integer or a lone surrogate, which the walk knows what to do with.
    return ["null" if value is None else _written(value, depth) for value in values]


def are_plain_texts(values: Sequence[Any]) -> bool:
    """Whether the values are all text that is written as it is, between quotes."""
    try:
        text = "".join(values)
    except TypeError:
        return False
    return text.isprintable() and '"' not in text and "\\" not in text


def _written_numbers(numbers: list[float | None]) -> list[str]:
    text = f"{orjson.dumps(numbers).decode()[1:-1]},".replace(".0,", ",")
    items = text.split(",")[:-1]
    # What orjson may write another way: an exponent, a small number, -0, and NaN as null.
    marks = ["e", ".000000"]
    if "-" in text:
        marks.append("-0,")
    if "n" in text and text.count("n") > numbers.count(None):
        marks.append("n")
    for mark in marks:
        row = 0
        for before in text.split(mark)[:-1]:
            row += before.count(",")
            items[row] = _written(numbers[row], depth=1)
            row += mark.count(",")
    return items


def written_keys(names: Iterable[str]) -> dict[str, str]:
    """Return the canonical text of an object's keys, in the order in which they are written."""
    written = {name: _written(name, depth=1) for name in names}
    return {name: written[name] for name in sorted(written, key=lambda n: n.encode("utf-16-be"))}


def _written(value: object, depth: int) -> str:
    return _write(_prepare(value, depth)).decode()


def id_of(data: bytes) -> str:
    return ID_PREFIX + blake3(data).hexdigest()


def short_id(record_id: str) -> str:
    """A prefix that is short enough to read and long enough to use as a ref."""
    return record_id.removeprefix(ID_PREFIX)[:10]


def too_deep() -> InvalidValue:
    return InvalidValue(
        f"nested more than {MAX_DEPTH} levels deep", hint="Flatten it, or store it as text."
    )


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLarge(
            f"the record takes {size / 2**20:,.0f} MiB or more; the limit is "
            f"{MAX_BYTES // 2**20} MiB",
            hint="Split it, or leave out its longest text.",
        )


def _write(prepared: object) -> bytes:
    return orjson.dumps(prepared, option=orjson.OPT_SORT_KEYS)


def _prepare(value: Any, depth: int) -> object:
    """Return a value that orjson writes as the RFC does: the same object if it already is one."""
    kind = type(value)
    if kind is str:
        if len(value) > _LONG_TEXT:
            return _prepare_long_text(value)
        return value if value.isascii() else _whole_text(value)
    if kind is float:
        return _prepare_float(value)
    if kind is dict:
        return _prepare_object(value, depth)
    if kind is int:
        return value if _INTEGER_START <= value < _INTEGER_END else _prepare_long_integer(value)
    if kind is list:
        return _prepare_array(value, depth)
    if value is None or kind is bool:
        return value
    if isinstance(value, SelfWritingArray):
        return _prepare_self_writing(value, depth)
    return _prepare(_plain(value), depth)


def _prepare_self_writing(items: SelfWritingArray, depth: int) -> object:
    text = io.BytesIO()  # It grows in place, where joining would hold everything twice.
    try:
        for written in items.written_items(depth + 1):
            text.writelines([b"," if text.tell() else b"[", written])
            _check_size(text.tell())
    except InvalidValue:
        return _prepare_array(list(items), depth)  # It fails too, and can say at which path.
    text.write(b"]" if text.tell() else b"[]")
    return orjson.Fragment(text.getvalue())


def _prepare_object(members: dict[str, Any], depth: int) -> object:
    if depth > MAX_DEPTH:
        raise too_deep()
    prepared = members
    plain_keys = True
    for key, member in members.items():
        if type(key) is not str or not key.isascii():
            plain_keys = False
        # The common values are settled here, since a call for each would double the time.
        kind = type(member)
        if kind is str:
            if member.isascii() and len(member) <= _LONG_TEXT:
                continue
        elif kind is float:
            if 1e-4 <= member < 1e15 and not member.is_integer():
                continue
        elif kind is int and 0 <= member < _INTEGER_END:
            continue
        try:
            replacement = (_prepare_object if kind is dict else _prepare)(member, depth + 1)
        except InvalidValue as error:
            raise error.inside(key) from None
        if replacement is not member:
            if prepared is members:
                prepared = members.copy()
            prepared[key] = replacement
    return prepared if plain_keys else _in_utf16_order(prepared)


def _in_utf16_order(members: dict[str, object]) -> orjson.Fragment:
    """Write an object with its keys sorted by UTF-16 unit, as the RFC asks.

    orjson would sort them by code point.
    """
    for key in members:
        if not isinstance(key, str):
            raise InvalidValue(f"the key {quoted(key)} is not text", hint="JSON keys are strings.")
        _whole_text(key)
    keys = sorted(members, key=lambda key: key.encode("utf-16-be"))
    pairs = (_write(str.__str__(key)) + b":" + _write(members[key]) for key in keys)
    return orjson.Fragment(b"{" + b",".join(pairs) + b"}")


def _prepare_array(items: list[Any], depth: int) -> list[object]:
    if depth > MAX_DEPTH:
        raise too_deep()
    prepared = items
    for position, item in enumerate(items):
        try:
            replacement = (_prepare_object if type(item) is dict else _prepare)(item, depth + 1)
        except InvalidValue as error:
            raise error.inside(position) from None
        if replacement is not item:
            if prepared is items:
                prepared = items.copy()
            prepared[position] = replacement
    return prepared


def _prepare_float(number: float) -> object:
    if number.is_integer():
        if abs(number) < 2**53:
            return int(number)
    elif 1e-4 <= abs(number) < 1e15:
        return number  # Every orjson release writes these as plain shortest digits.
    if not math.isfinite(number):
        raise InvalidValue(
            f"{'NaN' if math.isnan(number) else 'infinity'} is not a JSON number",
            hint="Leave an unknown value out, or write null.",
        )
    return orjson.Fragment(_ecmascript_text(number))


def _ecmascript_text(number: float) -> str:
    from decimal import Decimal  # Rarely needed, and slow to load.

    shortest = Decimal(repr(number).removesuffix(".0"))
    return format(shortest, "f" if 1e-6 <= abs(number) < 1e21 else "e")


def _prepare_long_integer(number: int) -> orjson.Fragment:
    if abs(number) < 10**21 and _ecmascript_text(float(number)) == str(number):
        return orjson.Fragment(str(number))
    raise InvalidValue("an integer beyond 64 bits would lose digits", hint="Write it as a string.")


def _prepare_long_text(text: str) -> orjson.Fragment:
    _check_size(len(text))
    pieces = (text[start : start + _LONG_TEXT] for start in range(0, len(text), _LONG_TEXT))
    data = b"".join([b'"', *(_write(_whole_text(piece))[1:-1] for piece in pieces), b'"'])
    _check_size(len(data))
    return orjson.Fragment(data)


def _whole_text(text: str) -> str:
    """Return the text as it is, or raise InvalidValue if it holds a lone surrogate."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InvalidValue(
            f"the text holds a lone surrogate, U+{ord(text[error.start]):04X}",
            hint="It was probably cut in the middle of a character. Remove or replace it.",
        ) from None
    return text


def _plain(value: object) -> object:
    """The built-in value behind a subclass, such as an enum member or a numpy float."""
    match value:
        case str():
            return str.__str__(value)
        case int():
            return int(value)
        case float():
            return float(value)
        case Mapping():
            return dict(value)
        case list() | tuple():
            return list(value)
        case RepeatedKey():
            raise InvalidValue("the key appears twice", hint="Keep one of its values.")
    raise InvalidValue(
        f"a value of type {type(value).__name__} is not JSON",
        hint="Convert it to a string, number, boolean, list or dict.",
    )
