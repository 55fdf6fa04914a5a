"""Ids for the rows of a table that has no id column: numbered inputs, or row numbers."""

from collections import Counter
from collections.abc import Sequence

from scopestore.errors import InvalidInput, NotComparable, quoted
from scopestore.importers import names
from scopestore.importers.table import cells, kinds
from scopestore.importers.table.table import Column, Table
from scopestore.option_names import option


def numbered_inputs(inputs: Sequence[str], repeat: Column | None) -> list[str]:
    """Return the inputs as ids, with ` #2` after the second that is alike within a repeat."""
    taken = set(inputs)
    seen: Counter[tuple[str, str]] = Counter()
    ids = []
    for pair in zip(inputs, repeat.cells if repeat else [""] * len(inputs), strict=True):
        seen[pair] += 1
        case_id = pair[0]
        if seen[pair] > 1:
            case_id += f" #{seen[pair]}"
            while case_id in taken:
                case_id += "+"
        ids.append(case_id)
    return ids


def row_numbers(table: Table, repeat: Column | None) -> list[str]:
    """Return `row 1`, `row 2`… for the rows of each repeat."""
    if repeat is None:
        return [f"row {number}" for number in range(1, len(table.places) + 1)]
    seen: Counter[str] = Counter()
    ids = []
    for label in repeat.cells:
        seen[label] += 1
        ids.append(f"row {seen[label]}")
    refuse_unequal_lengths(max(seen.values()), min(seen.values()))
    return ids


def refuse_unequal_lengths(rows: int, other_rows: int) -> None:
    """Raise unless two runs that are paired by row number have as many rows."""
    if rows != other_rows:
        raise NotComparable(
            f"no column names the cases, and a run of {rows:,} rows cannot be paired by row "
            f"number with one of {other_rows:,}",
            hint="Give both a column called id, or name one with "
            f"{option('Options.columns', {'NAME': 'id'})}.",
        )


def refuse_row_per_system(id: Column, columns: Sequence[Column]) -> None:
    """Raise if each row is one system and a score is no verdict, as in a table of their totals."""
    if not names.is_system(id.header) or len(id.values) < len(id.cells):
        return
    scores = [c for c in columns if names.direction(c.header) != "unknown" and c.values]
    if not all(map(kinds.is_flag, scores)):
        raise InvalidInput(
            f"each row seems to hold the totals of one {quoted(id.header)}, and no case's result",
            hint="Name the file that has each case's result. If these rows are cases, add "
            f"{option('Options.columns', {id.name: 'id'})}.",
        )


def system_among(columns: Sequence[Column], ids: Sequence[str]) -> Column | None:
    """Return the column whose labels seem to be why ids recur, as in a table of several systems."""
    cases = len(set(ids))
    for column in sorted(columns, key=lambda column: not names.is_system(column.header)):
        if not 1 < len(column.values) < len(ids):
            continue
        pairs = len(set(zip(ids, column.cells, strict=True)))
        if names.is_system(column.header) and pairs > cases:
            return column
        each_has_most_cases = pairs >= 0.75 * cases * len(column.values)
        if each_has_most_cases and pairs >= 0.9 * len(ids) and _holds_labels(column):
            return column
    return None


def named_system(
    columns: Sequence[Column], ids: Sequence[str], repeat: Column | None
) -> Column | None:
    """Return a column that is named for systems, if it or all such columns tell the rows apart."""
    repeats = repeat.cells if repeat else [""] * len(ids)
    systems = [
        column
        for column in sorted(columns, key=lambda c: ("model" not in c.key, c.name))
        if names.is_system(column.header) and "" not in column.cells
        if 1 < len(column.values) <= len(ids) / 2
    ]
    for group in [*([column] for column in systems), systems]:
        rows = zip(ids, repeats, *(column.cells for column in group), strict=True)
        if group and len(set(rows)) == len(ids):
            return group[0]
    return None


def _holds_labels(column: Column) -> bool:
    is_figure = any(cells.rough_value(cell) is not None for cell in column.values[:100])
    return not is_figure and not kinds.is_output(column)
