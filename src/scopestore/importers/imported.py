"""What every importer gives, and what it may be told about earlier runs."""

from collections.abc import Mapping
from typing import Self

import attrs
from blake3 import blake3

from scopestore.records.runs import CaseDetails, ColumnReading, Metric, Run


@attrs.frozen
class ImportedRun:
    """A run, and the text that it is yet to be linked to."""

    run: Run
    details: CaseDetails | None = None
    # Its label in FILE#LABEL, and then any other names that it answers to.
    system: tuple[str, ...] = ()
    file: str = ""
    record_id: str | None = None  # Where it was given as a record.


@attrs.frozen
class Precedent:
    """How an earlier run's columns were read, and how its scores are judged."""

    columns: Mapping[str, ColumnReading] = attrs.field(factory=dict)
    metrics: Mapping[str, Metric] = attrs.field(factory=dict)

    @classmethod
    def of(cls, run: Run) -> Self:
        metrics = dict.fromkeys(run.score_names(), Metric(better="higher")) | (run.metrics or {})
        columns = run.source and run.source.columns
        return cls(dict.fromkeys(metrics, ColumnReading(role="score")) | (columns or {}), metrics)


def text_digest(text: str) -> str:
    """Enough of a hash to tell one input from another. Spacing does not count."""
    return blake3(" ".join(text.split()).encode(errors="replace")).hexdigest(8)
