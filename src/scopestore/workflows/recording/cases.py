"""The cases that a recording has, each with its repeats."""

from collections.abc import Collection, Mapping
from typing import Any

from scopestore.errors import InvalidInput, quoted
from scopestore.importers.table.keys import MAX_REPEATS
from scopestore.option_names import option
from scopestore.workflows.recording.rows import cell_of


class LoggedCases:
    def __init__(self) -> None:
        self.rows = 0
        self._repeats: dict[str, set[str]] = {}  # With no repeat column, each case has only "".
        self._repeat_column: str | None = None

    def has(self, case: object) -> bool:
        """Whether a case is logged in any repeat, or a pair of a case and a repeat is."""
        if isinstance(case, tuple) and len(case) == 2:
            return cell_of(case[1]) in self._repeats_of(case[0])
        return bool(self._repeats_of(case))

    def check(self, row: Mapping[str, Any], repeat_column: str | None) -> None:
        """Raise if the row is logged already, or names its repeat otherwise than those before."""
        if self.rows and repeat_column != self._repeat_column:
            column = self._repeat_column or repeat_column
            raise InvalidInput(
                f"{quoted(column)} names the repeat, and only some cases have it",
                hint="Give it for every case. If it is no repeat, open the recording with "
                f"{option('Options.columns', {column: 'detail'})}.",
            )
        label, logged = _label(row, repeat_column), self._repeats_of(row["id"])
        if label in logged and repeat_column:
            raise InvalidInput(
                f"it is logged already, with {repeat_column} {quoted(label)}",
                hint=f"Skip it if `(case, {repeat_column}) in run`.",
            )
        if label in logged:
            raise InvalidInput(
                "it is logged already",
                hint="Skip it if `case in run`. To run cases several times, log each with "
                "repeat=N.",
            )
        if len(logged) >= MAX_REPEATS:
            hint = "Give each case its own id."
            raise InvalidInput(f"it is past the limit of {MAX_REPEATS:,} repeats", hint=hint)

    def add(self, row: Mapping[str, Any], repeat_column: str | None) -> None:
        self._repeat_column = repeat_column
        self._repeats.setdefault(cell_of(row["id"]), set()).add(_label(row, repeat_column))
        self.rows += 1

    def _repeats_of(self, case: object) -> Collection[str]:
        return self._repeats.get(cell_of(case), ())


def _label(row: Mapping[str, Any], repeat_column: str | None) -> str:
    return cell_of(row[repeat_column]) if repeat_column else ""
