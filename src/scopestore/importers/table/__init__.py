"""Tables of per-case results -> runs. docs/tables.md gives the rules."""

from collections.abc import Iterable, Mapping
from typing import Any

import attrs

from scopestore.errors import InvalidInput
from scopestore.importers.identity import with_identity
from scopestore.importers.imported import ImportedRun, Precedent
from scopestore.importers.options import Options
from scopestore.importers.table.build import build_runs
from scopestore.importers.table.layout import lay_out
from scopestore.importers.table.rows import rows_of, table_from_rows
from scopestore.importers.table.splitting import split, system_column
from scopestore.importers.table.table import Table
from scopestore.records.runs import Frame, Run, Source


def read_table(
    table: Table,
    options: Options,
    precedent: Precedent | None = None,
    source: Source | None = None,
    label: str | None = None,
) -> list[ImportedRun]:
    """A run for each repeat of each system in the table, or of the one with this label."""
    source = source or Source(format="table")
    column = system_column(table, options.split_by, label)
    if column is None:
        return _read(table, options, precedent, attrs.evolve(source, part=table.part))
    options = attrs.evolve(options, columns={**options.columns, column.name: "identity"})
    imported: list[ImportedRun] = []
    for system, rows in split(table, column, label):
        runs = _read(rows, options, precedent, attrs.evolve(source, part=f"{column.name}={system}"))
        imported += (attrs.evolve(part, system=(system,)) for part in runs)
    return imported


def run_from_rows(rows: Iterable[Mapping[str, Any]] | Frame, options: Options | None) -> Run:
    options = options or Options()
    first, *others = read_table(table_from_rows(rows_of(rows)), options)
    if others:
        raise InvalidInput(
            f"the rows hold {len(others) + 1} repeats or systems, and a run is one",
            hint="Pass one system's rows straight to scopestore.compare or "
            "scopestore.import_results.",
        )
    return with_identity(first.run, options.identity)


def _read(
    table: Table, options: Options, precedent: Precedent | None, source: Source
) -> list[ImportedRun]:
    return build_runs(table, lay_out(table, options, precedent or Precedent()), options, source)
