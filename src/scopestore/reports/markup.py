"""Markdown helpers that escape users' text and fit a report to a pull-request comment."""

import re
from collections.abc import Callable, Iterable, Iterator

from scopestore.reports.text import clipped, printable

MAX_BYTES = 60_000  # GitHub refuses a comment of more than 65,536 characters.

_MOST_ROWS = 40
_SYNTAX = re.compile(r"[\\`*\[\]<>|~&$#!]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?= )")
# Mentions, issue numbers, addresses and emoji are linked or replaced after escapes are read.
_LINKIFIED = re.compile(
    r"(?<!\w)@|@(?=[\w-]+\.\w)|#(?=\d)|:(?=//|[\w+-]+:)|\bwww(?=\.)", re.IGNORECASE
)


def fitted(blocks: Callable[[int], Iterable[str]]) -> str:
    """Join `blocks(most)`, halving `most`, the rows in each list, until the report fits."""
    most = _MOST_ROWS
    while len((report := "\n".join(blocks(most))).encode()) > MAX_BYTES and most > 1:
        most //= 2
    return report


def text(value: str, length: int = 400) -> str:
    """Clip and escape prose that may hold users' words."""
    escaped = _SYNTAX.sub(r"\\\g<0>", clipped(printable(value), length))
    return _LINKIFIED.sub(r"\g<0>&#8203;", escaped)


def code(value: str) -> str:
    """Return an id or a name as a code span."""
    value = clipped(printable(value), 160)
    fence = "`" * (1 + max(map(len, re.findall(r"`+", value)), default=0))
    padding = " " if value.strip("` ") != value and value.strip() else ""
    return f"{fence}{padding}{value or ' '}{padding}{fence}"


def more(hidden: int) -> str:
    return f"\n…and {hidden:,} more; `--format json` has them all.\n" if hidden > 0 else ""


def folded(title: str, body: Iterable[str], is_open: bool) -> Iterator[str]:
    tag = "<details open>" if is_open else "<details>"
    yield f"{tag}<summary>{title}</summary>\n"
    yield from body
    yield "</details>\n"
