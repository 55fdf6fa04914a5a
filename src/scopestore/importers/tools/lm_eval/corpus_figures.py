"""The figures of lm-evaluation-harness that are no means, from what it logs of each document."""

from collections.abc import Sequence
from typing import Any

import attrs

from scopestore.importers.text_parts import sacrebleu_parts
from scopestore.importers.values import figure
from scopestore.measures.formulas.names import FORMULA_NAMES
from scopestore.records.runs import Metric

# By the name of the harness's aggregation.
_FORMULAS = {
    "matthews_corrcoef": "mcc",
    "f1": "f1",
    "bleu": "corpus_bleu",
    "chrf": "corpus_chrf",
    "ter": "corpus_ter",
    "perplexity": "perplexity",
    "weighted_perplexity": "perplexity",
    "bits_per_byte": "bits_per_byte",
}
# A metric that names no aggregation has that of its own name, or one of these.
_USUAL_AGGREGATIONS = {
    "mcc": "matthews_corrcoef",
    "word_perplexity": "weighted_perplexity",
    "byte_perplexity": "weighted_perplexity",
}


@attrs.frozen
class CorpusFigure:
    metric: Metric
    parts: list[list[float]]  # For each document.


def corpus_figure(metric: str, aggregation: Any, logged: Sequence[Any]) -> CorpusFigure | None:
    """Return a figure by its formula; None if the task aggregates or logs it in its own way."""
    aggregation = str(aggregation or _USUAL_AGGREGATIONS.get(metric, metric))
    formula = _FORMULAS.get(aggregation)
    if formula is None or not logged:
        return None
    declared = Metric(
        formula=formula,
        better=FORMULA_NAMES[formula].better,
        of=["1"] if formula == "f1" else None,
    )
    if aggregation == "perplexity":  # Of the mean over documents, so each counts as one.
        logged = [[value, 1] for value in logged]
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in logged):
        return None
    if formula.startswith("corpus_"):
        return _of_texts(formula, declared, logged)
    parts = [[number for number in map(figure, pair) if number is not None] for pair in logged]
    return CorpusFigure(declared, parts) if set(map(len, parts)) == {2} else None


def _of_texts(formula: str, declared: Metric, logged: Sequence[list[Any]]) -> CorpusFigure | None:
    references = [wanted if isinstance(wanted, list) else [wanted] for wanted, _ in logged]
    outputs = [got[0] if isinstance(got, list) and len(got) == 1 else got for _, got in logged]
    # As in the harness, every document counts as many references as the one with the fewest.
    streams = list(zip(*references, strict=False))
    if not streams or not all(isinstance(t, str) for texts in (outputs, *streams) for t in texts):
        return None
    counted = sacrebleu_parts(formula, streams, outputs)
    return CorpusFigure(attrs.evolve(declared, signature=counted.signature), counted.rows)
