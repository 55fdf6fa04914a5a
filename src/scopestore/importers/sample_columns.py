"""A list of samples -> the same as columns, with the metadata that makes good slices."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from scopestore.errors import CutShort, InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.samples import Label, RepeatRows, Sample, SampleColumns
from scopestore.records.cases import CaseOutcome


def as_columns(samples: Sequence[Sample], only_repeat: int | str | None) -> SampleColumns:
    """Lay samples out as columns. `only_repeat` labels the run if they are all of one repeat."""
    if not samples:
        raise CutShort("there are no results in the file", hint="Check the step that wrote it.")
    slice_names = list(_slice_names(samples))
    fields: dict[str, Sequence[Any]] = {
        "id": [sample.id for sample in samples],
        "slices": [_slices(sample, slice_names) for sample in samples],
        "outcome": list(map(_outcome, samples)),
        "scores": list(map(_scores, samples)),
        # A replay takes no time, which says nothing about the system.
        "latency_ms": [None if sample.cached else sample.latency_ms for sample in samples],
        "cached": [sample.cached or None for sample in samples],
    }
    for name in ("input_digest", "cost", "tokens", "counts", "estimated", "retrieval", "parts"):
        fields[name] = [getattr(sample, name) for sample in samples]
    text_names = dict.fromkeys(name for sample in samples for name in sample.text)
    texts = {name: [sample.text.get(name) for sample in samples] for name in text_names}
    return SampleColumns(fields, texts, _repeats(samples, only_repeat))


def _repeats(samples: Sequence[Sample], only_repeat: int | str | None) -> list[RepeatRows]:
    """Return each repeat's rows in order of id, since a tool writes them as they finish."""
    rows: dict[int, dict[str, int]] = defaultdict(dict)
    hint = "Give each case its own id, and run it again."
    for row, sample in enumerate(samples):
        if not sample.id:
            raise InvalidInput("a case has no id", hint=hint)
        if sample.id in rows[sample.repeat]:
            raise InvalidInput(f"case {quoted(sample.id)} appears twice", hint=hint)
        rows[sample.repeat][sample.id] = row
    return [
        RepeatRows(repeat if len(rows) > 1 else only_repeat, [by_id[id] for id in sorted(by_id)])
        for repeat, by_id in sorted(rows.items())
    ]


def _slices(sample: Sample, slice_names: Sequence[str]) -> dict[str, Label] | None:
    labels = {name: sample.metadata[name] for name in slice_names if name in sample.metadata}
    return labels | sample.slices or None


def _outcome(sample: Sample) -> CaseOutcome | None:
    if sample.failed:
        return "failed"
    return "abstained" if sample.abstained else None


def _scores(sample: Sample) -> dict[str, float] | None:
    if sample.failed:
        return None
    return {name: value for name, value in sample.scores.items() if value is not None} or None


def _slice_names(samples: Sequence[Sample]) -> Iterator[str]:
    """Yield the metadata that has few values, is constant for a case, and repeats no slice."""
    cases = len({sample.id for sample in samples})
    by_name: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for sample in samples:
        for name, label in (sample.metadata | sample.slices).items():
            values = [label] if isinstance(label, str) else label
            for value in values:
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
    """Return the names of the metadata that differs among the repeats of a case."""
    first: dict[tuple[str, str], Label] = {}
    return {
        name
        for sample in samples
        for name, label in sample.metadata.items()
        if first.setdefault((sample.id, name), label) != label
    }
