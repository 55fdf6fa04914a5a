"""Tables of per-case results -> runs. docs/tables.md gives the rules."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import attrs

from scopestore.errors import InvalidInput
from scopestore.importers import names
from scopestore.importers.building import build_runs
from scopestore.importers.identity import with_identity
from scopestore.importers.imported import ImportedRun, Precedent, ReadingHints, as_run
from scopestore.importers.importer import Importer
from scopestore.importers.options import ColumnRole, Options
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import TABLE_FORMAT, RunDraft
from scopestore.importers.screening import log_hidden, screened
from scopestore.importers.table.delimited import table_from_text
from scopestore.importers.table.drafting import draft_of
from scopestore.importers.table.keys import UnsplitSystems
from scopestore.importers.table.layout import lay_out
from scopestore.importers.table.preferences.drafts import preference_drafts
from scopestore.importers.table.preferences.finding import preference_column
from scopestore.importers.table.rows import refuse_wrapped, rows_of, table_from_rows
from scopestore.importers.table.splitting import split, system_column, system_names
from scopestore.importers.table.table import Column, Table
from scopestore.records.codec import is_record
from scopestore.records.runs import Frame, Run, Source

_IDENTITY: ColumnRole = "identity"


def runs_from_rows(
    rows: Sequence[Any],
    options: Options,
    precedent: Precedent | None = None,
    hints: ReadingHints | None = None,
) -> list[ImportedRun]:
    """Return a run for each repeat of each system in rows that a program holds."""
    refuse_wrapped(rows)
    table = table_from_rows(rows)
    drafts = _drafts(
        table, options, precedent, hints or ReadingHints(), Source(format=TABLE_FORMAT)
    )
    return [part for draft in drafts for part in build_runs(draft)]


def run_from_rows(rows: Iterable[Mapping[str, Any]] | Frame, options: Options | None) -> Run:
    options = options or Options()
    first, *others = runs_from_rows(rows_of(rows), options)
    if others:
        raise InvalidInput(
            f"the rows hold {len(others) + 1} repeats or systems, and a run is one",
            hint="Pass one system's rows straight to scopestore.compare or "
            "scopestore.import_results.",
        )
    run = with_identity(first.run, options.identity)
    part, hidden = screened(ImportedRun(run), options)
    log_hidden(hidden)
    return part.run


def _read_delimited(file: ResultFile, *, tabs: bool = False) -> list[RunDraft]:
    return drafts_in(file, table_from_text(file.text, tabs=tabs, cases=file.hints.cases))


def _read_json(file: ResultFile) -> Sequence[RunDraft | Run]:
    """Read rows as a table, unless each of them is a whole run."""
    if file.rows and all(map(is_record, file.rows)):
        return list(map(as_run, file.rows))
    from scopestore.importers.shapes.locating import locate

    is_lines = len(file.values) != 1
    found = locate(file.rows if is_lines else file.values[0][1], file.options.rows)
    lines = None
    if is_lines and found.path is None:
        own = file.values[found.start : found.start + len(found.rows)]
        lines = [place.removeprefix(f"{file.name}, ") for place, _ in own]
    part = None if found.path in (None, ".") else f"the rows at {found.path}"
    source = Source(format=TABLE_FORMAT, digest=file.digest, part=part)
    return drafts_from_json(file, found.rows, lines, found.beside, source)


def drafts_from_json(
    file: ResultFile,
    rows: Sequence[Any],
    places: Sequence[str] | None,
    beside: Mapping[str, Any],
    source: Source,
) -> list[RunDraft]:
    """Return the drafts of JSON rows, with the identity and the totals that stand beside them."""
    from scopestore.importers.shapes import totals

    notes = totals.check_count(rows, beside)
    table = table_from_rows(rows, places)
    own = {column.key for column in table.columns}
    identity = {k: v for k, v in totals.identity_in(beside).items() if names.key(k) not in own}
    added = [Column(c.header, list(c.raw) * len(rows)) for c in table_from_rows([identity]).columns]
    table = attrs.evolve(table, columns=[*table.columns, *added], part=source.part)
    drafts = drafts_in(file, table, source)
    if drafts[0].system:
        if file.label is None:  # With a label, the other systems' rows are not read.
            totals.check_joint_means(drafts, beside)
        return [totals.with_own_means(draft, beside) for draft in drafts]
    (draft,) = drafts
    means = totals.stated_means(draft, beside)
    return [attrs.evolve(draft, stated_means=means, notes=[*draft.notes, *notes])]


def drafts_in(file: ResultFile, table: Table, source: Source | None = None) -> list[RunDraft]:
    source = source or Source(format=TABLE_FORMAT, digest=file.digest)
    return _drafts(table, file.options, file.precedent, file.hints, source, file.label)


def _with_usual_columns(options: Options, table: Table, hints: ReadingHints) -> Options:
    """Add the policy's roles for the columns that this table has. The user's own come last."""
    own = [column.name for column in table.columns]
    usual = {name: role for name, role in hints.columns.items() if names.matching(name, own)}
    return attrs.evolve(options, columns={**usual, **options.columns})


def _drafts(
    table: Table,
    options: Options,
    precedent: Precedent | None,
    hints: ReadingHints,
    source: Source,
    label: str | None = None,
) -> list[RunDraft]:
    """Return a draft for each system in the table, or for the one with this label."""
    precedent = precedent or Precedent()
    options = _with_usual_columns(options, table, hints)
    if winner := preference_column(table, options, precedent, label, required=hints.preferences):
        return preference_drafts(table, winner, options, source)
    column = system_column(table, options.split_by, label)
    return _SystemDrafts(options, precedent, source, label).of(table, column, {})


@attrs.frozen
class _SystemDrafts:
    """Splits a table until each part is one system's.

    A function that called itself from a closure would keep the table alive, as a cycle.
    """

    options: Options
    precedent: Precedent
    source: Source
    label: str | None

    def of(self, table: Table, column: Column | None, labels: dict[str, str]) -> list[RunDraft]:
        """`labels` are those that all the rows have, by column, and `column` splits them."""
        if column is not None:
            drafts = []
            for system, own in split(table, column, self.label):
                drafts += self.of(own, None, labels | {column.name: system})
            return drafts
        columns = {**self.options.columns, **dict.fromkeys(labels, _IDENTITY)}
        options = attrs.evolve(self.options, columns=columns)
        try:
            layout = lay_out(table, options, self.precedent)
        except UnsplitSystems as found:
            return self.of(table, found.column, labels)
        in_order = {c.name: labels[c.name] for c in table.columns if c.name in labels}
        part = ", ".join(f"{name}={system}" for name, system in in_order.items()) or table.part
        draft = draft_of(table, layout, options, attrs.evolve(self.source, part=part))
        return [attrs.evolve(draft, system=system_names(list(in_order.values())))]


JSON = Importer(
    name="json",
    description="a JSON table",
    detect=lambda file: file.looks_like_json,
    read=_read_json,
    suffixes=[".json"],
    is_table=True,
)
JSON_LINES = attrs.evolve(
    JSON, name="jsonl", description="a JSON Lines table", suffixes=[".jsonl", ".ndjson"]
)
CSV = Importer(
    name="csv",
    description="a CSV table",
    detect=lambda _: True,  # Whatever no other importer knows. It finds any separator, tabs too.
    read=_read_delimited,
    suffixes=[".csv"],
    nested_files=["*.[ct]sv.gz", "*.json.gz", "*.jsonl.gz", "*.xml.gz"],
    is_table=True,
)
TSV = attrs.evolve(
    CSV,
    name="tsv",
    description="a TSV table",
    read=partial(_read_delimited, tabs=True),
    suffixes=[".tsv"],
    nested_files=[],
)
