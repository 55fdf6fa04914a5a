"""`show`: one record, or a results file, with what the store knows about it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime

import attrs

from scopestore.errors import InvalidInput, NotComparable, Unavailable
from scopestore.importers.options import Options
from scopestore.io.progress import Progress
from scopestore.measures.reproducibility import Disagreement, disagreements
from scopestore.measures.summary import Summary, summarise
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
from scopestore.workflows.loading.assessments import find_tree
from scopestore.workflows.loading.loader import Loader, stored_evidence
from scopestore.workflows.loading.receipts import receipts_of


@attrs.frozen
class Description:
    """Runs have `evidence` and `summary`. Anything else that is held has `record`."""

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


def show(
    store: Store, ref: str, options: Options, progress: Progress, *, reproducible: bool = False
) -> Description:
    """With `reproducible`, also find the cases on which the repeats disagree."""
    shown = _found(store, ref, options, progress)
    if not reproducible:
        return shown
    if shown.evidence is None:
        raise NotComparable(
            f"this is not a repeat set: its type is {kind_of(shown.schema)}",
            hint="--reproducible takes repeats of a run.",
        )
    return attrs.evolve(shown, disagreements=disagreements(shown.evidence))


def _found(store: Store, ref: str, options: Options, progress: Progress) -> Description:
    loader = Loader(store, options, progress)
    if loader.is_path(ref):
        if found := find_tree(loader, ref):
            return Description(found.id, found.record.schema, record=found.record)
        evidence = loader.read(ref).evidence
        schema = evidence.unstored[-1].schema
        return Description(evidence.id, schema, evidence=evidence, summary=summarise(evidence))
    options.refuse_for_stored()
    return show_stored(store, ref)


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
    with suppress(InvalidInput, Unavailable):
        evidence = stored_evidence(store, entry.id, record)
        return attrs.evolve(shown, evidence=evidence, summary=summarise(evidence))
    return attrs.evolve(shown, record=record)


def names_by_target(store: Store) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, move in store.baselines().items():
        names.setdefault(move.target, []).append(name)
    return names
