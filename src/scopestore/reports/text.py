"""Make users' text safe and short enough to print, and word the phrases that reports share."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import orjson

from scopestore.canonical import short_id
from scopestore.measures.clipping import clipped as clipped

ESTIMATE = "~"
ESTIMATE_NOTE = f"{ESTIMATE} marks a figure that is built on estimated values."

_JOINERS = "\u200c\u200d"  # Invisible, but some scripts and emoji are spelt with them.
_DIGEST = re.compile(r"^(\w+:[0-9a-f]{10})[0-9a-f]{54}$")
_FOLDER_END = re.compile(r"[/\\](?=.)")
_WORD = re.compile(r"(?<![\w(])\w+")  # An id in brackets has its label already.
_AGES = (("year", 365 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


def printable(text: str) -> str:
    """Return the text with control characters and line breaks written as escapes.

    A terminal would obey them instead of showing them.
    """
    if text.isprintable():
        return text
    return "".join(map(_printable_character, text))


def _printable_character(character: str) -> str:
    return ascii(character)[1:-1] if _is_control(character) else character


def _is_control(character: str) -> bool:
    is_control = unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp")
    return is_control and character not in _JOINERS


def with_json_escapes(text: str) -> str:
    """Escape the control characters that JSON lets stand, so that it still means the same."""
    controls = (character for character in set(text) if character > "~" and _is_control(character))
    escapes = {ord(character): _json_escape(character) for character in controls}
    return text.translate(escapes) if escapes else text


def _json_escape(character: str) -> str:
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)


def brief(value: Any) -> str:
    """Return a JSON value on one line, with digests shortened."""
    if value is None:
        return "not given"
    if isinstance(value, Mapping):
        return " ".join(
            f"{key}=({brief(member)})" if isinstance(member, Mapping) else f"{key}={brief(member)}"
            for key, member in value.items()
        )
    return _DIGEST.sub(r"\1…", value) if isinstance(value, str) else orjson.dumps(value).decode()


def json_text(value: Any) -> str:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()


def who(by: str | None, *, agent: bool = False) -> str:
    """Return a person's name without the address: `Name` for `Name <address>`."""
    name = clipped((by or "").partition(" <")[0] or by or "someone", 60)
    return f"an agent of {name}" if agent else name


def named(label: str, record_id: str) -> str:
    """Return `small.csv (4be1c07a11)`, or the short id alone if there is no label."""
    return f"{shortened(label, 60)} ({short_id(record_id)})" if label else short_id(record_id)


def with_names(text: str, labels: Mapping[str, str]) -> str:
    """Put its label before each of these records that a message names by its short id."""
    by_short_id = {short_id(id): named(label, id) for id, label in labels.items()}
    return _WORD.sub(lambda found: by_short_id.get(found[0], found[0]), text)


def shortened(path: str, most: int) -> str:
    """Fit a path into so many characters by dropping folders, since its end says the most."""
    if len(path) <= most:
        return path
    starts = [found.end() for found in _FOLDER_END.finditer(path.partition("#")[0])]
    if not starts:
        return clipped(path, most)
    start = next((at for at in starts if len(path) - at + 2 <= most), starts[-1])
    return clipped(f"…/{path[start:]}", most)


def estimate_mark(estimated: bool | None) -> str:
    """Return what goes in front of a figure or its name: `~` for an estimate, or else nothing."""
    return ESTIMATE if estimated else ""


def provenance_mark(provenance: str) -> str:
    """Return `measured` for figures that scopestore took itself, and nothing for the usual kind."""
    return "" if provenance == "host-asserted" else provenance


def dirty_mark(dirty: bool | None) -> str:
    """Return what follows a commit or an id: ` (dirty)`, or nothing if the tree was clean."""
    return " (dirty)" if dirty else ""


def age(time: datetime) -> str:
    from scopestore.measures.figures import counted  # It loads attrs, which `get` must not.

    seconds = (datetime.now(UTC) - time).total_seconds()
    for unit, length in _AGES:
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} old"
    return "under a minute old"


def local_time(time: datetime) -> str:
    return time.astimezone().strftime("%Y-%m-%d %H:%M")
