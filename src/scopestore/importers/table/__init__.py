"""Tables of per-case results -> runs. docs/tables.md gives the rules."""

from collections.abc import Iterable, Mapping
from typing import Any

import attrs

from scopestore.errors import InvalidInput
from scopestore.importers.identity import with_identity
from scopestore.importers.options import Options
from scopestore.importers.table.build import Imported, build_runs
from scopestore.importers.table.layout import Precedent, lay_out
from scopestore.importers.table.rows import table_from_rows
from scopestore.importers.table.table import Table
from scopestore.records.runs import Run, Source

__all__ = ["Imported", "Precedent", "read_table", "run_from_rows"]


def read_table(
    table: Table, options: Options, precedent: Precedent | None = None, source: Source | None = None
) -> list[Imported]:
    """A run for each repeat in the table."""
    layout = lay_out(table, options, precedent or Precedent())
    source = attrs.evolve(source or Source(format="table"), part=table.part)
    return build_runs(table, layout, options, source)


def run_from_rows(rows: Iterable[Mapping[str, Any]], options: Options | None) -> Run:
    options = options or Options()
    first, *others = read_table(table_from_rows(list(rows)), options)
    if others:
        raise InvalidInput(
            f"the rows hold {len(others) + 1} repeats, and a run is one",
            hint="Pass the rows straight to scopestore.compare or scopestore.import_results.",
        )
    return with_identity(first.run, options.identity)
