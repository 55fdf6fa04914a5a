"""Which case and which repeat each row of a table belongs to."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import attrs

from scopestore.errors import InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.table import cells
from scopestore.importers.table.table import Column, Table
from scopestore.local.files import natural_order

MAX_REPEATS = 1_000

Roles = Mapping[Column, str]


@attrs.frozen
class Keys:
    id_columns: list[Column]
    repeat_column: Column | None
    ids: Sequence[str]
    repeats: dict[str | None, Sequence[int]]  # The rows of each repeat, by its label.


def find_keys(table: Table, chosen: Roles, inherited: Roles) -> Keys:
    """`chosen` are the roles that the user gave, and `inherited` the baseline's."""
    free = [column for column in table.columns if column not in chosen]
    named_repeats = _with_role(chosen, "repeat")
    repeat_columns = named_repeats or list(
        dict.fromkeys([*_with_role(inherited, "repeat"), *_named(free, names.REPEATS)])
    )
    free = [column for column in free if column not in repeat_columns]
    candidates = _id_candidates(free, chosen, inherited)

    fits = []
    for id_columns in candidates:
        ids = _ids(id_columns)
        if len(set(ids)) == len(ids):
            # With no case twice, a column that varies by row is a tally, such as attempts made.
            constant = (column for column in repeat_columns if len(column.values) == 1)
            fits.append((id_columns, ids, next(iter(named_repeats or constant), None)))
            if not repeat_columns:
                break
        elif repeat := next((c for c in repeat_columns if _unique(ids, c.cells)), None):
            # Beside an id for each row, the one that recurs over the repeats is the case's.
            fits.insert(0, (id_columns, ids, repeat))
            break
    id_columns, ids, repeat = fits[0] if fits else (candidates[0], _ids(candidates[0]), None)
    for column in (*id_columns, *filter(None, [repeat])):
        if "" in column.cells:
            what = "repeat" if column is repeat else "case id"
            raise table.problem(
                column, "", f"the row has no {what}", "Fill it in, or remove the row."
            )
    if not fits:
        raise _repeated_case(table, ids, next(iter(repeat_columns), None))
    return Keys(id_columns, repeat, ids, _group(ids, repeat))


def _id_candidates(free: list[Column], chosen: Roles, inherited: Roles) -> list[list[Column]]:
    if given := _with_role(chosen, "id"):
        return [given]
    if given := [column for column in _with_role(inherited, "id") if column in free]:
        return [given]
    free = [column for column in free if any(column.raw) and column.key not in names.IDENTITY]
    found = _named(free, names.STRONG_IDS) or [
        *(column for column in free if names.is_reference(column.header)),
        *_named(free, names.WEAK_IDS),
    ]
    if not found and free:
        first = free[0]
        is_text = not any(cells.is_figure(value) for value in first.values[:100])
        found = [first] if (is_text and not names.is_known(first.header)) or not first.key else []
    if not found:
        raise InvalidInput(
            "no column names the cases",
            hint="Call it id, or name it with --column NAME=id. The columns are: "
            + ", ".join(quoted(column.header) for column in free[:12]),
        )
    return [[column] for column in found]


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
            hint="Check which column names the cases, and name it with --column NAME=id.",
        )
    return {label: rows[label] for label in sorted(rows, key=natural_order)}


def _repeated_case(table: Table, ids: Sequence[str], repeat: Column | None) -> InvalidInput:
    first_row: dict[tuple[str, str], int] = {}
    labels = repeat.cells if repeat else [""] * len(ids)
    pairs = enumerate(zip(ids, labels, strict=True))
    row, pair = next((row, pair) for row, pair in pairs if first_row.setdefault(pair, row) != row)
    within = (
        f" with {repeat.name} {quoted(pair[1])}" if repeat else ", and no column names a repeat"
    )
    return InvalidInput(
        f"case {quoted(pair[0])} is also at {table.place(first_row[pair])}{within}",
        where=table.place(row),
        hint="Name the repeat column with --column NAME=repeat, or each column of the id with "
        "--column NAME=id. Give each system's rows their own file.",
    )


def _unique(ids: Sequence[str], labels: Sequence[str]) -> bool:
    return len(set(zip(ids, labels, strict=True))) == len(ids)


def _with_role(roles: Roles, role: str) -> list[Column]:
    return [column for column, given in roles.items() if given == role]


def _named(columns: Sequence[Column], keys: Sequence[str]) -> list[Column]:
    return sorted((c for c in columns if c.key in keys), key=lambda c: keys.index(c.key))
