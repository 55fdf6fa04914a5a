"""JSON and JSON Lines text -> values, each with the line that it starts on."""

import json
import re
from collections.abc import Iterator
from typing import Any

from scopestore.canonical import RepeatedKey, too_deep
from scopestore.errors import InvalidInput

_SPACE = re.compile(r"[ \t\r\n]*")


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
    except json.JSONDecodeError as error:
        raise _syntax_error(error) from None
    except RecursionError:
        raise too_deep() from None
    except ValueError:  # Python refuses to read an integer of thousands of digits.
        raise InvalidInput(
            "a number has too many digits", where=f"line {line}", hint="Write it as a string."
        ) from None


def _syntax_error(error: json.JSONDecodeError) -> InvalidInput:
    cut_short = not error.doc[error.pos :].strip() or error.msg.startswith("Unterminated")
    problem = error.msg.removesuffix(" at")
    return InvalidInput(
        f"not valid JSON: {problem[0].lower()}{problem[1:]}",
        where=f"line {error.lineno}, column {error.colno}",
        hint="The file seems to be cut short. Write it again."
        if cut_short
        else "JSON takes double quotes, and no comments or trailing commas.",
    )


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
