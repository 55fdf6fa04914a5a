"""`show`: one record, or a results file, with what the store knows about it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property

import attrs

from scopestore.config import load_config
from scopestore.errors import NotComparable
from scopestore.importers.options import Options
from scopestore.io.progress import Progress
from scopestore.measures.breakdown import Breakdown
from scopestore.measures.reproducibility import Disagreement, disagreements
from scopestore.measures.summary import Summary, summarise
from scopestore.option_names import option
from scopestore.records.assessments import Assessment
from scopestore.records.base import Record, kind_of
from scopestore.records.history import Receipt, Redaction
from scopestore.records.profiles import RegressionSeed
from scopestore.records.run_sets import RunSet
from scopestore.store import Store, database_of
from scopestore.store.catalogue import Entry
from scopestore.store.objects import BodyState
from scopestore.store.redaction import redactions_of
from scopestore.workflows.baselines.standing import Standing, standing
from scopestore.workflows.loading.added_metrics import with_added_metrics
from scopestore.workflows.loading.kinds import IMPORTABLE
from scopestore.workflows.loading.loader import Loader
from scopestore.workflows.loading.receipts import receipts_of
from scopestore.workflows.loading.stored_runs import find_run_set


@attrs.frozen
class Description:
    """What is known of one record. Runs have `evidence` and `summary`, and others `record`."""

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

    @cached_property
    def breakdown(self) -> Breakdown | None:
        """Every metric of runs, whole and by slice. A listing never asks for it."""
        return Breakdown(self.evidence) if self.evidence else None


def show(
    store: Store, ref: str, options: Options, progress: Progress, *, reproducible: bool = False
) -> Description:
    """Describe a ref or a file. `reproducible` also finds the cases on which repeats disagree."""
    shown = _found(store, ref, options, progress)
    if not reproducible:
        return shown
    if shown.evidence is None:
        raise NotComparable(
            f"this is not a repeat set: its type is {kind_of(shown.schema)}",
            hint=f"{option('reproducible')} takes repeats of a run.",
        )
    return attrs.evolve(shown, disagreements=disagreements(shown.evidence))


def _found(store: Store, ref: str, options: Options, progress: Progress) -> Description:
    loader = Loader(store, options, progress)
    if loader.is_path(ref):
        found = loader.load(ref, *IMPORTABLE, Record)
        described = Description(found.id, found.unstored[-1].schema, notes=found.notes)
        if isinstance(found.content, RunSet):
            return _with_runs(described, found.content)
        return attrs.evolve(described, record=found.content)
    attrs.evolve(options, metrics=()).refuse_for_stored()
    shown = show_stored(store, ref)
    if shown.evidence and options.metrics:
        return _with_runs(shown, shown.evidence, options.metrics)
    return shown


def show_stored(store: Store, ref: str) -> Description:
    entry = store.entry(ref)
    shown = describe(store, entry, names_by_target(store))
    redaction = next(iter(redactions_of(database_of(store), entry.id)), None)
    return attrs.evolve(shown, standing=standing(entry.id, store=store), redaction=redaction)


def describe(store: Store, entry: Entry, names: Mapping[str, list[str]]) -> Description:
    receipt = next(receipts_of(store, entry.id), None)
    shown = Description(
        entry.id, entry.schema, entry.stored_at, names.get(entry.id, ()), receipt, entry.state
    )
    if (record := store.find(entry.id)) is None:
        return shown
    if isinstance(record, Assessment):
        seeds = map(store.find, store.backlinks(entry.id, "assessment"))
        shown = attrs.evolve(
            shown, seeds=[seed for seed in seeds if isinstance(seed, RegressionSeed)]
        )
    # A repeat set may lack a run or not hold together, and can still be looked at.
    if run_set := find_run_set(store, entry.id, record):
        return _with_runs(shown, run_set)
    return attrs.evolve(shown, record=record)


def _with_runs(description: Description, run_set: RunSet, asked: Sequence[str] = ()) -> Description:
    run_set = with_added_metrics(run_set, load_config().compare.ratios, asked)
    return attrs.evolve(description, evidence=run_set, summary=summarise(run_set))


def names_by_target(store: Store) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, move in store.baselines().items():
        names.setdefault(move.target, []).append(name)
    return names
