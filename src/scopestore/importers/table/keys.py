"""Which case and which repeat each row of a table belongs to."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NoReturn

import attrs

from scopestore.errors import InvalidInput, UnknownFormat, quoted
from scopestore.importers import names
from scopestore.importers.imported import Precedent
from scopestore.importers.table import cells, kinds, unnamed
from scopestore.importers.table.table import Column, Table
from scopestore.io.files import natural_order
from scopestore.option_names import option

MAX_REPEATS = 1_000

Roles = Mapping[Column, str]
Candidates = list[list[Column]]  # Each is the columns that would make up the id.


class UnsplitSystems(InvalidInput):
    """A table's ids recur only because it has several systems, which `column` names.

    The reader of tables catches it, and splits the table.
    """

    def __init__(self, column: Column) -> None:
        super().__init__(f"column {quoted(column.header)} names several systems")
        self.column = column


@attrs.frozen
class Keys:
    id_columns: list[Column]  # None of them, if the ids are row numbers.
    repeat_column: Column | None
    ids: Sequence[str]
    repeats: dict[str | None, Sequence[int]]  # The rows of each repeat, by its label.
    has_numbered_inputs: bool = False


def find_keys(table: Table, chosen: Roles, inherited: Roles, precedent: Precedent) -> Keys:
    """Find the id and repeat columns, and each row's case and repeat.

    `chosen` are the roles that the user gave, and `inherited` the baseline's.
    """
    free = [column for column in table.columns if column not in chosen]
    named_repeats = _with_role(chosen, "repeat")
    repeats = named_repeats or list(
        dict.fromkeys([*_with_role(inherited, "repeat"), *_named(free, names.REPEATS)])
    )
    free = [column for column in free if column not in repeats]
    search = _Search(table, free, repeats, next(iter(named_repeats), None))
    if given := _with_role(chosen, "id"):
        return search.among([given]) or search.refuse(given)
    if given := [column for column in _with_role(inherited, "id") if column in free]:
        return search.among([given]) or search.by_input(given) or search.refuse(given)
    if precedent.numbered_rows:
        keys = search.by_row_number()
        unnamed.refuse_unequal_lengths(precedent.numbered_rows, len(set(keys.ids)))
        return keys
    if found := _guessed(search):
        return found
    # Row numbers would match none of the precedent's ids.
    if precedent.metrics:
        raise _no_id(free)
    return search.by_row_number()


@attrs.frozen
class _Search:
    """The ways to get a table's keys. Each returns None where it does not tell the rows apart."""

    table: Table
    free: list[Column]  # The columns that have no role yet.
    repeats: list[Column]  # Those that may name the repeat, best first.
    named_repeat: Column | None

    def among(self, likely: Candidates, possible: Candidates | None = None) -> Keys | None:
        """Take the first id that works. A `possible` one counts only if it recurs over repeats."""
        found = _recurring(likely + (possible or []), self.repeats) or _distinct(likely)
        if not found:
            return None
        columns, repeat = found
        return self._keys(columns, repeat or self._sole_repeat(), _ids(columns))

    def in_two_parts(self, firsts: list[Column]) -> Keys | None:
        """Take an id that a second column completes, as `turn` does a question's."""
        parts = [column for column in _named(self.free, names.ID_PARTS) if "" not in column.cells]
        pairs = [[first, part] for first in firsts[:1] for part in parts if part is not first]
        return self.among(pairs)

    def by_input(self, columns: list[Column]) -> Keys | None:
        """Take an input as the id, and number those that repeat."""
        if len(columns) != 1 or kinds.input_rank(columns[0]) is None:
            return None
        inputs = columns[0].cells
        if unnamed.system_among([c for c in self.free if c not in columns], inputs):
            self.refuse(columns)
        often = 1.5 * len(columns[0].values)
        recurring = (
            column
            for column in self.repeats
            if len(set(zip(inputs, column.cells, strict=True))) >= often
        )
        repeat = self.named_repeat or next(recurring, None) or self._sole_repeat()
        keys = self._keys(columns, repeat, unnamed.numbered_inputs(inputs, repeat))
        return attrs.evolve(keys, has_numbered_inputs=True)

    def by_row_number(self) -> Keys:
        """Number the rows, unless they look like totals: one alone, or one a system or an epoch."""
        rows = len(self.table.places)
        for column in self.free:
            if names.is_system(column.header) and 1 < len(column.values) < rows:
                raise _no_id(self.free, column)
        labels = [
            c for c in self.repeats if not kinds.is_new_in_each_run(c) or len(c.values) < rows
        ]
        systems = [column for column in self.free if names.is_system(column.header)]
        if rows == 1 or any(len(column.values) == rows for column in labels + systems):
            raise _no_id(self.free + self.repeats)
        repeat = next((column for column in labels if column.values), None)
        return self._keys([], repeat, unnamed.row_numbers(self.table, repeat))

    def refuse(self, columns: list[Column]) -> NoReturn:
        """Raise the error for an id that does not tell the rows apart."""
        self._refuse_empty_cells(columns, None)
        others = [column for column in self.free if column not in columns]
        ids = _ids(columns)
        repeat = next((c for c in self.repeats if not _unique(ids, c.cells)), None)
        if system := unnamed.named_system(others, ids, repeat):
            raise UnsplitSystems(system)
        raise _repeated_case(self.table, columns, others, repeat)

    def _sole_repeat(self) -> Column | None:
        # With no case twice, a column that varies by row is a tally, such as attempts made.
        constant = (column for column in self.repeats if len(column.values) == 1)
        return self.named_repeat or next(constant, None)

    def _keys(self, columns: list[Column], repeat: Column | None, ids: Sequence[str]) -> Keys:
        self._refuse_empty_cells(columns, repeat)
        return Keys(columns, repeat, ids, _group(ids, repeat))

    def _refuse_empty_cells(self, columns: list[Column], repeat: Column | None) -> None:
        for column in columns:
            _refuse_empty_cell(self.table, column, "case id")
        if repeat:
            _refuse_empty_cell(self.table, repeat, "repeat")


def _guessed(search: _Search) -> Keys | None:
    """Return the keys by the best column that names the cases; None if no column could."""
    usable = [c for c in search.free if any(c.raw) and c.key not in names.IDENTITY]
    strong, weak, doubtful = _id_candidates(usable)
    likely = strong or weak
    if likely:
        unnamed.refuse_row_per_system(likely[0], search.free)
    others = [column for column in weak if column not in likely]
    if found := search.among(_each(likely), _each(others)) or search.in_two_parts(likely):
        return found
    if strong and not any(column.key in names.STRONG_IDS for column in doubtful):
        search.refuse(strong[:1])
    inputs = _inputs(usable)[:1]
    if doubtful and inputs and "" in inputs[0].cells:
        inputs = []
    last_resorts = [*doubtful, *filter(kinds.is_row_number, usable)]
    found = (
        search.among(_each(inputs))
        or search.in_two_parts(inputs)
        or search.by_input(inputs)
        or search.among(_each(last_resorts))
    )
    if not found and (likely or last_resorts):
        search.refuse((likely or last_resorts)[:1])
    return found


def _id_candidates(usable: list[Column]) -> tuple[list[Column], list[Column], list[Column]]:
    """Return the strong ids, the weak ones, and those that a run may have made up, best first."""
    references = [column for column in usable if names.is_reference(column.header)]
    strong = _named(usable, names.STRONG_IDS)
    weak = [column for column in references if names.is_lasting_reference(column.header)]
    weak += _named(usable, names.WEAK_IDS)
    if not strong and not weak:
        weak = _first_column_of_names(usable)
    named = [
        c for c in dict.fromkeys(strong + weak + references) if not kinds.is_new_in_each_run(c)
    ]
    doubtful = list(filter(kinds.may_be_new_in_each_run, named))
    lasting = set(named).difference(doubtful)
    return [c for c in strong if c in lasting], [c for c in weak if c in lasting], doubtful


def _first_column_of_names(usable: list[Column]) -> list[Column]:
    """Return the first column if it could name the cases; or the next, after a log's own stamps."""
    first = next((c for c in usable if not kinds.is_stamp(c)), None)
    if first is None or not _could_name_cases(first):
        return []
    if first is not usable[0] and len(first.values) < len(first.cells):
        return []
    return [first]


def _could_name_cases(first: Column) -> bool:
    is_text = not any(cells.is_figure(value) for value in first.values[:100])
    return (is_text and not names.is_known(first.header)) or names.is_index(first.header)


def _inputs(columns: list[Column]) -> list[Column]:
    """Return the columns that hold an input, best first. One that many rows share comes last."""
    inputs = [c for c in columns if kinds.input_rank(c) is not None]
    inputs = [c for c in inputs if len(c.values) > 1 or len(c.cells) == 1]
    return sorted(inputs, key=lambda c: (2 * len(c.values) <= len(c.cells), kinds.input_rank(c)))


def _each(columns: list[Column]) -> Candidates:
    return [[column] for column in columns]


def _no_id(columns: list[Column], system: Column | None = None) -> InvalidInput:
    headers = ", ".join(quoted(column.header) for column in columns[:12])
    hint = f"Call it id, or name it with {_role_option('id')}. The columns are: {headers}."
    if system:
        hint += f" To pair by row number, pick one {quoted(system.header)} as FILE#LABEL."
    return UnknownFormat("no column names the cases", hint=hint)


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


def _repeated_case(
    table: Table, columns: list[Column], others: list[Column], repeat: Column | None
) -> InvalidInput:
    """Return the error for the first row whose case and repeat an earlier row has."""
    ids = _ids(columns)
    first_row: dict[tuple[str, str], int] = {}
    labels = repeat.cells if repeat else [""] * len(ids)
    pairs = enumerate(zip(ids, labels, strict=True))
    row, pair = next((row, pair) for row, pair in pairs if first_row.setdefault(pair, row) != row)
    within = (
        f" with {repeat.name} {quoted(pair[1])}" if repeat else ", and no column names a repeat"
    )
    differing = [c for c in others if c.cells[row] != c.cells[first_row[pair]]]
    setting = next((column for column in differing if column.key in names.IDENTITY), None)
    found = setting or unnamed.system_among(differing, ids)
    system = found.name if found else "COLUMN"
    two_parts = option("Options.columns", {c.name: "id" for c in columns} | {"NAME": "id"})
    return InvalidInput(
        f"case {quoted(pair[0])} is also at {table.place(first_row[pair])}{within}",
        where=table.place(row),
        hint=f"If the table holds several systems, add {option('Options.split_by', system)} and "
        f"pick one as FILE#LABEL. Otherwise name the repeat column with {_role_option('repeat')}, "
        f"or each column of the id with {two_parts}.",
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
