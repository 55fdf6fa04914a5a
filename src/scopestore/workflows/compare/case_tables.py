"""The cases of runs as a table: a row for each case and repeat."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from scopestore.errors import InvalidInput
from scopestore.measures.grid import Vector
from scopestore.measures.metrics.run_metrics import RunMetrics
from scopestore.records.result_tables import ResultTable
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Run
from scopestore.workflows.compare.case_texts import CaseTexts

MAX_TABLE_CELLS = 20_000_000

_PREDICTED = ("label", "prediction", "probability")
_LAST_FIELDS = ("weight", "cluster", "cached", "estimated", "retrieval")


@attrs.frozen
class CaseColumn:
    """`kind` goes after the name where an earlier column has that name too."""

    name: str
    kind: str
    cells: Sequence[Any]


class TableBuilder:
    """Gathers columns under names that differ, and refuses a table that memory may not hold."""

    def __init__(self) -> None:
        self._cells: dict[str, Sequence[Any]] = {}

    def add(self, column: CaseColumn) -> None:
        if len(column.cells) * (len(self._cells) + 1) > MAX_TABLE_CELLS:
            raise InvalidInput(
                f"the table has more than {MAX_TABLE_CELLS:,} cells, which is the limit",
                hint="Take one repeat at a time, or export a Parquet dataset.",
            )
        name = column.name
        while name in self._cells:
            name += f"_{column.kind}"
        self._cells[name] = column.cells

    def table(self) -> ResultTable:
        names, rows = list(self._cells), zip(*self._cells.values(), strict=True)
        return ResultTable(names, [dict(zip(names, row, strict=True)) for row in rows])


def case_table(run_set: RunSet, texts: CaseTexts | None) -> ResultTable:
    """Return the runs' cases, a repeat after another and each in its own order."""
    runs, builder = run_set.runs, TableBuilder()
    builder.add(CaseColumn("id", "case", _field(runs, "id")))
    labels = zip(runs, _repeat_labels(runs), strict=True)
    builder.add(
        CaseColumn("repeat", "run", [label for run, label in labels for _ in range(len(run.cases))])
    )
    for columns in (score_columns(run_set), slice_columns(runs), field_columns(run_set)):
        for column in columns:
            builder.add(column)
    for column in text_columns(runs, texts):
        builder.add(column)
    return builder.table()


def score_columns(run_set: RunSet) -> Iterator[CaseColumn]:
    """Yield the values that each score's figure is the mean of. F1 and the like have none."""
    metrics = RunMetrics.of(run_set)
    rows = [metrics.grid.row_of.rows(run) for run in run_set.runs]
    for name in run_set.rules():
        if metrics[name].is_mean:
            by_run = (metrics[name].values[own, repeat] for repeat, own in enumerate(rows))
            yield CaseColumn(name, "score", [cell for own in by_run for cell in as_cells(own)])


def slice_columns(runs: Sequence[Run]) -> Iterator[CaseColumn]:
    return member_columns(_field(runs, "slices"), "slice")


def field_columns(run_set: RunSet) -> Iterator[CaseColumn]:
    """Yield what else any case has: its prediction, its outcome and what it used."""
    runs, fields = run_set.runs, run_set.case_fields
    yield from prediction_columns(run_set)
    if "outcome" in fields:
        yield CaseColumn("outcome", "field", outcomes(runs))
    for name in ("latency_ms", "cost"):
        if name in fields:
            yield CaseColumn(name, "field", _field(runs, name))
    if "tokens" in fields:
        parts = [own if isinstance(own, dict) else None for own in _field(runs, "tokens")]
        for part in member_columns(parts, "field"):
            if part.name != "total":
                yield attrs.evolve(part, name=f"{part.name}_tokens")
        totals = [total for run in runs for total in run.cases.total_tokens()]
        yield CaseColumn("total_tokens", "field", totals)
    yield from member_columns(_field(runs, "counts"), "count")
    for name in _LAST_FIELDS:
        if name in fields:
            yield CaseColumn(name, "field", _field(runs, name))


def prediction_columns(run_set: RunSet) -> Iterator[CaseColumn]:
    if run_set.predictions and run_set.predictions.kind == "text":
        return  # The cases hold only digests, and the words are among the text.
    # A probability that was turned round is no longer what its column held.
    as_read = {read.role: name for name, read in run_set.columns.items() if not read.turned_from}
    for field in _PREDICTED:
        if field in run_set.case_fields:
            yield CaseColumn(as_read.get(field, field), "field", _field(run_set.runs, field))


def text_columns(runs: Sequence[Run], texts: CaseTexts | None) -> Iterator[CaseColumn]:
    if texts:
        yield from member_columns([own for run in runs for own in text_by_case(run, texts)], "text")


def text_by_case(run: Run, texts: CaseTexts) -> list[Mapping[str, Any]]:
    ids = run.cases.column("id")
    found: list[Mapping[str, Any]] = [{}] * len(ids)
    for details in map(texts.of, run.linked("details")):
        found = [{**details.get(id, {}), **own} for id, own in zip(ids, found, strict=True)]
    return found


def member_columns(objects: Sequence[Mapping[str, Any] | None], kind: str) -> Iterator[CaseColumn]:
    """Yield a column for each key that any of the objects has."""
    for name in sorted(set[str]().union(*filter(None, objects))):
        yield CaseColumn(name, kind, [own.get(name) if own else None for own in objects])


def outcomes(runs: Sequence[Run]) -> list[str]:
    return [outcome or "answered" for outcome in _field(runs, "outcome")]


def as_cells(values: Vector) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]


def _field(runs: Sequence[Run], name: str) -> list[Any]:
    return [value for run in runs for value in run.cases.column(name)]


def _repeat_labels(runs: Sequence[Run]) -> Sequence[int | str | None]:
    """Return the runs' own labels if those tell them apart, and else numbers from 1."""
    labels = [run.repeat for run in runs]
    if None in labels or len(set(labels)) < len(labels):
        return range(1, len(runs) + 1)
    return labels
