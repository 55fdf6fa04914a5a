"""Tables of labels and predictions. docs/predictions.md gives the rules."""

from collections.abc import Collection

import attrs

from scopestore.errors import InvalidInput, quoted
from scopestore.importers.imported import Precedent
from scopestore.importers.options import Options
from scopestore.importers.table import cells
from scopestore.importers.table.figures import FigureReader
from scopestore.importers.table.predicted.classifier import read_classifier
from scopestore.importers.table.predicted.columns import PredictedColumns
from scopestore.importers.table.predicted.declaring import EXACT_MATCH
from scopestore.importers.table.predicted.fields import Predicted
from scopestore.importers.table.predicted.task import guess_kind
from scopestore.importers.table.table import Column, Table
from scopestore.measures.figures import counted
from scopestore.option_names import option
from scopestore.records.runs import PredictionKind, Predictions


def read_predicted(
    table: Table,
    columns: PredictedColumns,
    cases: int,
    chosen: Collection[Column],
    options: Options,
    precedent: Precedent,
) -> Predicted:
    """Read the predictions as the user says, else as the baseline's were, else by their cells."""
    columns.refuse_rivals()
    kind = options.task or (precedent.predictions.kind if precedent.predictions else None)
    notes: list[str] = []
    if kind is None:
        kind, notes = guess_kind(table, columns, cases)
    if kind == "classes":
        found = read_classifier(table, columns, chosen, options, precedent)
    else:
        prediction = _prediction_of(kind, columns, options)
        if kind == "text":
            found = _texts(columns.label, prediction)
        else:
            found = _numbers(table, columns.label, prediction, options.decimal)
    return _without_unlabelled(attrs.evolve(found, notes=[*notes, *found.notes]), columns.label)


def _prediction_of(kind: PredictionKind, columns: PredictedColumns, options: Options) -> Column:
    if options.positive is not None:
        raise InvalidInput(
            f"{option('Options.positive')} is for classes, and the predictions were read as {kind}",
            hint=f"Leave it out, or add {option('Options.task', 'classes')}.",
        )
    if columns.prediction is None:
        raise InvalidInput(
            f"no column holds the predicted {kind}",
            hint=f"Name it with {option('Options.columns', {'NAME': 'prediction'})}.",
        )
    return columns.prediction


def _texts(label: Column, prediction: Column) -> Predicted:
    notes = []
    if empty := label.cells.count(""):
        notes.append(
            f"{quoted(label.header)} is empty in {counted(empty, 'row')}, where any output counts "
            "as wrong."
        )
    return Predicted(
        predictions=Predictions(kind="text"),
        roles={label: "label", prediction: "prediction"},
        fields={},  # They depend on the figures that are asked for.
        usual=["corpus_wer", EXACT_MATCH],
        notes=notes,
    )


def _numbers(table: Table, label: Column, prediction: Column, decimal: str | None) -> Predicted:
    reader = FigureReader(table, [label, prediction], decimal)
    roles = {label: "label", prediction: "prediction"}
    fields = {}
    for column, role in roles.items():
        if plain := reader.floats(column):
            fields[role] = plain
            continue
        for cell in column.values:
            if not cells.is_number(cell) and not cells.is_unknown(cell):
                raise table.problem(
                    column,
                    cell,
                    f"the {role} {quoted(cell)} is not a number",
                    "Correct it, or leave the cell empty. If these are no amounts, add "
                    f"{option('Options.task', 'classes')} or {option('Options.task', 'text')}.",
                )
        fields[role] = list(reader.score(column, percent_before=False).values)
    return Predicted(
        predictions=Predictions(kind="numbers"), roles=roles, fields=fields, usual=["mae", "rmse"]
    )


def _without_unlabelled(found: Predicted, label: Column) -> Predicted:
    """Leave a case with no label unscored, since nothing can be said of its prediction."""
    labels = found.fields.get("label", ())
    if None not in labels:
        return found
    fields = {
        name: [None if own is None else value for own, value in zip(labels, values, strict=False)]
        for name, values in found.fields.items()
    }
    rows = counted(labels.count(None), "row")
    note = f"{quoted(label.header)} is unknown in {rows}, which no figure counts."
    return attrs.evolve(found, fields=fields, notes=[*found.notes, note])
