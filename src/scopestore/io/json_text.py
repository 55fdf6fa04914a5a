"""JSON and JSON Lines text -> values, each with the line that it starts on."""

import json
import re
from collections.abc import Iterator
from typing import Any

from scopestore.canonical import RepeatedKey, too_deep
from scopestore.errors import CutShort, InvalidInput

_SPACE = re.compile(r"[ \t\r\n]*")
_UNFINISHED = re.compile(r"|(t|f|n|N|-?I)[a-zN]{0,6}|[-.]|[eE][-+]?|\\?u[0-9a-fA-F]{0,4}")


def parse_json(text: str) -> Iterator[tuple[int, Any]]:
    """Yield each top-level value.

    NaN and repeated keys are let through, so that whoever takes the value can name their path.
    """
    decoder = json.JSONDecoder(object_pairs_hook=_mark_repeated_keys)
    line, previous = 1, 0
    start = _skip_space(text, 0)
    while start < len(text):
        line += text.count("\n", previous, start)
        value, end = _decode(decoder, text, start, line)
        previous, start = start, _skip_space(text, end)
        if start < len(text) and not text[end:start].strip(" \t"):
            raise _syntax_error(json.JSONDecodeError("Extra text after the value", text, start))
        yield line, value


def _decode(decoder: json.JSONDecoder, text: str, start: int, line: int) -> tuple[Any, int]:
    try:
        return decoder.raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        raise json_problem(error, line) from None


def json_problem(error: Exception, line: int = 1, *, lines_before: int = 0) -> InvalidInput:
    """Turn the standard decoder's error, on a value that starts at `line`, into InvalidInput."""
    match error:
        case json.JSONDecodeError():
            return _syntax_error(error, lines_before)
        case RecursionError():
            return too_deep()
        case UnicodeDecodeError():
            return InvalidInput("this is not UTF-8 text", hint="Save it as UTF-8.")
    # Python refuses to read an integer of thousands of digits.
    return InvalidInput(
        "a number has too many digits", where=f"line {line}", hint="Write it as a string."
    )


def ran_out(error: json.JSONDecodeError) -> bool:
    """Whether the decoder failed only because the text ended, so that more could make it valid."""
    rest = error.doc[error.pos : error.pos + 100]
    return error.msg.startswith("Unterminated") or bool(_UNFINISHED.fullmatch(rest.strip()))


def _syntax_error(error: json.JSONDecodeError, lines_before: int = 0) -> InvalidInput:
    problem = error.msg.removesuffix(" at")
    message = f"not valid JSON: {problem[0].lower()}{problem[1:]}"
    where = f"line {lines_before + error.lineno}, column {error.colno}"
    if ran_out(error):
        return CutShort(
            message, where=where, hint="The file seems to be cut short. Write it again."
        )
    hint = "JSON takes double quotes, and no comments or trailing commas."
    return InvalidInput(message, where=where, hint=hint)


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _mark_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        members = {}
        for key, value in pairs:
            members[key] = RepeatedKey() if key in members else value
    return members
