"""A tool's results in one shape -> a run, and the text of its cases, for each repeat."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from scopestore.errors import CutShort, InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.imported import ImportedRun
from scopestore.importers.tools.secrets import is_secret
from scopestore.importers.tools.values import figure, storable
from scopestore.records.base import set_fields
from scopestore.records.runs import CaseDetails, Run
from scopestore.records.totals import Total

Label = str | list[str]


def _labels(metadata: Mapping[str, Any]) -> dict[str, Label]:
    """The members that could name a slice."""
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


def _figures(values: Mapping[str, Any]) -> dict[str, float | None]:
    return {name: figure(value) for name, value in values.items()}


def _text(parts: Mapping[str, Any]) -> dict[str, Any]:
    return {name: storable(part) for name, part in parts.items() if part not in (None, "", [], {})}


@attrs.frozen(kw_only=True)
class Sample:
    """One case in one repeat. Making it copies what is kept, so that the rest can be let go."""

    id: str
    repeat: int = 1
    scores: dict[str, float | None] = attrs.field(factory=dict, converter=_figures)
    failed: bool = False
    abstained: bool = False
    slices: dict[str, Label] = attrs.field(factory=dict)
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


def reported(totals: Mapping[str, Total]) -> dict[str, Any] | None:
    return {name: set_fields(total) for name, total in totals.items()} or None


def runs_from(header: Run, samples: Sequence[Sample], *system: str) -> list[ImportedRun]:
    """`header` is the run without its cases, and `system` the names that FILE#LABEL knows it by."""
    if not samples:
        raise CutShort("there are no results in the file", hint="Check the step that wrote it.")
    slice_names = list(_slice_names(samples))
    repeats: dict[int, dict[str, Sample]] = defaultdict(dict)
    for sample in samples:
        if repeats[sample.repeat].setdefault(sample.id, sample) is not sample or not sample.id:
            problem = f"case {quoted(sample.id)} appears twice" if sample.id else "a case has no id"
            raise InvalidInput(problem, hint="Give each case its own id, and run it again.")
    imported = []
    for repeat, by_id in sorted(repeats.items()):
        run = header.with_cases(_case(by_id[id], slice_names) for id in sorted(by_id))
        run = attrs.evolve(run, repeat=repeat if len(repeats) > 1 else None)
        texts = {id: sample.text for id, sample in by_id.items() if sample.text}
        imported.append(ImportedRun(run, CaseDetails(cases=texts) if texts else None, system))
    return imported


def _case(sample: Sample, slice_names: Sequence[str]) -> dict[str, Any]:
    labels = {name: sample.metadata[name] for name in slice_names if name in sample.metadata}
    scores = {name: value for name, value in sample.scores.items() if value is not None}
    fields = {
        "id": sample.id,
        "slices": labels | sample.slices or None,
        "outcome": "failed" if sample.failed else "abstained" if sample.abstained else None,
        "scores": None if sample.failed else scores or None,
        "input_digest": sample.input_digest,
        # A replay takes no time, which says nothing about the system.
        "latency_ms": None if sample.cached else sample.latency_ms,
        "cost": sample.cost,
        "tokens": sample.tokens,
        "counts": sample.counts,
        "cached": sample.cached or None,
        "estimated": sample.estimated,
        "retrieval": sample.retrieval,
    }
    return {name: value for name, value in fields.items() if value is not None}


def _slice_names(samples: Sequence[Sample]) -> Iterator[str]:
    """Metadata with few values that is constant for a case, and not another slice over again."""
    cases = len({sample.id for sample in samples})
    by_name: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for sample in samples:
        for name, label in (sample.metadata | sample.slices).items():
            for value in [label] if isinstance(label, str) else label:
                by_name[name][value].add(sample.id)
    given = {name for sample in samples for name in sample.slices}
    seen = {frozenset(group) for name in given for group in by_name[name].values()}
    varying = _varying(samples)
    for name in sorted(by_name.keys() - given - varying):
        groups = set(map(frozenset, by_name[name].values()))
        is_named = names.key(name) in names.SLICES
        tells_apart = is_named or any(len(group) < cases for group in groups)
        if len(by_name[name]) <= names.most_labels(name, cases) and tells_apart and groups - seen:
            yield name


def _varying(samples: Sequence[Sample]) -> set[str]:
    first: dict[tuple[str, str], Label] = {}
    return {
        name
        for sample in samples
        for name, label in sample.metadata.items()
        if first.setdefault((sample.id, name), label) != label
    }
