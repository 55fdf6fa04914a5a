"""A table and its layout -> the draft of its runs."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from scopestore.errors import quoted
from scopestore.importers import names
from scopestore.importers.identity import typed
from scopestore.importers.imported import text_digest
from scopestore.importers.options import Options
from scopestore.importers.samples import RepeatRows, RunDraft, SampleColumns
from scopestore.importers.table import cells, stand_ins, weights
from scopestore.importers.table.assigning import AMOUNTS
from scopestore.importers.table.figures import FigureReader, Figures
from scopestore.importers.table.layout import Layout
from scopestore.importers.table.notes import notes_on
from scopestore.importers.table.roles import OUTCOME_WORDS, says_task
from scopestore.importers.table.table import Column, Table
from scopestore.option_names import option
from scopestore.records.cases import CLASS_SLICE, CaseOutcome
from scopestore.records.columns import Columns, packed
from scopestore.records.runs import Run, Source


def draft_of(table: Table, layout: Layout, options: Options, source: Source) -> RunDraft:
    figures = _figures(table, layout, options)
    fields = _case_fields(table, layout, figures)
    fields |= _weights_and_clusters(table, layout, options)
    if layout.predicted:
        fields |= layout.predicted.fields
    readings = {}
    for column, reading in layout.readings.items():
        if column in figures:
            reading = attrs.evolve(reading, unit=figures[column].unit)
        readings[layout.names[column]] = reading
    header = Run(
        cases=[],
        metrics=layout.metrics,
        predictions=layout.predicted.predictions if layout.predicted else None,
        cost_unit=next((figures[column].unit for column in layout.columns("cost")), None),
        source=attrs.evolve(source, columns=readings),
    )
    repeats = [
        RepeatRows(_repeat_label(label), rows, _identity(table, layout, rows))
        for label, rows in layout.keys.repeats.items()
    ]
    samples = SampleColumns(fields, _texts(layout), repeats, table.summary_rows)
    return RunDraft(samples, header, notes=notes_on(layout, figures))


def _figures(table: Table, layout: Layout, options: Options) -> dict[Column, Figures]:
    numeric = layout.columns("score", "count", *AMOUNTS)
    reader = FigureReader(table, numeric, options.decimal)
    figures = {}
    for column in numeric:
        reading = layout.readings[column]
        known = stand_ins.without(column, reading.missing) if reading.missing else column
        if reading.role == "score":
            found = reader.score(known, percent_before=reading.unit == "%")
        else:
            found = reader.amount(known, reading.unit)
        figures[column] = attrs.evolve(found, values=packed(found.values))
    return figures


def _case_fields(
    table: Table, layout: Layout, figures: dict[Column, Figures]
) -> dict[str, Sequence[Any]]:
    amounts = {
        layout.readings[column].role: figures[column].values for column in layout.columns(*AMOUNTS)
    }
    tokens = {role.removesuffix("_tokens"): v for role, v in amounts.items() if "tokens" in role}
    scores = {layout.names[column]: figures[column].values for column in layout.columns("score")}
    if layout.predicted:
        scores |= {name: list(values) for name, values in layout.predicted.scores.items()}
    counts = {layout.names[column]: figures[column].values for column in layout.columns("count")}
    return {
        "id": layout.keys.ids,
        "slices": _slices(layout),
        "outcome": _outcomes(table, layout, figures),
        "scores": Columns(scores),
        "latency_ms": amounts.get("latency", ()),
        "cost": amounts.get("cost", ()),
        "tokens": _tokens(tokens),
        "counts": Columns(counts),
        "estimated": _estimates(layout),
        "input_digest": _input_digests(layout),
    }


def _weights_and_clusters(
    table: Table, layout: Layout, options: Options
) -> dict[str, Sequence[Any]]:
    fields: dict[str, Sequence[Any]] = {}
    for column in layout.columns("weight"):
        fields["weight"] = weights.weights_in(table, column, layout.keys, options.decimal)
    if cluster := weights.cluster_column(layout.readings):
        fields["cluster"] = weights.clusters_in(table, cluster, layout.keys)
    return fields


def _estimates(layout: Layout) -> list[list[str] | None]:
    """Return, for each row, the figures that a column such as `cost_estimated` marks."""
    by_key = {column.key: column for column in layout.columns("score", "count", *AMOUNTS)}
    marks = {}
    for column in layout.columns("estimated"):
        named = names.estimated_column(column.header) or column.name
        if target := by_key.get(names.key(named)):
            role = layout.readings[target].role
            figure = role if role in AMOUNTS else layout.names[target]
        else:
            figure, _ = names.resource(named) or (named, None)
        marks[figure] = [cells.rough_value(cell) or None for cell in column.cells]
    return [sorted(marked) if marked else None for marked in Columns(marks)]


def _input_digests(layout: Layout) -> list[str | None]:
    by_key = {column.key: column for column in layout.columns("detail", "slice")}
    column = next((by_key[key] for key in names.INPUTS if key in by_key), None)
    if column is None:
        return []
    ids, inputs = layout.keys.ids, column.cells
    cases = len(set(ids))
    if len(column.values) <= cases / 2:  # An instruction that many cases share is not all of it.
        parts = (by_key[key].cells for key in (*names.INPUTS, *names.CONTEXTS) if key in by_key)
        inputs = list(map("\0".join, zip(*parts, strict=True)))
    # An input that differs among a case's repeats, such as a paraphrase, does not identify it.
    if len(set(zip(ids, inputs, strict=True))) > cases:
        return []
    return [text_digest(cell) if cell else None for cell in inputs]


def _tokens(by_kind: Mapping[str, Sequence[float | None]]) -> Sequence[dict[str, Any] | None]:
    if not any(None in values for values in by_kind.values()):
        return Columns(by_kind)
    # An unknown kind of token stays as None, so that the others are not taken for the total.
    return [known and dict.fromkeys(by_kind) | known for known in Columns(by_kind)]


def _slices(layout: Layout) -> Columns:
    columns = layout.columns("slice")
    by_name: dict[str, Sequence[Any]] = {
        layout.names[column]: [cell or None for cell in column.cells] for column in columns
    }
    if layout.predicted and layout.predicted.predictions.kind == "classes":
        if CLASS_SLICE in by_name:
            by_name[f"{CLASS_SLICE}_column"] = by_name[CLASS_SLICE]
        by_name[CLASS_SLICE] = layout.predicted.fields["label"]
    if any(cell.startswith('["') for column in columns for cell in column.values):
        by_name = {name: [cell and _label(cell) for cell in own] for name, own in by_name.items()}
    return Columns(by_name)


def _label(cell: str) -> str | list[str]:
    """Return a cell as a label, or as several if it is a JSON list of text."""
    try:
        values = json.loads(cell) if cell.startswith('["') else None
    except (ValueError, RecursionError):
        values = None
    return values if values and all(isinstance(value, str) for value in values) else cell


def _outcomes(
    table: Table, layout: Layout, figures: dict[Column, Figures]
) -> list[CaseOutcome | None]:
    by_cell: dict[Column, Mapping[str, CaseOutcome | None]] = {}
    for column in layout.columns("outcome"):
        for cell in column.values:
            if cell.casefold() not in OUTCOME_WORDS:
                as_detail = option("Options.columns", {column.name: "detail"})
                hint = f"Write answered, abstained or failed, or add {as_detail}."
                raise table.problem(column, cell, f"{quoted(cell)} is not an outcome", hint)
        by_cell[column] = {cell: OUTCOME_WORDS[cell.casefold()] for cell in column.values}
    for column in layout.columns("error"):
        by_cell[column] = dict.fromkeys(_errors(column), "failed")
    for column, found in figures.items():
        if found.errored:
            by_cell[column] = dict.fromkeys(found.errored, "failed")

    if not by_cell:
        return []
    outcomes: list[CaseOutcome | None] = [None] * len(table.places)
    for column, outcome_of in by_cell.items():
        outcomes = [
            outcome_of.get(c) or so_far for c, so_far in zip(column.cells, outcomes, strict=True)
        ]
    return outcomes


def _errors(column: Column) -> set[str]:
    """Return the messages that mean no answer. A failed assertion only explains a wrong one."""
    return {cell for cell in _messages(column) if not cell.casefold().startswith("assert")}


def _messages(column: Column) -> set[str]:
    return {cell for cell in column.values if cell.casefold() not in cells.NO_ERROR}


def _texts(layout: Layout) -> dict[str, list[str | None]]:
    columns = layout.columns("detail")
    if layout.predicted and layout.predicted.predictions.kind == "text":
        columns = layout.columns("detail", "label", "prediction")
    texts = {layout.names[column]: [cell or None for cell in column.raw] for column in columns}
    for column in layout.columns("error"):
        errors = _messages(column)
        texts[layout.names[column]] = [cell if cell in errors else None for cell in column.cells]
    return texts


def _identity(table: Table, layout: Layout, rows: Sequence[int]) -> dict[str, Any]:
    identity: dict[str, Any] = {}
    for column in layout.columns("identity"):
        values = list(filter(None, dict.fromkeys(column.cells[row] for row in rows)))
        if len(values) > 1 and not says_task(column):
            raise table.problem(
                column,
                values[1],
                f"{quoted(values[1])} differs from {quoted(values[0])} within one run",
                "Give each configuration its own file, or add "
                f"{option('Options.columns', {column.name: 'slice'})}.",
            )
        if not values:
            continue
        if says_task(column):
            identity["kind"] = "task"
        else:
            path = names.IDENTITY.get(column.key, f"config.{column.name.replace('.', '_')}")
            identity[path] = typed(values[0])
    return identity


def _repeat_label(label: str | None) -> int | str | None:
    number = typed(label) if label else None
    return number if type(number) is int else label
