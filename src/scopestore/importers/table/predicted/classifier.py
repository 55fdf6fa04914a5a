"""The cases of a classifier: labels, predictions and, of two classes, probabilities."""

from collections.abc import Collection

import attrs

from scopestore.errors import InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.imported import Precedent
from scopestore.importers.options import Options
from scopestore.importers.table.figures import FigureReader
from scopestore.importers.table.predicted import classes
from scopestore.importers.table.predicted.columns import PredictedColumns
from scopestore.importers.table.predicted.fields import Predicted
from scopestore.importers.table.predicted.probabilities import Probabilities, Subject
from scopestore.importers.table.predicted.task import holds_probabilities
from scopestore.importers.table.table import Column, Table
from scopestore.measures.figures import counted
from scopestore.option_names import option
from scopestore.records.runs import Predictions

Pair = tuple[str, str]  # The negative class, and the positive one.


def read_classifier(
    table: Table,
    columns: PredictedColumns,
    chosen: Collection[Column],
    options: Options,
    precedent: Precedent,
) -> Predicted:
    label, prediction = columns.label, columns.prediction
    if prediction and holds_probabilities(label, prediction):
        columns = attrs.evolve(columns, prediction=None, probability=prediction, of_classes={})
        prediction = None
    found = classes.read_classes(label, prediction, precedent.classes)
    labels, predicted = set(filter(None, found.labels)), set(filter(None, found.predictions))
    if prediction and not predicted <= set(precedent.classes):
        insists = options.task == "classes"
        classes.refuse_other_vocabulary(label, prediction, labels, predicted, insists=insists)
    positive = precedent.predictions.positive if precedent.predictions else None
    if options.positive is not None:
        positive = found.names.named(options.positive)
    pair = _two_classes(labels, predicted, precedent.classes)
    if positive is None and pair and classes.usual_pair(pair):
        positive = pair[1]
    plain = Predicted(
        predictions=Predictions(kind="classes", positive=positive),
        roles={label: "label"} | ({prediction: "prediction"} if prediction else {}),
        fields={"label": found.labels, "prediction": found.predictions},
        usual=["accuracy", "macro_f1"],
        notes=list(classes.class_notes(label, found)),
    )
    column = columns.probability or next(iter(columns.of_classes), None)
    if column is None:
        return plain
    if pair is None or (positive and positive not in pair):
        return _without_probabilities(plain, column, len(labels), is_needed=not prediction)
    if positive == pair[0]:
        pair = pair[1], pair[0]
    column, subject = _named_subject(columns, pair) or (column, None)
    reader = FigureReader(table, [column], options.decimal)
    figures = reader.floats(column) or reader.score(column, percent_before=False).values
    values = Probabilities(column, figures)
    if subject is None and prediction:
        earlier = _earlier_subject(column, pair, precedent)
        otherwise = earlier or ("positive" if column in chosen else None)
        subject = values.subject(found.predictions, pair, otherwise)
        if {subject, earlier} == {"positive", "negative"}:
            raise _turned_around(column, pair if earlier == "positive" else (pair[1], pair[0]))
    elif subject is None:
        subject = _assumed_subject(values, label, pair, positive, is_chosen=column in chosen)
    if positive is None and subject == "negative":  # Then the column says which class to detect.
        pair, subject = (pair[1], pair[0]), "positive"
    return _with_probabilities(plain, values, subject, pair, is_named=bool(columns.of_classes))


def _two_classes(labels: set[str], predicted: set[str], earlier: Collection[str]) -> Pair | None:
    """Return the two classes; None if there are more. A shard's labels may show only one."""
    for known in (labels, labels | predicted, labels | set(earlier)):
        if len(known) == 2:
            return classes.usual_pair(known) or (min(known), max(known))
    return classes.usual_pair(labels)


def _named_subject(columns: PredictedColumns, pair: Pair) -> tuple[Column, Subject] | None:
    """Return the column that is named after a class, the positive one if both have one."""
    subjects: dict[Subject, str] = {"positive": pair[1], "negative": pair[0]}
    for subject, name in subjects.items():
        for column, written in columns.of_classes.items():
            if classes.is_written_as(name, written):
                return column, subject
    return None


def _earlier_subject(column: Column, pair: Pair, precedent: Precedent) -> Subject | None:
    """Return whose probability a column of this name held in the baseline."""
    name = names.matching(column.name, precedent.columns)
    if name is None or precedent.predictions is None or precedent.predictions.positive != pair[1]:
        return None
    reading = precedent.columns[name]
    return (reading.turned_from or "positive") if reading.role == "probability" else None


def _turned_around(column: Column, pair: Pair) -> InvalidInput:
    """Turning it back in silence would pass a model whose output is upside down."""
    return InvalidInput(
        f"{quoted(column.header)} was the probability of {quoted(pair[1])} in the baseline, and "
        f"here it is high where {quoted(pair[0])} is predicted",
        hint="Check which column of the model's output was written. If that is meant, call the "
        f"column {quoted(f'prob_{pair[0]}')}.",
    )


def _assumed_subject(
    values: Probabilities, label: Column, pair: Pair, positive: str | None, *, is_chosen: bool
) -> Subject:
    """Return whose probabilities these are, where no predictions show it."""
    header, known = quoted(values.column.header), values.known
    if not is_chosen and values.are_fractions and known and min(known) >= 0.5:
        raise InvalidInput(
            f"{header} is never under 0.5, so {quoted(label.header)} may be what was predicted, "
            "and not the true class",
            hint="Add a column of true classes. If it is that already, add "
            f"{option('Options.columns', {values.column.name: 'probability'})}.",
        )
    if positive is None:
        raise InvalidInput(
            f"{header} may be the probability of {quoted(pair[0])} or of {quoted(pair[1])}",
            hint=f"Name its class, as in {option('Options.positive', pair[1])}.",
        )
    return "positive" if classes.usual_pair(pair) in (None, pair) else "negative"


def _without_probabilities(
    plain: Predicted, column: Column, count: int, *, is_needed: bool
) -> Predicted:
    reason = f"probabilities are read for two classes, and the labels have {count:,}"
    if is_needed:
        raise InvalidInput(
            f"no column holds the predicted class: {reason}",
            hint=f"Name it with {option('Options.columns', {'NAME': 'prediction'})}. To judge by "
            f"the mean probability, add {option('Options.columns', {column.name: 'score'})}.",
        )
    note = f"{quoted(column.header)} is not used: {reason}."
    return attrs.evolve(plain, notes=[*plain.notes, note])


def _with_probabilities(
    plain: Predicted, values: Probabilities, subject: Subject, pair: Pair, *, is_named: bool
) -> Predicted:
    header, predictions = quoted(values.column.header), plain.fields["prediction"]
    probabilities = values.of_positive(subject, predictions, pair)
    notes = list(plain.notes)
    if subject != "positive" and not is_named:
        whose = "the predicted class" if subject == "predicted" else quoted(pair[0])
        notes.append(
            f"{header} was taken to be of {whose}, and was turned into that of {quoted(pair[1])}."
        )
    if unknown := len(values.values) - len(values.known):
        notes.append(f"{header} is unknown in {counted(unknown, 'row')}, which auroc leaves out.")
    if not values.are_fractions:
        notes.append(f"{header} is not within 0 and 1, so it only ranks the cases, for auroc.")
    elif not predictions:
        predictions = [None if p is None else pair[p >= 0.5] for p in probabilities]
        notes.append(
            f"{header} holds probabilities, and no column holds a predicted class. A case counts "
            f"as predicted {quoted(pair[1])} where that has a probability of 0.5 or more."
        )
    usual = [*plain.usual, "auroc"] if predictions else ["auroc"]
    return Predicted(
        predictions=Predictions(kind="classes", positive=pair[1]),
        roles={**plain.roles, values.column: "probability"},
        fields={**plain.fields, "prediction": predictions, "probability": probabilities},
        usual=[*usual, "log_loss"] if values.are_fractions else usual,
        notes=notes,
        turned_from=None if subject == "positive" else subject,
    )
