"""A table as text cells, whatever file it came from."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import attrs

from scopestore.errors import CutShort, InvalidInput, quoted
from scopestore.importers import names

MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
MAX_CELL_LENGTH = 64 * 2**20


@attrs.frozen(eq=False)
class Column:
    header: str
    raw: Sequence[str] = attrs.field(repr=False)

    @cached_property
    def name(self) -> str:
        return names.column_name(self.header) or "(unnamed)"

    @cached_property
    def key(self) -> str:
        return names.key(self.header)

    @cached_property
    def cells(self) -> list[str]:
        stripped = list(map(str.strip, self.raw))
        return self.raw if isinstance(self.raw, list) and stripped == self.raw else stripped

    @cached_property
    def values(self) -> list[str]:
        """The distinct cells that are not empty, in order of appearance."""
        return list(filter(None, dict.fromkeys(self.cells)))


@attrs.frozen
class Table:
    columns: list[Column]
    places: Sequence[int | str]  # For each row: its line, or its place in words.
    delimiter: str | None = None
    part: str | None = None  # The lines that were read, if a title or a total was not.
    summary_rows: Sequence[str] = ()  # The labels of the totals.

    def __attrs_post_init__(self) -> None:
        if not self.places:
            raise CutShort("there are no rows", hint="Check the step that wrote the results.")
        for name, times in Counter(column.name for column in self.columns).items():
            if times > 1:
                raise InvalidInput(
                    f"{times} columns are named {quoted(name)}",
                    hint="Give each column its own name. Letter case does not tell them apart.",
                )

    def place(self, row: int) -> str:
        place = self.places[row]
        return f"line {place}" if isinstance(place, int) else place

    def problem(self, column: Column, cell: str, message: str, hint: str) -> InvalidInput:
        """Return an error placed at the first row where a column holds this cell."""
        where = f"{self.place(column.cells.index(cell))}, column {quoted(column.header)}"
        return InvalidInput(message, where=where, hint=hint)


def too_long(what: str, where: str = "") -> InvalidInput:
    return InvalidInput(
        f"{what} is past the limit of {MAX_CELL_LENGTH // 2**20} MiB",
        where=where,
        hint="Cut its text short, or leave it out.",
    )


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InvalidInput(
            f"the table is past the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells",
            hint="Write one row per case, with the same few columns in each.",
        )
