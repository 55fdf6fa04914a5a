"""The figures of a table's predictions: the usual ones, the baseline's and those asked for."""

from collections.abc import Collection, Sequence
from typing import Any

import attrs

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.importers.imported import Precedent, judged_as, text_digest
from scopestore.importers.options import Options
from scopestore.importers.table.predicted.classes import class_among
from scopestore.importers.table.predicted.fields import Predicted
from scopestore.importers.text_parts import TEXT_FORMULAS, text_parts
from scopestore.measures.formulas.names import (
    FORMULA_NAMES,
    is_formula_name,
    metric_named,
    names_for,
)
from scopestore.option_names import option
from scopestore.records.runs import Metric

EXACT_MATCH = "exact_match"

_NEED_FRACTIONS = ("log_loss", "brier")
_PRIMARY = ("accuracy", "mae", "corpus_wer", EXACT_MATCH)


def is_figure_name(name: str) -> bool:
    """Whether some table of predictions could give a figure of this name."""
    return is_formula_name(name) or name in (*TEXT_FORMULAS, EXACT_MATCH)


def with_metrics(
    predicted: Predicted, scores: Collection[str], options: Options, precedent: Precedent
) -> Predicted:
    """Declare the figures. Beside the table's own `scores`, none of them is primary."""
    for name in options.metrics:
        if name in scores:
            raise InvalidInput(
                f"the table has its own score {quoted(name)}",
                hint=f"Leave out {option('Options.metrics', name)}, or add "
                f"{option('Options.columns', {name: 'detail'})} to have it worked out.",
            )
    earlier = [n for n in precedent.metrics if is_figure_name(n) and n not in precedent.columns]
    if earlier:
        usual = [name for name in earlier if _can_give(predicted, name)]
    else:
        usual = [] if scores and options.metrics else list(predicted.usual)
    asked = [*options.metrics, *filter(is_figure_name, options.judged)]
    wanted = [name for name in dict.fromkeys([*usual, *asked]) if name not in scores]
    if predicted.predictions.kind == "text":
        predicted = _with_text_figures(predicted, wanted)
    else:
        predicted = attrs.evolve(predicted, metrics={n: _metric(predicted, n) for n in wanted})
    primary = [name for name in usual if name in _PRIMARY] or usual[:1]
    metrics = {}
    for name, metric in predicted.metrics.items():
        if rule := precedent.metrics.get(name):
            metrics[name] = judged_as(metric, rule)
        else:
            metrics[name] = attrs.evolve(metric, primary=(name in primary and not scores) or None)
    return attrs.evolve(predicted, metrics=metrics)


def _fields(predicted: Predicted) -> list[str]:
    return [name for name, values in predicted.fields.items() if values]


def _can_give(predicted: Predicted, name: str) -> bool:
    if predicted.predictions.kind == "text":
        return not is_formula_name(name)
    return name.partition(":")[0] in names_for(predicted.predictions, _fields(predicted))


def _metric(predicted: Predicted, name: str) -> Metric:
    if is_figure_name(name) and not is_formula_name(name):
        raise InvalidInput(
            f"{name} is for text, and the predictions were read as {predicted.predictions.kind}",
            hint=f"If they are text, add {option('Options.task', 'text')}.",
        )
    metric = metric_named(name, predicted.predictions, _fields(predicted))
    if name in _NEED_FRACTIONS and "log_loss" not in predicted.usual:
        column = next(c for c, role in predicted.roles.items() if role == "probability")
        raise InvalidInput(
            f"{name} needs probabilities, and {quoted(column.header)} is not within 0 and 1",
            hint="Write probabilities, or read every table with "
            f"{option('Options.columns', {column.name: 'detail'})}.",
        )
    if ":" not in name:
        return metric
    classes = filter(None, {*predicted.fields["label"], *predicted.fields["prediction"]})
    return attrs.evolve(metric, of=[class_among(name.partition(":")[2], classes)])


def _with_text_figures(predicted: Predicted, wanted: Collection[str]) -> Predicted:
    by_role = {role: column.cells for column, role in predicted.roles.items()}
    references, outputs = by_role["label"], by_role["prediction"]
    metrics, scores, parts = {}, {}, {}
    for name in wanted:
        if name == EXACT_MATCH:
            pairs = zip(references, outputs, strict=True)
            scores[name] = [int(one.split() == other.split()) for one, other in pairs]
            metrics[name] = Metric(better="higher")
        elif name in TEXT_FORMULAS:
            counted = text_parts(name, references, outputs)
            parts[name] = counted.rows
            better = FORMULA_NAMES[name].better
            metrics[name] = Metric(formula=name, better=better, signature=counted.signature)
        elif is_formula_name(name):
            kind = "numbers" if FORMULA_NAMES[name.split(":")[0]].needs == "numbers" else "classes"
            raise InvalidInput(
                f"{name} is for {kind}, and the predictions were read as text",
                hint=f"If they are {kind}, add {option('Options.task', kind)}.",
            )
        else:
            hint = suggestion(name, [*TEXT_FORMULAS, EXACT_MATCH])
            raise InvalidInput(f"there is no metric {quoted(name)}", hint=hint)
    fields: dict[str, Sequence[Any]] = {
        "label": list(map(text_digest, references)),
        "parts": [dict(zip(parts, row, strict=True)) for row in zip(*parts.values(), strict=True)],
    }
    return attrs.evolve(predicted, fields=fields, scores=scores, metrics=metrics)
