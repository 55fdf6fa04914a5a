"""The figures that can be asked for by name, and what each needs of a run.

This imports no numpy, so that reading a file does not pay for it.
"""

from collections.abc import Collection
from contextlib import suppress
from typing import Literal

import attrs

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Direction, Metric, Predictions

Needs = Literal["classes", "probabilities", "numbers", "parts", "two figures"]


@attrs.frozen
class FormulaName:
    """`of_class` marks a figure of one class: the positive one, or that in a name like `f1:cat`."""

    better: Direction
    needs: Needs
    of_class: bool = False


FORMULA_NAMES = {
    "accuracy": FormulaName("higher", "classes"),
    "macro_f1": FormulaName("higher", "classes"),
    "weighted_f1": FormulaName("higher", "classes"),
    "mcc": FormulaName("higher", "classes"),
    "precision": FormulaName("higher", "classes", of_class=True),
    "recall": FormulaName("higher", "classes", of_class=True),
    "f1": FormulaName("higher", "classes", of_class=True),
    "auroc": FormulaName("higher", "probabilities"),
    "average_precision": FormulaName("higher", "probabilities", of_class=True),
    "log_loss": FormulaName("lower", "probabilities"),
    "brier": FormulaName("lower", "probabilities"),
    "rmse": FormulaName("lower", "numbers"),
    "mae": FormulaName("lower", "numbers"),
    "r2": FormulaName("higher", "numbers"),
    "corpus_wer": FormulaName("lower", "parts"),
    "corpus_cer": FormulaName("lower", "parts"),
    "corpus_bleu": FormulaName("higher", "parts"),
    "corpus_chrf": FormulaName("higher", "parts"),
    "corpus_ter": FormulaName("lower", "parts"),
    "perplexity": FormulaName("lower", "parts"),
    "bits_per_byte": FormulaName("lower", "parts"),
    "ratio": FormulaName("unknown", "two figures"),
}
_FROM_PREDICTIONS: dict[Needs, str] = {
    "classes": "predicted classes",
    "probabilities": "the probability of one of two classes",
    "numbers": "predicted numbers",
}


def is_formula_name(name: str) -> bool:
    """Whether a name is that of a figure which any run with the right predictions has."""
    formula, colon, _ = name.partition(":")
    entry = FORMULA_NAMES.get(formula)
    return bool(entry and entry.needs in _FROM_PREDICTIONS and (entry.of_class or not colon))


def names_for(predictions: Predictions | None, fields: Collection[str]) -> list[str]:
    """Return the figures that can be worked out from a run whose cases have these fields."""
    if predictions is None:
        return []
    held: set[str] = {predictions.kind} if "prediction" in fields else set()
    if predictions.positive is not None and "probability" in fields:
        held.add("probabilities")
    return [name for name, entry in FORMULA_NAMES.items() if entry.needs in held]


def metric_named(name: str, predictions: Predictions | None, fields: Collection[str]) -> Metric:
    """Return the declaration of a figure of predictions, such as `mcc` or `recall:cat`.

    Raises:
        InvalidInput: There is no such figure, or the run lacks what it needs.
    """
    formula, colon, own_class = name.partition(":")
    possible = names_for(predictions, fields)
    if not is_formula_name(name):
        raise InvalidInput(f"there is no metric {quoted(name)}", hint=suggestion(name, possible))
    entry = FORMULA_NAMES[formula]
    if predictions is None or formula not in possible:
        raise InvalidInput(
            f"{formula} needs labels and {_FROM_PREDICTIONS[entry.needs]}",
            hint=f"These results can give {', '.join(possible)}."
            if possible
            else "Read them from a table that has those columns.",
        )
    if not entry.of_class:
        return Metric(formula=formula, better=entry.better)
    of_class = own_class if colon else predictions.positive
    if of_class is None:
        raise InvalidInput(
            f"{formula} is of one class, and no class is the positive one",
            hint=f"Name the class, as in {formula}:CLASS.",
        )
    return Metric(formula=formula, better=entry.better, of=[of_class])


def metric_if_possible(name: str, runs: RunSet) -> Metric | None:
    """Return the declaration of a figure of predictions, if these runs can give it."""
    with suppress(InvalidInput):
        return metric_named(name, runs.predictions, runs.case_fields)
    return None


def spans_classes(formula: str | None) -> bool:
    """Whether a figure takes several classes to mean anything. On one, accuracy is recall."""
    entry = FORMULA_NAMES.get(formula or "")
    return bool(entry and entry.needs in ("classes", "probabilities") and formula != "accuracy")
