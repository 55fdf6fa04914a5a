"""The result of reading a run, and the earlier run that guides how the next is read."""

from collections.abc import Collection, Mapping, Sequence
from typing import Self

import attrs
from blake3 import blake3

from scopestore.canonical import canonical_bytes
from scopestore.config import FormatEntry
from scopestore.errors import InvalidInput
from scopestore.importers.options import ColumnRole
from scopestore.records.base import kind_of
from scopestore.records.codec import as_record_json, validate
from scopestore.records.runs import CaseDetails, ColumnReading, Metric, Predictions, Run


@attrs.frozen
class ImportedRun:
    """A run that has been read but not sealed, with the text of its cases."""

    run: Run
    details: CaseDetails | None = None
    # Its label in FILE#LABEL, and then any other names that it answers to.
    system: tuple[str, ...] = ()
    file: str = ""
    summary_rows: Sequence[str] = ()  # The labels of the rows that were left out as totals.
    notes: Sequence[str] = ()
    record_id: str | None = None  # Set only if it was given as a record.


@attrs.frozen
class Precedent:
    """How an earlier run's columns were read, and how its scores are judged."""

    columns: Mapping[str, ColumnReading] = attrs.field(factory=dict)
    metrics: Mapping[str, Metric] = attrs.field(factory=dict)
    numbered_rows: int | None = None  # How many cases it has, if only row numbers name them.
    predictions: Predictions | None = None
    classes: Collection[str] = ()  # Those that its labels have.

    @classmethod
    def of(cls, run: Run) -> Self:
        metrics = dict.fromkeys(run.score_names(), Metric(better="higher")) | (run.metrics or {})
        columns = run.source and run.source.columns
        scores = [name for name, metric in metrics.items() if not metric.formula]
        if run.predictions and columns:  # A score that is no column was worked out from the text.
            scores = []
        readings = dict.fromkeys(scores, ColumnReading(role="score")) | (columns or {})
        classes: set[str] = set()
        if run.predictions and run.predictions.kind == "classes":
            classes = {label for label in set(run.cases.column("label")) if isinstance(label, str)}
        return cls(readings, metrics, numbered_rows(run), run.predictions, classes)


def judged_as(own: Metric, earlier: Metric | None) -> Metric:
    """Return a metric with an earlier run's rule. How it is worked out stays its own."""
    if earlier is None:
        return own
    return attrs.evolve(earlier, formula=own.formula, of=own.of, signature=own.signature)


def numbered_rows(run: Run) -> int | None:
    """Return how many rows a run's table had, if no column named its cases; otherwise None."""
    columns = run.source and run.source.columns
    if not columns or any(reading.role == "id" for reading in columns.values()):
        return None
    return len(run.cases) if run.cases.column("id")[:1] == ["row 1"] else None


@attrs.frozen
class ReadingHints:
    """What a table's surroundings say about it.

    `columns` are the policy's roles, for a table that has such columns. `cases` are the other
    side's ids: a last row with one of them is a case, though it looks like a total. `formats` are
    the declared ones; None stands for those of the nearest configuration file. `ratios` name
    the policy's own metrics, which an option may name though no file has them. `preferences`
    says that the table stands alone for both sides.
    """

    columns: Mapping[str, ColumnRole] = attrs.field(factory=dict)
    cases: Collection[str] = ()
    formats: Mapping[str, FormatEntry] | None = None
    ratios: Collection[str] = ()
    preferences: bool = False


def as_run(value: object) -> Run:
    """Check a run, typed or in its JSON form, and return it typed."""
    run = validate(canonical_bytes(as_record_json(value)), strict=not isinstance(value, Run))
    if not isinstance(run, Run):
        raise InvalidInput(
            f"this is not a run: its type is {kind_of(run.schema)}",
            hint="Runs compare with runs. `scopestore put` stores any record.",
        )
    return run


def text_digest(text: str) -> str:
    """Return a short hash that tells one input from another. Spacing does not count."""
    return blake3(" ".join(text.split()).encode(errors="replace")).hexdigest(8)
