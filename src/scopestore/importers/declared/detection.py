"""Whether JSON is of a declared format, and where its rows are."""

from itertools import islice
from typing import Any

from scopestore.config import FormatEntry
from scopestore.errors import InvalidInput
from scopestore.importers.result_file import ResultFile
from scopestore.importers.shapes import paths
from scopestore.importers.shapes.forms import as_rows
from scopestore.records.codec import is_record

_KEYS_TRIED = 1_000  # A file that is keyed by case may have millions.
_ROWS_TRIED = 20  # The first rows may be errors, with few fields.


def whole_value(file: ResultFile) -> Any:
    """Return a file's one JSON value, or the list of its lines."""
    return file.values[0][1] if len(file.values) == 1 else file.rows


def detects(entry: FormatEntry, root: Any) -> bool:
    """Whether each of the entry's `detect` paths is in the file, or in one of its first rows."""
    if root is None or is_record(root):
        return False
    if isinstance(root, dict):
        root = dict(islice(root.items(), _KEYS_TRIED))
    try:
        wanted = [path for path in entry.detect if not _is_in(root, path)]
        if not wanted:
            return True
        rows = rows_in(entry, root)[:_ROWS_TRIED]
        return any(all(_is_in(row, path) for path in wanted) for row in rows)
    except InvalidInput:  # Whichever importer reads the file will say what is wrong.
        return False


def _is_in(value: Any, path: str) -> bool:
    return isinstance(value, dict) and bool(paths.matches(value, path))


def rows_in(entry: FormatEntry, root: Any) -> list[Any]:
    """Return the rows at the entry's path. With none, they are the list, or the one object."""
    if entry.rows is None or (entry.files and not paths.matches(root, entry.rows)):
        return root if isinstance(root, list) else [root]
    rows: list[Any] = []
    ids: dict[str, None] = {}  # One that is in several of the lists is one row.
    for match in paths.matches(root, entry.rows):
        if _is_ids(match.value) and isinstance(root, dict):
            ids |= dict.fromkeys(match.value)
        elif match.stars and isinstance(match.value, dict):
            rows.append(match.value)
        elif found := as_rows(match.value):
            rows += found.rows
    return rows + _rows_of_ids(list(ids), root) if ids else rows


def _is_ids(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _rows_of_ids(ids: list[str], root: dict[str, Any]) -> list[dict[str, Any]]:
    """Return a row for each id, which says for each of the file's lists whether it is in it."""
    lists = {name: set(member) for name, member in root.items() if _is_ids(member)}
    return [{"id": id, **{name: id in own for name, own in lists.items()}} for id in ids]
