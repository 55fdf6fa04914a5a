"""What an importer hands over: samples, and what it knows of the run that they belong to."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs

from scopestore.importers import names
from scopestore.importers.secrets import is_secret
from scopestore.importers.values import bounded, figure, storable
from scopestore.records.base import set_fields
from scopestore.records.runs import Run
from scopestore.records.totals import Total

TABLE_FORMAT = "table"  # The `source.format` of every table, so that CSV and JSON read alike.

Label = str | list[str]


def _labels(metadata: Mapping[str, Any]) -> dict[str, Label]:
    """Return the members that could name a slice."""
    labels: dict[str, Label] = {}
    for name, value in metadata.items():
        values = value if isinstance(value, list) else [value]
        simple = all(
            isinstance(v, str | int) and len(str(v)) <= names.LONGEST_LABEL for v in values
        )
        if values and simple and not (name.startswith("_") or is_secret(name)):
            texts = [storable(str(v).lower() if isinstance(v, bool) else str(v)) for v in values]
            labels[storable(name)] = texts if isinstance(value, list) else texts[0]
    return labels


def _slices(slices: Mapping[str, Any]) -> dict[str, Label]:
    return {
        name: list(map(str, label)) if isinstance(label, list | tuple) else str(label)
        for name, label in slices.items()
        if label is not None
    }


def _figures(values: Mapping[str, Any]) -> dict[str, float | None]:
    return {name: figure(value) for name, value in values.items()}


def _text(parts: Mapping[str, Any]) -> dict[str, Any]:
    return {name: bounded(part) for name, part in parts.items() if part not in (None, "", [], {})}


@attrs.frozen(kw_only=True)
class Sample:
    """One case's result in one repeat. It copies what is kept, so that the rest can be freed.

    Attributes:
        id: The case's id, which is the same in every repeat and every run.
        repeat: Which repeat this is, where a file holds several.
        scores: Numbers or booleans by name. Anything else is unknown.
        failed: Whether it ended in an error. A wrong answer is a score.
        abstained: Whether the system declined to answer.
        slices: Labels to break the scores down by.
        metadata: Labels that become slices if they have few values.
        text: Its input, output, error and the like. Keys in it are hidden.

    The rest are the fields of `Case`.
    """

    id: str = attrs.field(converter=str)
    repeat: int = 1
    scores: dict[str, float | None] = attrs.field(factory=dict, converter=_figures)
    failed: bool = False
    abstained: bool = False
    slices: dict[str, Label] = attrs.field(factory=dict, converter=_slices)
    metadata: dict[str, Label] = attrs.field(factory=dict, converter=_labels)
    text: dict[str, Any] = attrs.field(factory=dict, converter=_text)
    input_digest: str | None = None
    latency_ms: float | None = None
    cost: float | None = None
    tokens: Mapping[str, float | None] | None = None
    counts: Mapping[str, float | None] | None = None
    cached: bool = False
    estimated: list[str] | None = None
    retrieval: dict[str, Any] | None = None
    parts: dict[str, list[float]] | None = None


@attrs.frozen
class RepeatRows:
    """The rows of one repeat, and the fields of its run that differ from the header's."""

    label: int | str | None
    rows: Sequence[int]
    identity: Mapping[str, Any] = attrs.field(factory=dict)


@attrs.frozen
class SampleColumns:
    """Samples a column at a time, since an object for each row would slow a large table.

    `fields` are those of `Case`, starting with `id`. A column has None for what is unknown, and is
    empty if nothing is known.
    """

    fields: Mapping[str, Sequence[Any]]
    texts: Mapping[str, Sequence[Any]]
    repeats: Sequence[RepeatRows]
    summary_rows: Sequence[str] = ()


def _held(samples: Iterable[Sample] | SampleColumns) -> Sequence[Sample] | SampleColumns:
    return samples if isinstance(samples, SampleColumns) else list(samples)


def _names(system: str | Sequence[str]) -> Sequence[str]:
    return [system] if isinstance(system, str) else system


@attrs.frozen
class RunDraft:
    """One system's results in a file.

    Attributes:
        samples: Its results, of all repeats.
        header: The run without its cases. Its `source` defaults to the file, and its `metrics` to
            what the names of the scores say.
        system: Its label in `FILE#LABEL`, and then any other names that it answers to.
        stated_means: By score, the mean that the file itself states. A file whose cases do not
            give it is refused.
        notes: What a user should know of how the file was read, each a sentence.
    """

    samples: Sequence[Sample] | SampleColumns = attrs.field(converter=_held)
    header: Run = attrs.field(factory=lambda: Run(cases=[]))
    system: Sequence[str] = attrs.field(default=(), converter=_names)
    stated_means: Mapping[str, float] = attrs.field(factory=dict)
    notes: Sequence[str] = ()


def reported(totals: Mapping[str, Total]) -> dict[str, Any] | None:
    """Return a tool's own totals as a run keeps them."""
    return {name: set_fields(total) for name, total in totals.items()} or None
