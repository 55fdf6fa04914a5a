"""Tells at once of a value that would stop the rows from being read as a run at the end.

Reading all the rows again at each `log` would be too slow. So each column of figures keeps one cell
of each kind, and the importer's own reader tries a cell of a new kind beside those.
"""

from collections.abc import Hashable, Mapping
from typing import Any

import attrs

from scopestore.errors import InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.options import Options
from scopestore.importers.table import cells, roles, stand_ins
from scopestore.importers.table.figures import FigureReader
from scopestore.importers.table.table import Column, Table, check_size
from scopestore.workflows.recording.rows import cell_of

_MOST_EXAMPLES = 20  # A column with more kinds of cell than this holds text.


@attrs.define
class _LoggedColumn:
    name: str
    role: str | None  # The one that the user gave.
    missing: list[str]
    may_be_score: bool
    may_be_amount: bool
    repeat_rank: int | None  # The lowest names the repeat.
    examples: dict[Hashable, tuple[str, str]] = attrs.field(factory=dict)  # A cell and its case.

    def new_kind(self, value: Any) -> Hashable | None:
        """Return the value's kind if it needs trying, or else None."""
        if not (self.may_be_score or self.may_be_amount) or len(self.examples) >= _MOST_EXAMPLES:
            return None
        if value is None or isinstance(value, dict | list):
            return None
        if self.missing and stand_ins.is_among(cell_of(value), self.missing):
            return None
        kind = _kind(value)
        return None if kind in self.examples else kind


class LoggedColumns:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._columns: dict[str, _LoggedColumn] = {}
        self._spellings: dict[str, str] = {}

    def repeat_column(self, row: Mapping[str, Any]) -> str | None:
        ranks = {name: self._column(name).repeat_rank for name in row}
        named = [(r, name) for name, r in ranks.items() if r is not None and cell_of(row[name])]
        return min(named)[1] if named else None

    def check(self, row: Mapping[str, Any]) -> None:
        spellings: dict[str, str] = {}
        for name in (name for name in row if name not in self._columns):
            folded = names.column_name(name)
            other = self._spellings.get(folded) or spellings.setdefault(folded, name)
            if other != name:
                raise InvalidInput(
                    f"{quoted(name)} and {quoted(other)} would be one column",
                    hint="Spell it one way. Letter case does not tell columns apart.",
                )
        check_size(1, len(self._columns) + len(spellings))
        for name, value in row.items():
            column = self._column(name)
            if column.new_kind(value) is not None:
                self._read(column, [*column.examples.values(), (cell_of(value), "")])

    def add(self, row: Mapping[str, Any]) -> None:
        for name, value in row.items():
            if name not in self._columns:
                self._columns[name] = self._column(name)
                self._spellings[names.column_name(name)] = name
            column = self._columns[name]
            if (kind := column.new_kind(value)) is not None:
                column.examples[kind] = (cell_of(value), f"beside case {quoted(row['id'])}")

    def _column(self, name: str) -> _LoggedColumn:
        return self._columns.get(name) or _new_column(name, self._options)

    def _read(self, logged: _LoggedColumn, examples: list[tuple[str, str]]) -> None:
        column = Column(logged.name, [cell for cell, _ in examples])
        table = Table([column], [place for _, place in examples])
        reader = FigureReader(table, [column], self._options.decimal)
        try:
            if logged.may_be_amount and any(map(cells.is_number, column.values)):
                reader.amount(column, (names.resource(logged.name) or (None, None))[1])
            elif logged.may_be_score and (logged.role or roles.is_named_score(column)):
                reader.score(column, percent_before=False)
        except InvalidInput as error:
            error.where = error.where.removeprefix(", ")
            raise


def _new_column(name: str, options: Options) -> _LoggedColumn:
    def given(by_name: Mapping[str, Any]) -> Any:
        return by_name.get(names.matching(name, by_name) or "")

    role, key = given(options.columns), names.key(name)
    may_be_amount = role is None and names.resource(name) is not None
    is_named_as_score = key in names.CERTAIN_SCORES or names.direction(name) != "unknown"
    may_be_score = role == "score" or (not role and is_named_as_score and key not in names.ERRORS)
    repeat_rank = None
    if role == "repeat":
        repeat_rank = -1
    elif role is None and key in names.REPEATS:
        repeat_rank = names.REPEATS.index(key)
    missing = given(options.stand_ins) or []
    return _LoggedColumn(name, role, missing, may_be_score, may_be_amount, repeat_rank)


def _kind(value: str | float) -> Hashable:
    """Return what is the same for any two cells that a reader of figures accepts alike."""
    if isinstance(value, bool):
        return "true or false"
    if not isinstance(value, str):
        return ("number", value in (0, 1), value < 0, value != value)
    if cells.is_explained_failure(value):
        return "failed:"
    if number := cells.number(value, "."):
        return ("text", value in ("0", "1"), number.digits.startswith("-"), number.unit)
    return value.casefold()
