"""What a user can say about how results are read and judged."""

import math
import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, get_args

import attrs

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.importers.names import matching
from scopestore.option_names import option
from scopestore.records.runs import Direction, Metric, PredictionKind

ColumnRole = Literal[
    "id",
    "repeat",
    "score",
    "label",
    "prediction",
    "probability",
    "weight",
    "cluster",
    "slice",
    "preference",
    "latency",
    "latency_ms",
    "latency_s",
    "cost",
    "input_tokens",
    "output_tokens",
    "cached_tokens",
    "total_tokens",
    "count",
    "estimated",
    "outcome",
    "error",
    "identity",
    "detail",
    "ignore",
]


def _several(names: str | Sequence[str]) -> Sequence[str]:
    return (names,) if isinstance(names, str) else names


def _class_name(name: str | float | None) -> str | None:
    return None if name is None else str(name)


def _as_texts(values: float | str | Sequence[float | str]) -> list[str]:
    if isinstance(values, str) or not isinstance(values, Collection):
        values = [values]
    return sorted({str(value).strip().removesuffix(".0") for value in values})


def _check_choice(word: str, what: str, allowed: Sequence[str]) -> None:
    if word not in allowed:
        raise InvalidInput(f"{quoted(word)} is not a {what}", hint=suggestion(word, allowed))


@attrs.frozen(kw_only=True)
class Options:
    """Overrides for what is otherwise worked out from the results themselves.

    Attributes:
        format: The importer to use, such as "csv" or "junit". By default each file's is detected.
        decimal: A table's decimal mark, where its numbers do not show it.
        columns: The role of each named column of a table, such as `{"task": "id"}`.
        better: Which way is better for each named score, such as `{"loss": "lower"}`.
        primary: The score, or scores, to mark as primary in place of any others.
        tolerance: For each named score, how close two values must be to count as equal.
        missing: For each named score of a table, the value or values that stand for unknown, such
            as `{"rating": -1}`.
        metrics: The figure, or figures, to work out from labels and predictions beside the usual
            ones, such as "mcc", "recall:cat" or "corpus_bleu".
        task: What a table predicts, where its cells would mislead.
        positive: The class to detect, which precision, recall and F1 are of.
        identity: Fields to set on the run, by path, such as `{"config.model": "small-2"}`.
        shards: Whether the files are parts of one run, and not repeats.
        split_by: The column that names the system, in a table that holds several.
        rows: Where a JSON file has its rows, such as "results.cases". By default they are found.
        qrels: The file of relevance judgments that scores a TREC run.
        relevance_level: The lowest grade in `qrels` that counts as relevant.
        details: Whether to keep the text of cases, such as their inputs and outputs.
        encoding: That of text files, such as "cp1252". By default, UTF-8.

    Raises:
        InvalidInput: A decimal mark, column role, task or direction is unknown, or a tolerance
            is negative or not finite.
    """

    format: str | None = None
    decimal: Literal[".", ","] | None = None
    columns: Mapping[str, ColumnRole] = attrs.field(factory=dict)
    better: Mapping[str, Direction] = attrs.field(factory=dict)
    primary: Sequence[str] = attrs.field(default=(), converter=_several)
    tolerance: Mapping[str, float] = attrs.field(factory=dict)
    missing: Mapping[str, float | str | Sequence[float | str]] = attrs.field(factory=dict)
    metrics: Sequence[str] = attrs.field(default=(), converter=_several)
    task: PredictionKind | None = None
    positive: str | None = attrs.field(default=None, converter=_class_name)
    identity: Mapping[str, Any] = attrs.field(factory=dict)
    shards: bool = False
    split_by: str | None = None
    rows: str | None = None
    qrels: str | os.PathLike[str] | None = None
    relevance_level: int = 1
    details: bool = True
    encoding: str | None = None

    def __attrs_post_init__(self) -> None:
        if self.decimal:
            _check_choice(self.decimal, "decimal mark", (".", ","))
        if self.task is not None:
            _check_choice(self.task, "task", get_args(PredictionKind))
        for role in self.columns.values():
            _check_choice(role, "column role", get_args(ColumnRole))
        for direction in self.better.values():
            _check_choice(direction, "direction", get_args(Direction))
        if self.encoding is not None:
            _check_encoding(self.encoding)
        for name, tolerance in self.tolerance.items():
            if not 0 <= tolerance < math.inf:
                raise InvalidInput(
                    f"the tolerance of {quoted(name)} is {tolerance}",
                    hint="Give a number from 0 up.",
                )

    @property
    def judged(self) -> list[str]:
        """The scores that `better`, `primary` or `tolerance` name."""
        return [*self.better, *self.primary, *self.tolerance]

    @property
    def stand_ins(self) -> dict[str, list[str]]:
        """`missing`, with each score's values as a sorted list of text."""
        return {name: _as_texts(values) for name, values in self.missing.items()}

    def without(self, metrics: Collection[str]) -> "Options":
        """Return the options with nothing that names one of these metrics."""
        return attrs.evolve(
            self,
            metrics=[name for name in self.metrics if name not in metrics] or (),
            primary=[name for name in self.primary if name not in metrics] or (),
            better={name: way for name, way in self.better.items() if name not in metrics},
            tolerance={name: n for name, n in self.tolerance.items() if name not in metrics},
        )

    def refuse_for_stored(self) -> None:
        """Raise if any option is set, since a stored record is not read again."""
        if self != Options():
            raise InvalidInput(
                f"{option('Options.columns')}, {option('Options.details', False)} and the like "
                "are for results that have yet to be read",
                hint="Name the results file itself, or leave them out.",
            )

    def applied_to(self, rules: Mapping[str, Metric], scores: Collection[str]) -> dict[str, Metric]:
        """Return `rules`, overridden by `better`, `primary` and `tolerance`."""
        result = dict(rules)
        if self.primary:
            result = {name: attrs.evolve(rule, primary=None) for name, rule in result.items()}
        changes: list[tuple[str, dict[str, Any]]] = [
            *((name, {"better": better}) for name, better in self.better.items()),
            *((name, {"primary": True}) for name in self.primary),
            *((name, {"tolerance": value}) for name, value in self.tolerance.items()),
        ]
        for given, change in changes:
            name = matching(given, scores)
            if name is None:
                raise InvalidInput(
                    f"there is no score {quoted(given)}",
                    hint=f"{suggestion(given, scores)} "
                    f"{option('Options.columns', {'NAME': 'score'})} makes a column one.",
                )
            result[name] = attrs.evolve(result.get(name, Metric()), **change)
        return result


def _check_encoding(name: str) -> None:
    try:
        b"a".decode(name, errors="replace")
    except (LookupError, ValueError):
        hint = "Name one such as cp1252, latin-1, utf-16 or shift_jis."
        raise InvalidInput(f"{quoted(name)} is not an encoding of text", hint=hint) from None
