"""Which rows of a table of preferences judge the same case.

Several judgements of one pair of outputs are not several cases: they tend to agree, whichever
system is better.
"""

import re
from collections.abc import Mapping, Sequence

from scopestore.errors import InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.table import kinds
from scopestore.importers.table.preferences.sides import PreferenceSides
from scopestore.importers.table.table import Column, Table
from scopestore.option_names import option

_RATER = re.compile(
    r"(judge|rater|annotator|labell?er|reviewer|grader|evaluator|worker|voter)(id|name|model)?"
)


def is_rater(column: Column) -> bool:
    """Whether a column tells apart several judgements of one case."""
    return column.key in names.REPEATS or _RATER.fullmatch(column.key) is not None


def group_rows(
    table: Table, shared: list[Column], sides: PreferenceSides, roles: Mapping[Column, str]
) -> tuple[list[Column], list[list[int]]]:
    """Return the columns that name the cases, if any do, and the rows of each case."""
    id_columns = [column for column in shared if roles.get(column) == "id"]
    if id_columns:
        for column in id_columns:
            _refuse_empty(table, column)
        return id_columns, _groups(list(zip(*(c.cells for c in id_columns), strict=True)))
    free = [column for column in shared if column not in roles]
    raters = [c for c in shared if roles.get(c) == "repeat" or (c in free and is_rater(c))]
    raters = [column for column in raters if len(column.values) > 1]
    found = _id_column([column for column in free if not is_rater(column)], raters)
    if found:
        _refuse_empty(table, found)
    elif raters:
        raise InvalidInput(
            f"{quoted(raters[0].header)} may judge one case several times, and no column names "
            "the cases",
            hint=f"Name it with {option('Options.columns', {'NAME': 'id'})}. If each row is a "
            f"case of its own, add {option('Options.columns', {raters[0].name: 'detail'})}.",
        )
    ids: Sequence[object] = found.cells if found else range(len(table.places))
    groups = _groups(ids)
    if len(groups) == len(ids):
        groups = _groups(_contents(shared, sides) or ids)
    return [found] if found else [], groups


def _id_column(free: list[Column], raters: list[Column]) -> Column | None:
    strong = [c for key in names.STRONG_IDS for c in free if c.key == key and c.values]
    weak = [c for c in free if names.names_a_case(c.header) or kinds.input_rank(c) is not None]
    weak = [c for c in weak if c not in strong and len(c.values) > 1 and "" not in c.cells]
    candidates = strong + sorted(weak, key=lambda c: (-len(c.values), _is_input(c), c.name))
    if not candidates:
        return None
    rows = len(candidates[0].cells)
    # An id for each judgement may stand beside one for each case.
    if raters and len(candidates[0].values) == rows:
        for column in candidates[1:]:
            judgements = set(zip(column.cells, *(rater.cells for rater in raters), strict=True))
            if len(column.values) < rows == len(judgements):
                return column
    return candidates[0]


def _is_input(column: Column) -> bool:
    return kinds.input_rank(column) is not None


def _contents(shared: list[Column], sides: PreferenceSides) -> list[tuple[str, ...]]:
    """Return each row's input and two outputs; nothing, unless the table has all three."""
    inputs = [c for c in shared if _is_input(c) or c.key in names.CONTEXTS]
    outputs = [column for own in sides.own for column in own if kinds.is_output(column)]
    if not outputs or not any(len(column.values) > 1 for column in inputs):
        return []
    return list(zip(*(column.cells for column in (*inputs, *outputs)), strict=True))


def _groups(keys: Sequence[object]) -> list[list[int]]:
    rows: dict[object, list[int]] = {}
    for row, key in enumerate(keys):
        rows.setdefault(key, []).append(row)
    return list(rows.values())


def _refuse_empty(table: Table, column: Column) -> None:
    if "" in column.cells:
        raise table.problem(column, "", "the row has no case id", "Fill it in, or remove the row.")
