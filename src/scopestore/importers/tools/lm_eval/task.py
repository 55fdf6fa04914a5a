"""One task of lm-evaluation-harness: its samples, and which of its figures are means of them."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from scopestore.errors import located
from scopestore.importers import names
from scopestore.importers.samples import Sample
from scopestore.importers.tools.lm_eval.corpus_figures import corpus_figure
from scopestore.importers.values import figure, shaped, value_digest
from scopestore.io import files
from scopestore.io.json_text import parse_json
from scopestore.records.base import Part
from scopestore.records.runs import Direction, Metric

# No perplexity is a mean over documents. Each is made from a figure that a document does have.
_LIKELIHOODS = {
    "perplexity": "loglikelihood",
    "word_perplexity": "loglikelihood_per_word",
    "byte_perplexity": "loglikelihood_per_byte",
    "bits_per_byte": "loglikelihood_per_byte",
}
_ANSWERS = ("label", "class")  # In a document, these are what the model is asked for.


@attrs.frozen
class TaskTotal:
    """A total under the key `metric,filter`."""

    metric: str
    filter: str
    value: float = attrs.field(eq=False)
    better: Direction

    @property
    def name(self) -> str:
        return self.metric if self.filter == "none" else f"{self.metric},{self.filter}"


@attrs.frozen
class Task:
    figures: list[TaskTotal]
    headline: TaskTotal | None
    scores: dict[TaskTotal, str]  # The figures that have a score in each case, with its name.
    formulas: dict[TaskTotal, Metric]  # Those that are worked out from the parts in each case.
    samples: list[Sample]
    digest: str


@attrs.frozen(kw_only=True)
class _Row(Part):
    """A document under one filter. Its scores are the fields named after the task's metrics."""

    doc_id: int | str
    doc: Any = None
    doc_hash: str | None = None
    target: Any = None
    arguments: dict[str, dict[str, Any]] | list[list[Any]] | None = None
    resps: list[Any] | None = None
    filtered_resps: list[Any] | None = None
    filter: str | None = None


@attrs.frozen
class _Document:
    sample: Sample
    values: dict[str, dict[str, Any]]  # By filter and metric.


def figures_of(totals: Mapping[str, Any], higher: Mapping[str, Any] | None) -> list[TaskTotal]:
    figures = []
    for key, total in totals.items():
        metric, comma, filter_name = key.partition(",")
        if comma and not metric.endswith("_stderr"):
            better = _direction(metric, (higher or {}).get(metric))
            value = figure(total)
            figures.append(
                TaskTotal(metric, filter_name, math.nan if value is None else value, better)
            )
    return figures


def _direction(metric: str, higher_is_better: Any) -> Direction:
    if not isinstance(higher_is_better, bool):
        return names.direction(metric)
    return "higher" if higher_is_better else "lower"


def read_task(task: str, path: str, figures: list[TaskTotal], config: Mapping[str, Any]) -> Task:
    file = files.read_text(path)
    filters = list(dict.fromkeys(found.filter for found in figures)) or ["none"]
    documents: dict[str, _Document] = {}
    with located(path):
        for line, value in parse_json(file.text):
            with located(f"line {line}"):
                row = shaped(value, _Row)
            if (case := f"{task}/{row.doc_id}") not in documents:
                documents[case] = _Document(_sample(case, row), {})
            values = documents[case].values
            # Older releases do not name the filter, and write the rows in the filters' order.
            filter_name = row.filter or filters[min(len(values), len(filters) - 1)]
            values[filter_name] = {found.metric: value.get(found.metric) for found in figures}

    listed = config.get("metric_list")
    declared = [m for m in listed if isinstance(m, dict)] if isinstance(listed, list) else []
    aggregations = {str(entry.get("metric")): entry.get("aggregation") for entry in declared}
    scores: dict[TaskTotal, str] = {}
    by_case: dict[str, dict[str, float | None]] = defaultdict(dict)
    formulas: dict[TaskTotal, Metric] = {}
    parts: dict[str, dict[str, list[float]]] = defaultdict(dict)
    for found in figures:
        logged = [doc.values.get(found.filter, {}).get(found.metric) for doc in documents.values()]
        if score := _score(found, logged, aggregations.get(found.metric)):
            name, numbers = score
            scores[found] = name
            for case, number in zip(documents, numbers, strict=True):
                by_case[case][name] = number
        if corpus := corpus_figure(found.metric, aggregations.get(found.metric), logged):
            formulas[found] = corpus.metric
            for case, amounts in zip(documents, corpus.parts, strict=True):
                parts[case][f"{task}/{found.name}"] = amounts
    first = next(iter(aggregations), None)
    headline = next(iter([f for f in figures if f.metric == first] or figures), None)
    samples = [
        attrs.evolve(doc.sample, scores=by_case[case], parts=parts.get(case))
        for case, doc in documents.items()
    ]
    return Task(figures, headline, scores, formulas, samples, file.digest)


def _score(
    total: TaskTotal, logged: Sequence[Any], aggregation: Any
) -> tuple[str, list[float | None]] | None:
    """Return a score's name and each document's value; None for a corpus figure such as BLEU."""
    if total.metric in _LIKELIHOODS:
        name, values = _LIKELIHOODS[total.metric], list(map(_per_unit, logged))
    else:
        name, values = total.name, list(map(figure, logged))
    known = [value for value in values if value is not None]
    if not known:
        return None
    # A task may bring its own way of aggregating, which is often a mean under another name.
    is_mean = aggregation in (None, "mean", "nanmean") or math.isclose(
        math.fsum(known) / len(known), total.value
    )
    return (name, values) if is_mean or total.metric in _LIKELIHOODS else None


def _per_unit(logged: Any) -> float | None:
    """Return a log-likelihood, divided by its number of words or bytes if that is logged too."""
    if not isinstance(logged, list) or len(logged) != 2:
        return figure(logged)
    total, units = map(figure, logged)
    return figure(total / units) if total is not None and units else None


def _sample(case: str, row: _Row) -> Sample:
    given = row.arguments or []
    requests = [list(r.values()) for r in given.values()] if isinstance(given, dict) else given
    answers = [_only(response) for response in row.resps or ()]
    # For multiple choice, each request is one choice and its answer that choice's log-likelihood.
    choices = [r[1].strip() for r in requests if len(r) > 1 and isinstance(r[1], str)]
    if len(set(choices)) == len(answers) > 0:
        output: Any = {
            choice: answer[0] if isinstance(answer, list) and answer else answer
            for choice, answer in zip(dict.fromkeys(choices), answers, strict=True)
        }
    else:
        output = _only(answers)
    fields = row.doc if isinstance(row.doc, dict) else {}
    extracted = _only(row.filtered_resps)
    return Sample(
        id=case,
        metadata={
            name: value
            for name, value in fields.items()
            if names.key(name) in names.SLICES and names.key(name) not in _ANSWERS
        },
        text={
            "input": requests[0][0] if requests and requests[0] else None,
            "expected": row.target,
            "output": output,
            "extracted": extracted if not choices and extracted != output else None,
        },
        input_digest=value_digest(row.doc if row.doc is not None else row.doc_hash),
    )


def _only(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(value) == 1 else value
