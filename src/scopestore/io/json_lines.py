"""JSON Lines whose writer died in the middle of a line."""

import codecs
from typing import Any

import attrs

from scopestore.errors import CutShort, InvalidInput
from scopestore.io.json_text import parse_json


@attrs.frozen
class CutLines:
    whole: list[tuple[int, Any]]  # Each object before the cut, after its line.
    cut_line: int


def before_cut(data: bytes, encoding: str) -> CutLines | None:
    """Return the objects before a last line that was cut off; None for any other bytes."""
    try:
        # This decoder holds back a character of which only the first bytes were written.
        text = codecs.getincrementaldecoder(encoding)().decode(data)
    except UnicodeError:
        return None
    earlier, _, last = text.removeprefix("\ufeff").rstrip().rpartition("\n")
    if not _is_unfinished_object(last):
        return None
    try:
        whole = list(parse_json(earlier))
    except InvalidInput:
        return None
    if not whole or not all(isinstance(value, dict) for _, value in whole):
        return None
    return CutLines(whole, earlier.count("\n") + 2)


def _is_unfinished_object(line: str) -> bool:
    if not line.lstrip().startswith("{"):
        return False
    try:
        next(parse_json(line))
    except InvalidInput as error:
        return isinstance(error, CutShort)
    return False
