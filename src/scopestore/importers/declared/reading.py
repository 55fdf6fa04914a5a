"""The rows of a declared format -> a draft for each system."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

import attrs

from scopestore.config import FormatEntry
from scopestore.errors import CutShort, InvalidInput, located, quoted, suggestion
from scopestore.importers import names
from scopestore.importers.declared.cases import (
    PlacedRow,
    as_text,
    by_system,
    case_keys,
    each_repeat,
)
from scopestore.importers.declared.detection import rows_in, whole_value
from scopestore.importers.declared.scores import StandIns, metrics_of, named_values, scores_in
from scopestore.importers.declared.totals import with_totals
from scopestore.importers.identity import with_identity
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft, Sample
from scopestore.importers.shapes import paths
from scopestore.importers.shapes.case_files import CaseFiles, case_folder
from scopestore.importers.values import amount, storable, value_digest
from scopestore.records.runs import ColumnReading, Run, Source

_ERRORS = "errored"  # The count that shows the errors that are scored as misses.


def read_file(name: str, entry: FormatEntry, file: ResultFile) -> list[RunDraft]:
    root = whole_value(file)
    rows = [PlacedRow(f"row {n}", row) for n, row in enumerate(rows_in(entry, root), 1)]
    return _drafts(entry, rows, root, Source(format=name, digest=file.digest), file)


def read_folder(
    name: str, entry: FormatEntry, folder: CaseFiles, whole: ResultFile
) -> list[RunDraft]:
    """Read a folder's files of cases. `whole` has the options and the precedent."""
    rows = []
    for path, value in folder.values.items():
        with located(path):
            own = rows_in(entry, value)
            if not own:
                raise CutShort("there are no rows", hint="Check the step that wrote it.")
        parent = {"$folder": case_folder(PurePosixPath(path), entry.files or "")}
        rows += [PlacedRow(path, row | parent if isinstance(row, dict) else row) for row in own]
    return _drafts(entry, rows, folder.summary, Source(format=name, digest=folder.digest), whole)


def _drafts(
    entry: FormatEntry, rows: Sequence[PlacedRow], outer: Any, source: Source, file: ResultFile
) -> list[RunDraft]:
    """`outer` is the JSON that states the totals."""
    for row in rows:
        if not isinstance(row.fields, dict):
            problem = f"expected an object, found {quoted(row.fields)}"
            raise InvalidInput(problem, where=row.place, hint="Write each case as an object.")
    rows = [repeat for row in rows for repeat in each_repeat(entry, row)]
    stand_ins = _stand_ins(file)
    systems = by_system(entry, rows)
    drafts = []
    for label, own in systems.items():
        part = label if len(systems) > 1 else None
        draft = _draft(entry, own, outer, attrs.evolve(source, part=part), stand_ins)
        drafts.append(attrs.evolve(draft, system=[label] if label else []))
    _refuse_unknown_scores(file, drafts)
    return with_totals(entry, drafts, outer, len(rows), stand_ins)


def _stand_ins(file: ResultFile) -> StandIns:
    """Return the user's stand-ins, with those that the baseline was read with."""
    readings = file.precedent.columns if file.precedent else {}
    found = {name: own.missing for name, own in readings.items() if own.missing}
    for given, values in file.options.stand_ins.items():
        name = names.matching(given, found) or given
        found[name] = sorted({*values, *found.get(name, [])})
    return found


def _refuse_unknown_scores(file: ResultFile, drafts: Sequence[RunDraft]) -> None:
    scores = {name for draft in drafts for name in draft.header.metrics or {}}
    scores.update(file.precedent.metrics if file.precedent else ())
    for given in file.options.missing:
        if not names.matching(given, scores):
            hint = suggestion(given, scores)
            raise InvalidInput(f"there is no score {quoted(given)}", hint=hint)


def _draft(
    entry: FormatEntry, rows: Sequence[PlacedRow], outer: Any, source: Source, stand_ins: StandIns
) -> RunDraft:
    samples = []
    for row, (id, repeat) in zip(rows, case_keys(entry, rows), strict=True):
        with located(row.place):
            samples.append(_sample(entry, row.fields, id, repeat, stand_ins))
    _refuse_namesakes(samples, rows)
    notes = _check_scores_found(entry, samples)
    if entry.unscored is not None:
        samples, misses = _with_misses(samples, entry.headline, entry.unscored)
        notes += misses
    scores = {name for sample in samples for name in sample.scores}
    metrics = metrics_of(entry, scores, [row.fields for row in rows], stand_ins)
    readings = {  # They are recorded so that a challenger is read alike.
        name: ColumnReading(role="score", missing=stand_ins[given])
        for name in scores
        if (given := names.matching(name, stand_ins))
    }
    header = Run(cases=[], metrics=metrics, source=attrs.evolve(source, columns=readings or None))
    return RunDraft(samples, with_identity(header, _identity(entry, rows, outer)), notes=notes)


def _sample(
    entry: FormatEntry, row: dict[str, Any], id: str, repeat: int, stand_ins: StandIns
) -> Sample:
    error = paths.first(row, entry.error) or None
    given = paths.first(row, entry.input)
    tokens = {kind: amount(value) for kind, value in named_values(row, entry.tokens).items()}
    text = {"input": given, **named_values(row, entry.text)}
    return Sample(
        id=id,
        repeat=repeat,
        scores=scores_in(entry, row, stand_ins),
        failed=error is not None,
        slices=named_values(row, entry.slices),
        text=text | {"error": "ended in an error" if error is True else error},
        input_digest=None if given is None else value_digest(given),
        latency_ms=amount(paths.first(row, entry.latency_s), 1000),
        cost=amount(paths.first(row, entry.cost)),
        tokens=tokens if any(value is not None for value in tokens.values()) else None,
    )


def _refuse_namesakes(samples: Sequence[Sample], rows: Sequence[PlacedRow]) -> None:
    """Raise if rows with one id are in different slices, and so are no repeats of one case."""
    first: dict[str, Sample] = {}
    for sample, row in zip(samples, rows, strict=True):
        if first.setdefault(sample.id, sample).slices != sample.slices:
            raise InvalidInput(
                f"two different cases are named {quoted(sample.id)}",
                where=row.place,
                hint="Give each suite its own file or folder.",
            )


def _check_scores_found(entry: FormatEntry, samples: Sequence[Sample]) -> list[str]:
    """Return a note for each named score that no row has.

    Raise if there is no score at all, or if a wrong path would make every case a miss.
    """
    if all(sample.failed for sample in samples):
        return []
    found = {name for sample in samples for name in sample.scores}
    absent = [name for name in entry.scores if name not in found and not (name == "*" and found)]
    if not found or (entry.unscored is not None and entry.headline in absent):
        name = entry.headline if entry.headline in absent else absent[0]
        raise InvalidInput(
            f"no row has a score at {quoted(entry.scores[name])}",
            hint="Check the step that wrote the results, and the format's `scores`.",
        )
    return [f"No case has the score {quoted(name)}." for name in absent]


def _with_misses(
    samples: Sequence[Sample], headline: str | None, unscored: float
) -> tuple[list[Sample], list[str]]:
    """Score errors as the tool does. Return the samples, and a note of how many there are."""
    found = {name for sample in samples for name in sample.scores}
    filled = [headline] if headline and (headline in found or not found) else sorted(found)
    scored, errors = [], 0
    for sample in samples:
        is_error = sample.failed or not sample.scores
        if is_error:
            errors += 1
        scores = dict.fromkeys(filled, unscored) | sample.scores
        counts = {_ERRORS: float(is_error)}
        scored.append(attrs.evolve(sample, scores=scores, failed=False, counts=counts))
    if not errors:
        return scored, []
    return scored, [
        f"{errors:,} of {len(samples):,} results ended in an error. They are in the mean, as the "
        f"tool has them, and one with no score counts as {unscored:g}."
    ]


def _identity(entry: FormatEntry, rows: Sequence[PlacedRow], outer: Any) -> dict[str, Any]:
    identity = {}
    for field, path in entry.identity.items():
        seen: dict[str, Any] = {}
        for row in rows:
            if (value := paths.first(row.fields, path)) is not None:
                seen[as_text(value)] = value
            if len(seen) > 1:
                old, new = seen
                raise InvalidInput(
                    f"{quoted(new)} differs from {quoted(old)} at {quoted(path)} within one run",
                    where=row.place,
                    hint="Give each configuration its own file or folder.",
                )
        value = next(iter(seen.values())) if seen else paths.first(outer, path)
        if value is not None:
            identity[field] = storable(value)
    return identity
