"""Columns that seem to hold a score, and that could not be read as one."""

import re
from collections.abc import Iterable

from scopestore.errors import quoted
from scopestore.importers import names
from scopestore.importers.table.table import Column

_SAMPLE = 20
_LONGEST_CELL = 20_000
# A key and a figure, in JSON or as Python prints a dict.
_MEMBER = re.compile(
    r"""["']([\w @./-]{1,60})["']\s*:\s*(?:-?\d|true|false|["'](?:pass|fail))""", re.IGNORECASE
)


def unread_score(texts: Iterable[Column]) -> str | None:
    """Return where these columns of text hold a score, in words; None if they seem to hold none."""
    for column in texts:
        sample = column.values[:_SAMPLE]
        if _names_a_score(column.header) and sample:
            return f"column {quoted(column.header)}"
        for cell in sample:
            if not cell.startswith(("{", "[")):
                continue
            if member := next(filter(_names_a_score, _MEMBER.findall(cell[:_LONGEST_CELL])), None):
                return f"{quoted(member)} inside column {quoted(column.header)}"
    return None


def _names_a_score(name: str) -> bool:
    if names.key(name) in names.ERRORS or names.words(name)[0] in ("input", "inputs"):
        return False
    is_listed = names.words(name)[-1] in ("score", "scores", "grade", "verdict")
    return is_listed or names.direction(name) == "higher"
