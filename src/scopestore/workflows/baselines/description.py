"""What a store knows about one record, which `show`, `list` and `assess` report."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

import attrs

from scopestore.config import load_config
from scopestore.errors import NotFound, quoted, suggestion
from scopestore.measures.breakdown import Breakdown, Figure
from scopestore.measures.reproducibility import Disagreement
from scopestore.measures.summary import Summary, summarise
from scopestore.records.assessments import Assessment
from scopestore.records.attachments import Attachment
from scopestore.records.base import Record, kind_of, set_fields
from scopestore.records.history import Receipt, Redaction, timestamp
from scopestore.records.profiles import RegressionSeed
from scopestore.records.results import Result, plain
from scopestore.records.run_sets import RunSet
from scopestore.records.selections import Selection
from scopestore.records.totals import totals_by_file
from scopestore.store import Store, database_of
from scopestore.store.catalogue import Entry
from scopestore.store.objects import BodyState
from scopestore.store.redaction import redactions_of
from scopestore.store.retired_seeds import seeds_marking
from scopestore.workflows.baselines.standing import Standing, standing
from scopestore.workflows.loading.added_metrics import with_added_metrics
from scopestore.workflows.loading.attached_files import AttachedFile, attached_files
from scopestore.workflows.loading.labels import with_labels
from scopestore.workflows.loading.receipts import receipts_of
from scopestore.workflows.loading.stored_runs import find_run_set


@attrs.frozen(repr=False)
class Description(Result):
    """What is known of one record. Runs have `measures` and `summary`, and others `record`."""

    id: str
    schema: str
    stored_at: datetime | None = None
    baselines: Sequence[str] = ()
    receipt: Receipt | None = None
    state: BodyState = "held"
    standing: Standing | None = None
    redaction: Redaction | None = None  # Pending, while the state is still `held`.
    record: Record | None = None
    seeds: Sequence[RegressionSeed] = ()  # Those that mark an assessment as bad.
    evidence: RunSet | None = None
    summary: Summary | None = None
    disagreements: Sequence[Disagreement] | None = None
    notes: Sequence[str] = ()  # On how a file was read.
    attachments: Sequence[AttachedFile] = ()

    def __repr__(self) -> str:
        return f"Description(id={self.id!r}, schema={self.schema!r})"

    def _repr_html_(self) -> str | None:
        from scopestore.reports.notebook import runs_html

        return runs_html(self.evidence) if self.evidence else None

    @cached_property
    def breakdown(self) -> Breakdown | None:
        """Every metric of runs, whole and by slice. A listing never asks for it."""
        return Breakdown(self.evidence) if self.evidence else None

    @cached_property
    def measures(self) -> dict[str, Figure]:
        """Each measure of runs by name, with its interval. Other records have none."""
        if self.breakdown is None:
            return {}
        return {name: self.breakdown.figure(name) for name in self.breakdown.names}

    def value(self, name: str) -> float | None:
        """Return one measure's value, or None if too few cases have it to tell.

        Args:
            name: A score or another measure, such as "latency_p95".

        Raises:
            NotFound: There is no such measure.
        """
        if self.state != "held":
            raise NotFound("this record was redacted or pruned, or a pull left it on the remote")
        if self.breakdown is None:
            problem = f"only runs have measures, and this is of type {kind_of(self.schema)}"
            raise NotFound(problem, hint="Its content is in `record`.")
        if name not in self.breakdown.names:
            hint = suggestion(name, self.breakdown.names)
            raise NotFound(f"these runs have no measure {quoted(name)}", hint=hint)
        return self.breakdown.figure(name).value

    def to_json(self) -> Any:
        fields = self.brief_json()
        if self.breakdown:
            fields |= plain(_measures_json(self.breakdown))
        if self.record:
            fields["record"] = self.record.to_json()
        return fields

    def brief_json(self) -> Any:
        """Return the JSON form without what is large: the measures, and the record itself."""
        fields: dict[str, Any] = {
            "id": self.id,
            "schema": self.schema,
            "stored_at": self.stored_at and timestamp(self.stored_at),
            "baselines": self.baselines,
            "receipt": self.receipt and self.receipt.to_json(),
            "state": self.state,
        }
        if self.standing:
            fields |= self.standing.to_json()
            fields["redaction"] = self.redaction and self.redaction.to_json()
            fields["attachments"] = self.attachments
        if isinstance(self.record, Attachment):
            fields |= {"name": self.record.name, "size": self.record.size}
        if self.evidence and self.summary:
            fields |= _runs_json(self.evidence, self.summary)
        if self.disagreements is not None:
            fields["reproducible"] = not self.disagreements
            fields["disagreements"] = self.disagreements
        if isinstance(self.record, Assessment):
            missing = self.record.missing_identity
            fields |= {
                "bound": not missing,
                "missing_identity": missing,
                "dirty": self.record.dirty,
                "known_bad": [seed.name for seed in self.seeds],
            }
        return plain(fields)


def _runs_json(run_set: RunSet, summary: Summary) -> dict[str, Any]:
    return {
        "dimensions": run_set.runs[0].dimensions(),
        **attrs.asdict(summary),
        "partial": any(run.partial for run in run_set.runs),
        "reported": {
            name: list(map(set_fields, totals))
            for name, totals in totals_by_file(run_set.runs).items()
        },
        **run_set.runs[0].traits(),
    }


def _measures_json(figures: Breakdown) -> dict[str, Any]:
    return {
        "measures": [figures.figure(name) for name in figures.names],
        "slices": [
            {
                "slice": part.name,
                "value": part.value,
                "cases": len(part.rows),
                "measures": [figures.figure(name, part) for name in figures.names_on(part)],
            }
            for part in figures.slices
        ],
    }


def show_stored(store: Store, ref: str) -> Description:
    entry = store.entry(ref)
    shown = describe(store, entry, names_by_target(store))
    redaction = next(iter(redactions_of(database_of(store), entry.id)), None)
    return attrs.evolve(
        shown,
        record=shown.record and with_labels(store, shown.record),
        standing=standing(entry.id, store=store),
        redaction=redaction,
        attachments=attached_files(store, entry.id),
    )


def without_content(store: Store, entry: Entry, names: Mapping[str, list[str]]) -> Description:
    receipt = next(receipts_of(store, entry.id), None)
    return Description(
        entry.id, entry.schema, entry.stored_at, names.get(entry.id, ()), receipt, entry.state
    )


def describe(store: Store, entry: Entry, names: Mapping[str, list[str]]) -> Description:
    shown = without_content(store, entry, names)
    if (record := store.find(entry.id)) is None:
        return shown
    if isinstance(record, Assessment):
        seeds = map(store.find, seeds_marking(database_of(store), entry.id))
        shown = attrs.evolve(
            shown, seeds=[seed for seed in seeds if isinstance(seed, RegressionSeed)]
        )
    # A repeat set may lack a run or not hold together, and can still be looked at.
    if run_set := find_run_set(store, entry.id, record):
        return with_runs(shown, run_set)
    if isinstance(record, Selection):
        record = with_labels(store, record)
    return attrs.evolve(shown, record=record)


def with_runs(description: Description, run_set: RunSet, asked: Sequence[str] = ()) -> Description:
    run_set = with_added_metrics(run_set, load_config().compare.ratios, asked)
    return attrs.evolve(description, evidence=run_set, summary=summarise(run_set))


def names_by_target(store: Store) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, move in store.baselines().items():
        names.setdefault(move.target, []).append(name)
    return names
