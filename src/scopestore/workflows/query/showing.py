"""`show`: one record, or results that are not stored, with what the store knows about it."""

import attrs

from scopestore.errors import NotComparable
from scopestore.importers.options import Options
from scopestore.io.progress import Progress, no_progress
from scopestore.measures.reproducibility import disagreements
from scopestore.option_names import option
from scopestore.records.base import Record, kind_of
from scopestore.records.run_sets import RunSet
from scopestore.store import StoreLike, as_optional_store
from scopestore.workflows.baselines.description import (
    Description,
    show_stored,
    with_runs,
)
from scopestore.workflows.loading.kinds import IMPORTABLE
from scopestore.workflows.loading.loader import Loadable, Loader


def show(
    ref: Loadable,
    *,
    store: StoreLike | None = None,
    options: Options | None = None,
    reproducible: bool = False,
    progress: Progress = no_progress,
) -> Description:
    """Describe a record or results, with every measure of runs. Nothing is stored.

    Args:
        ref: A ref in `store`, a path, a record, rows or a frame.
        store: A store, or the path of its folder. It adds the names, receipt and standing of what
            it holds.
        options: How to read results. Only its `metrics` apply to what is stored.
        reproducible: Also find the cases on which repeats differ, as `disagreements`.
        progress: Called with the name of each step, and the share of it that is done.

    Raises:
        NotFound: There is no such file or ref.
        InvalidInput: The results cannot be read.
        NotComparable: `reproducible` is asked of what is not a repeat set.
    """
    shown = _found(Loader(as_optional_store(store), options or Options(), progress), ref)
    if not reproducible:
        return shown
    if shown.evidence is None:
        raise NotComparable(
            f"this is not a repeat set: its type is {kind_of(shown.schema)}",
            hint=f"{option('reproducible')} takes repeats of a run.",
        )
    return attrs.evolve(shown, disagreements=disagreements(shown.evidence))


def _found(loader: Loader, source: Loadable) -> Description:
    store, options = loader.store, loader.options
    ref = loader.as_ref(source)
    if store and isinstance(source, Record) and (record_id := source.id) in store:
        ref = record_id
    if store is None or ref is None:
        found = loader.load(source, *IMPORTABLE, Record)
        described = Description(found.id, found.unstored[-1].schema, notes=found.notes)
        if isinstance(found.content, RunSet):
            return with_runs(described, found.content)
        return attrs.evolve(described, record=found.content)
    attrs.evolve(options, metrics=()).refuse_for_stored()
    shown = show_stored(store, ref)
    if shown.evidence and options.metrics:
        return with_runs(shown, shown.evidence, options.metrics)
    return shown
