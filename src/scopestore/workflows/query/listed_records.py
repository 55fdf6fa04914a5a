"""A record in a list, and such records as a table."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import attrs

from scopestore.records.base import kind_of
from scopestore.records.result_tables import ResultTable
from scopestore.records.runs import RepeatSet, Run
from scopestore.store import Store
from scopestore.store.catalogue import Entry
from scopestore.workflows.baselines.description import Description, describe, without_content
from scopestore.workflows.loading.origins import Origin, occasions_of, origin_of
from scopestore.workflows.query.levels import MetricLevel
from scopestore.workflows.query.run_outlines import outline

RUN_SCHEMAS = (Run.SCHEMA, RepeatSet.SCHEMA)

_COLUMNS = (
    *("id", "type", "state", "baselines", "stored_at", "recorded_at", "branch", "commit"),
    *("cases", "repeats", "partial"),
)


@attrs.frozen
class RecordFacts:
    """What a list needs of a record. It keeps no cases, so that a long list can be sorted."""

    origin: Origin
    cases: int | None = None
    repeats: int | None = None
    partial: bool | None = None
    configuration: dict[str, Any] = attrs.field(factory=dict)
    figures: dict[str, MetricLevel] = attrs.field(factory=dict)
    header: Run | None = None  # The first run, without its cases.


@attrs.frozen
class ListedRecord:
    """`asked` names figures that are only worked out on request.

    With an `occasion`, it stands for one of the times that the same results came about.
    """

    store: Store
    entry: Entry
    baselines: Sequence[str] = ()
    asked: Sequence[str] = ()
    occasion: Origin | None = None

    @cached_property
    def facts(self) -> RecordFacts:
        store, entry = self.store, self.entry
        found = outline(store, entry, self.asked) if entry.schema in RUN_SCHEMAS else None
        if found is None:
            return RecordFacts(origin_of(store, entry, ()))
        runs = found.headers.runs
        return RecordFacts(
            origin=self.occasion or origin_of(store, entry, runs),
            cases=found.cases,
            repeats=len(runs),
            partial=any(run.partial for run in runs),
            configuration=_configuration(runs[0]),
            figures=found.figures,
            header=runs[0],
        )

    def by_occasion(self) -> list["ListedRecord"]:
        found = outline(self.store, self.entry, self.asked)
        occasions = occasions_of(self.store, self.entry, found.headers.runs if found else ())
        return [attrs.evolve(self, occasion=occasion) for occasion in occasions]

    def description(self) -> Description:
        """Return enough for a line or `brief_json`. Runs come without their cases."""
        store, entry, names = self.store, self.entry, {self.entry.id: list(self.baselines)}
        if entry.schema in RUN_SCHEMAS and (found := outline(store, entry)):
            shown = without_content(store, entry, names)
            return attrs.evolve(shown, evidence=found.headers, summary=found.summary)
        return describe(store, entry, names)

    def figure(self, name: str) -> float | None:
        return self.facts.figures.get(name, MetricLevel(None)).value


@attrs.frozen
class RecordList:
    """The records that a query kept. In a trend, `changes` are those of the first figure."""

    records: Sequence[ListedRecord]
    has_more: bool
    figure_names: Sequence[str]  # Those that the query named.
    changes: Sequence[float | None] | None = None

    def table(self) -> ResultTable:
        records = self.records
        settings = sorted({name for listed in records for name in listed.facts.configuration})
        found = (name for listed in records for name in listed.facts.figures)
        figures = dict.fromkeys([*self.figure_names, *found])
        columns = [*_COLUMNS, *settings]
        for name in figures:
            while name in columns or name == "change":
                name += "_figure"
            columns.append(name)
        rows = []
        for listed in records:
            cells = [*_cells(listed), *map(listed.facts.configuration.get, settings)]
            rows.append(dict(zip(columns, [*cells, *map(listed.figure, figures)], strict=True)))
        if self.changes is not None:
            columns.append("change")
            for row, change in zip(rows, self.changes, strict=True):
                row["change"] = change
        return ResultTable(columns, rows)


def _cells(listed: ListedRecord) -> list[Any]:
    entry, facts, origin = listed.entry, listed.facts, listed.facts.origin
    return [
        entry.id,
        kind_of(entry.schema),
        entry.state,
        " ".join(listed.baselines) or None,
        entry.stored_at,
        origin.time,
        " ".join(origin.branches) or None,
        " ".join(origin.commits) or None,
        facts.cases,
        facts.repeats,
        facts.partial,
    ]


def _configuration(run: Run) -> dict[str, Any]:
    """Return a run's dimensions by the paths that `where` takes."""
    found = run.dimensions()
    for group in ("host", "dataset"):
        found |= {f"{group}.{field}": value for field, value in found.pop(group, {}).items()}
    return found
