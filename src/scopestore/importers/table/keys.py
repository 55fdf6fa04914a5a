"""Which case and which repeat each row of a table belongs to."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import attrs

from scopestore.errors import InvalidInput, UnknownFormat, quoted
from scopestore.importers import names
from scopestore.importers.table import cells
from scopestore.importers.table.table import Column, Table
from scopestore.io.files import natural_order
from scopestore.option_names import option

MAX_REPEATS = 1_000

Roles = Mapping[Column, str]
Candidates = list[list[Column]]  # Each is the columns that would make up the id.


@attrs.frozen
class Keys:
    id_columns: list[Column]
    repeat_column: Column | None
    ids: Sequence[str]
    repeats: dict[str | None, Sequence[int]]  # The rows of each repeat, by its label.


def find_keys(table: Table, chosen: Roles, inherited: Roles) -> Keys:
    """Find the id and repeat columns, and each row's case and repeat.

    `chosen` are the roles that the user gave, and `inherited` the baseline's.
    """
    free = [column for column in table.columns if column not in chosen]
    named_repeats = _with_role(chosen, "repeat")
    repeat_columns = named_repeats or list(
        dict.fromkeys([*_with_role(inherited, "repeat"), *_named(free, names.REPEATS)])
    )
    free = [column for column in free if column not in repeat_columns]
    likely, possible = _id_candidates(free, chosen, inherited)
    found = _recurring(likely + possible, repeat_columns) or _distinct(likely)
    id_columns, repeat = found or (likely[0], None)
    ids = _ids(id_columns)
    if found and not repeat:
        # With no case twice, a column that varies by row is a tally, such as attempts made.
        constant = (column for column in repeat_columns if len(column.values) == 1)
        repeat = next(iter(named_repeats or constant), None)
    for column in id_columns:
        _refuse_empty_cell(table, column, "case id")
    if repeat:
        _refuse_empty_cell(table, repeat, "repeat")
    if not found:
        raise _repeated_case(table, ids, next(iter(repeat_columns), None))
    return Keys(id_columns, repeat, ids, _group(ids, repeat))


def _refuse_empty_cell(table: Table, column: Column, what: str) -> None:
    if "" in column.cells:
        raise table.problem(column, "", f"the row has no {what}", "Fill it in, or remove the row.")


def _recurring(candidates: Candidates, repeats: list[Column]) -> tuple[list[Column], Column] | None:
    """Return the first id that recurs over a repeat column, and that column.

    A table may also have an id for each row, but the one that recurs is the case's.
    """
    if not repeats:
        return None
    for columns in candidates:
        ids = _ids(columns)
        # The first may recur just once. Others must recur often, since two cases can share a text.
        most_distinct = len(ids) - 1 if columns is candidates[0] else len(ids) * 2 / 3
        if len(set(ids)) <= most_distinct:
            for repeat in repeats:
                if _unique(ids, repeat.cells):
                    return columns, repeat
    return None


def _distinct(candidates: Candidates) -> tuple[list[Column], None] | None:
    for columns in candidates:
        ids = _ids(columns)
        if len(set(ids)) == len(ids):
            return columns, None
    return None


def _id_candidates(
    free: list[Column], chosen: Roles, inherited: Roles
) -> tuple[Candidates, Candidates]:
    """Return the likely ids, best first, and others that count only if they recur over repeats."""
    if given := _with_role(chosen, "id") or [c for c in _with_role(inherited, "id") if c in free]:
        return [given], []
    free = [column for column in free if any(column.raw) and column.key not in names.IDENTITY]
    weak = [c for c in free if names.is_lasting_reference(c.header)] + _named(free, names.WEAK_IDS)
    found = _named(free, names.STRONG_IDS) or weak
    if not found and free:
        first = free[0]
        is_text = not any(cells.is_figure(value) for value in first.values[:100])
        if (is_text and not names.is_known(first.header)) or names.is_index(first.header):
            found = [first]
    if not found:
        headers = ", ".join(quoted(column.header) for column in free[:12])
        raise UnknownFormat(
            "no column names the cases",
            hint=f"Call it id, or name it with {_role_option('id')}. The columns are: {headers}.",
        )
    return [[column] for column in found], [[column] for column in weak if column not in found]


def _ids(columns: list[Column]) -> Sequence[str]:
    if len(columns) == 1:
        return columns[0].cells
    # By name, so that the order of the columns does not change the ids.
    parts = (column.cells for column in sorted(columns, key=lambda column: column.name))
    return list(map("/".join, zip(*parts, strict=True)))


def _group(ids: Sequence[str], repeat: Column | None) -> dict[str | None, Sequence[int]]:
    if repeat is None:
        return {None: range(len(ids))}
    labels = repeat.cells
    if len(repeat.values) > 2 * max(Counter(ids).values()):
        # Labels that cases do not share, such as a seed per row, only say that a case recurs.
        seen: Counter[str] = Counter()
        labels = []
        for case_id in ids:
            seen[case_id] += 1
            labels.append(str(seen[case_id]))
    rows = defaultdict(list)
    for row, label in enumerate(labels):
        rows[label].append(row)
    if len(rows) > MAX_REPEATS:
        raise InvalidInput(
            f"column {quoted(repeat.header)} makes more than {MAX_REPEATS:,} repeats",
            hint=f"Check which column names the cases, and name it with {_role_option('id')}.",
        )
    return {label: rows[label] for label in sorted(rows, key=natural_order)}


def _repeated_case(table: Table, ids: Sequence[str], repeat: Column | None) -> InvalidInput:
    """Return the error for the first row whose case and repeat an earlier row has."""
    first_row: dict[tuple[str, str], int] = {}
    labels = repeat.cells if repeat else [""] * len(ids)
    pairs = enumerate(zip(ids, labels, strict=True))
    row, pair = next((row, pair) for row, pair in pairs if first_row.setdefault(pair, row) != row)
    within = (
        f" with {repeat.name} {quoted(pair[1])}" if repeat else ", and no column names a repeat"
    )
    differing = (c for c in table.columns if c.cells[row] != c.cells[first_row[pair]])
    system = next((column.name for column in differing if column.key in names.IDENTITY), "COLUMN")
    return InvalidInput(
        f"case {quoted(pair[0])} is also at {table.place(first_row[pair])}{within}",
        where=table.place(row),
        hint=f"If the table holds several systems, add {option('Options.split_by', system)} and "
        f"pick one as FILE#LABEL. Otherwise name the repeat column with {_role_option('repeat')}, "
        f"or each column of the id with {_role_option('id')}.",
    )


def _role_option(role: str) -> str:
    """Return the option that gives a column this role, for a hint."""
    return option("Options.columns", {"NAME": role})


def _unique(ids: Sequence[str], labels: Sequence[str]) -> bool:
    return len(set(zip(ids, labels, strict=True))) == len(ids)


def _with_role(roles: Roles, role: str) -> list[Column]:
    return [column for column, given in roles.items() if given == role]


def _named(columns: Sequence[Column], keys: Sequence[str]) -> list[Column]:
    return sorted((c for c in columns if c.key in keys), key=lambda c: keys.index(c.key))
