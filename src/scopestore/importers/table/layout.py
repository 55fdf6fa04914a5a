"""How a table is read: the role of each column, and the rule of each score."""

from collections.abc import Collection, Mapping, Sequence

import attrs

from scopestore.errors import InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.imported import Precedent
from scopestore.importers.options import Options
from scopestore.importers.table import kinds, weights
from scopestore.importers.table.assigning import assign_roles, has_verdicts, roles_of
from scopestore.importers.table.keys import Keys
from scopestore.importers.table.predicted import choosing
from scopestore.importers.table.predicted.declaring import with_metrics
from scopestore.importers.table.predicted.fields import Predicted
from scopestore.importers.table.table import Column, Table
from scopestore.importers.table.unread import unread_score
from scopestore.option_names import option
from scopestore.records.runs import ColumnReading, Direction, Metric


@attrs.frozen
class Layout:
    keys: Keys
    readings: dict[Column, ColumnReading]
    names: dict[Column, str]  # A column that the precedent has keeps the precedent's spelling.
    metrics: dict[str, Metric]
    chosen: Collection[Column]  # Those whose role the user gave.
    unread_score: str | None  # Where a score was not read, beside one that the precedent guessed.
    predicted: Predicted | None
    notes: Sequence[str]

    def columns(self, *wanted: str) -> list[Column]:
        return [column for column, reading in self.readings.items() if reading.role in wanted]


def lay_out(table: Table, options: Options, precedent: Precedent) -> Layout:
    found = assign_roles(table, options, precedent)
    keys, named, chosen, predicted = found.keys, found.names, found.chosen, found.predicted
    readings = weights.with_weight_and_cluster(found.readings, found.settled, found.features)
    guessed = [column for column in readings if column not in found.settled]
    notes = list(weights.doubts(readings, guessed, of_predictions=bool(predicted)))
    scores = {
        named[column]: column for column, role in roles_of(readings).items() if role == "score"
    }
    # A challenger whose every case errored may have no score column at all.
    has_outcomes = {"error", "outcome"} & set(roles_of(readings).values())
    if not scores and not predicted and not (precedent.metrics and has_outcomes):
        raise _no_score(readings, found.settled)
    rules = {
        name: precedent.metrics.get(name) or Metric(better=_direction(column))
        for name, column in scores.items()
    }
    unread = None
    if len(scores) > 1:
        has_named_score = any(_direction(column) != "unknown" for column in scores.values())
        for name, column in scores.items():
            if names.is_check(column.header) and has_named_score:
                continue  # It would become primary too, and such a table's id would change.
            if name not in precedent.metrics and rules[name].better == "unknown":
                rules[name] = Metric(better=names.likely_direction(column.header))
    elif scores:
        ((name, column),) = scores.items()
        is_open = name not in precedent.metrics and not names.matching(name, options.better)
        if is_open and rules[name].better == "unknown" and not names.is_count(column.header):
            rules[name] = Metric(better="higher")
            readings[column] = attrs.evolve(readings[column], assumed=True)
        if readings[column].assumed and column not in chosen:
            unread = unread_score(c for c in _texts(readings) if c not in chosen)
        if unread and is_open:
            raise InvalidInput(
                f"{quoted(column.header)} would be the only score, and {unread} looks more like "
                "one but cannot be read as one",
                hint="Give the real score a column of numbers or pass/fail. If it is "
                f"{quoted(column.header)}, add {option('Options.better', {name: 'higher'})}, or "
                "lower.",
            )
    if predicted:
        predicted = with_metrics(predicted, scores, options, precedent)
        rules = _as_primary(rules, precedent) | dict(predicted.metrics)
        notes += [*predicted.notes, *choosing.doubtful_features(found.features)]
    else:
        notes += choosing.unjudged_predictions(table, roles_of(readings), roles_of(chosen))
    metrics = options.applied_to(rules, {*rules, *precedent.metrics})
    metrics = {name: metrics[name] for name in rules}
    return Layout(keys, readings, named, metrics, chosen, unread, predicted, notes)


def _as_primary(rules: dict[str, Metric], precedent: Precedent) -> dict[str, Metric]:
    """Mark a table's own scores, so that a figure of its predictions does not become primary."""
    if precedent.predictions or any(rule.primary for rule in rules.values()):
        return rules
    return {
        name: attrs.evolve(rule, primary=rule.better != "unknown" or None)
        for name, rule in rules.items()
    }


def _texts(readings: Mapping[Column, ColumnReading]) -> list[Column]:
    return [column for column, role in roles_of(readings).items() if role in ("detail", "slice")]


def _no_score(
    readings: Mapping[Column, ColumnReading], settled: Collection[Column]
) -> InvalidInput:
    if unread := unread_score(column for column in _texts(readings) if column not in settled):
        hint = f"It seems to be {unread}. Give it a column of numbers, true/false or pass/fail."
    else:
        naming = option("Options.columns", {"NAME": "score"})
        hint = f"A score is a number, true/false or pass/fail. Name it with {naming}."
        if any(map(kinds.is_output, readings)):
            as_label = option("Options.columns", {"NAME": "label"})
            hint += f" Or name a column of right answers with {as_label}."
    return InvalidInput("no column holds a score", hint=hint)


def _direction(column: Column) -> Direction:
    by_name = names.direction(names.judged_text(column.header) or column.header)
    # A pass is good, whatever is being checked.
    return "higher" if has_verdicts(column) else by_name
