"""A table that holds several systems -> a table for each."""

from collections import defaultdict
from collections.abc import Iterator

import attrs

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.importers import names
from scopestore.importers.table import kinds
from scopestore.importers.table.table import Column, Table
from scopestore.measures.figures import listed
from scopestore.option_names import option

MAX_SYSTEMS = 1_000


def system_column(table: Table, split_by: str | None, label: str | None) -> Column | None:
    """Return the column that names the systems; None if the table is not to be split.

    It is `split_by`, or else the column that has `label` as a value: a setting before any other.
    """
    if split_by is not None:
        by_name = {column.name: column for column in table.columns}
        if found := names.matching(split_by, by_name):
            return by_name[found]
        raise InvalidInput(
            f"there is no column {quoted(split_by)} to split by", hint=suggestion(split_by, by_name)
        )
    if label is None:
        return None
    settings = [c for c in table.columns if c.key in names.IDENTITY and len(c.values) > 1]
    systems = [c for c in table.columns if names.is_system(c.header)]
    for candidates in (settings, systems, filter(_may_name_systems, table.columns)):
        if holders := [column for column in candidates if label in column.cells]:
            break
    else:  # Splitting by the likeliest column leads to an error that lists its labels.
        holders = settings or [column for column in systems if len(column.values) > 1]
        if "/" in label:  # It may join the labels of several columns.
            holders = holders[:1]
    if len(holders) != 1:
        example = holders[0].name if holders else "COLUMN"
        among = f": it may be {listed([quoted(c.header) for c in holders])}" if holders else ""
        raise InvalidInput(
            f"cannot tell which column has the system {quoted(label)}{among}",
            hint=f"Name it with {option('Options.split_by', example)}.",
        )
    return holders[0]


def system_names(labels: list[str]) -> list[str]:
    """Return a system's label, which joins those of its columns, and then each of them."""
    return ["/".join(labels), *labels] if len(labels) > 1 else labels


def _may_name_systems(column: Column) -> bool:
    is_content = kinds.is_output(column) or kinds.input_rank(column) is not None
    is_result = column.key in names.STRONG_IDS or names.direction(column.header) != "unknown"
    # A `prompt` with a few labels is the variant, and not the input.
    return column.key == "prompt" or not (is_content or is_result)


def split(table: Table, column: Column, label: str | None) -> Iterator[tuple[str, Table]]:
    """Yield each system's label and table.

    If `label` is one of them, only that is yielded, so that a fault in another's rows is harmless.
    """
    if "" in column.cells:
        raise table.problem(column, "", "the row names no system", "Fill it in, or remove the row.")
    if len(column.values) > MAX_SYSTEMS:
        raise InvalidInput(
            f"column {quoted(column.header)} makes more than {MAX_SYSTEMS:,} systems",
            hint=f"Give {option('Options.split_by')} the column that names the model or variant.",
        )
    rows_of = defaultdict(list)
    for row, system in enumerate(column.cells):
        rows_of[system].append(row)
    systems = [label] if label and label in rows_of else list(rows_of)
    for system in systems:
        rows = rows_of[system]
        columns = [Column(c.header, [c.raw[row] for row in rows]) for c in table.columns]
        yield system, attrs.evolve(table, columns=columns, places=[table.places[r] for r in rows])
