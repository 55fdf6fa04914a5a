"""Runs against their baseline, with what this machine and store know about them."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import attrs

from scopestore.comparison.runs import compare_runs
from scopestore.errors import InvalidInput
from scopestore.git import working_tree
from scopestore.importers.options import Options
from scopestore.importers.systems import split_label
from scopestore.io import files
from scopestore.records.comparison import Context, RunComparison, Settings
from scopestore.records.runs import Code, Metric
from scopestore.store import Store
from scopestore.workflows.loading.loader import Input, Loadable, Loader
from scopestore.workflows.loading.receipts import first_stored, only_imported_dirty, save_comparison


def compare_evidence(
    loader: Loader, baseline: Loadable, challenger: Loadable, settings: Settings, *, save: bool
) -> RunComparison:
    return compare_inputs(loader, *load_sides(loader, baseline, challenger), settings, save=save)


def compare_inputs(
    loader: Loader, old: Input, new: Input, settings: Settings, *, save: bool
) -> RunComparison:
    store, options, progress = loader.store, loader.options, loader.progress
    if options.judged:
        settings = attrs.evolve(settings, metrics=options.applied_to({}, old.evidence.score_names))
    progress("Comparing")
    comparison = compare_runs(old.evidence, new.evidence, settings)

    store = store if store is not None and store.exists else None
    code = (
        working_tree(ignoring=[*old.files, *new.files]) if store or old.files or new.files else None
    )
    warnings = (*_kept_tolerances(old, settings, comparison), *_dirty_trees(old, new, code, store))
    since = _recorded(old, store)
    context = Context(
        old.label, new.label, "", since, warnings, with_text=options.details, inputs=(old, new)
    )
    comparison = attrs.evolve(comparison, context=context)
    if not (store and save):
        return comparison
    progress("Storing")
    return save_comparison(store, comparison, code)


def load_sides(loader: Loader, baseline: Loadable, challenger: Loadable) -> tuple[Input, Input]:
    def for_side(own: Loadable, other: Loadable, options: Options) -> Loader:
        # One system of a table may be set against a file that holds only one.
        is_whole = _picks_a_system(other) and not _picks_a_system(own)
        return attrs.evolve(
            loader, options=attrs.evolve(options, split_by=None) if is_whole else options
        )

    options = loader.options
    old = for_side(baseline, challenger, attrs.evolve(options, identity={})).load(baseline)
    new = for_side(challenger, baseline, options).load(challenger, like=old.evidence)
    if options.identity and not new.is_new:
        raise InvalidInput(
            "--set describes a challenger that is being read, and this one is already stored",
            hint="Import it again with --set.",
        )
    if options.columns and not (old.is_new or new.is_new):
        raise InvalidInput(
            "--column is for a table that is being read, and both sides are already stored",
            hint="Import them again with --column.",
        )
    return old, new


def _picks_a_system(source: Loadable) -> bool:
    return isinstance(source, str | Path) and split_label(str(source))[1] is not None


def _recorded(baseline: Input, store: Store | None) -> datetime | None:
    """When the baseline ran, if it says; else when it was first stored, or its file written."""
    evidence = baseline.evidence
    with suppress(ValueError):
        stated = datetime.fromisoformat(evidence.runs[0].recorded_at or "")
        return stated if stated.tzinfo else stated.replace(tzinfo=UTC)
    if store and not baseline.is_new:
        return first_stored(store, evidence.id)
    written = [Path(name).stat().st_mtime for name in baseline.files if files.exists(name)]
    return datetime.fromtimestamp(max(written), UTC) if written else None


def _kept_tolerances(old: Input, settings: Settings, result: RunComparison) -> Iterator[str]:
    """One that was given long ago must not hide a difference in silence."""
    for metric in result.metrics:
        kept, given = (
            rules.get(metric.name, Metric()).tolerance
            for rules in (old.evidence.metrics, settings.metrics or {})
        )
        if kept and given is None and 0 < abs(metric.difference or 0) <= kept:
            yield (
                f"{metric.name} moved by less than the tolerance of {kept:g} that the baseline was "
                f"stored with. --tolerance {metric.name}=0 lifts that."
            )


def _dirty_trees(old: Input, new: Input, code: Code | None, store: Store | None) -> Iterator[str]:
    """Of the sides that do not say themselves; the comparison warns of those that do."""
    if code and code.dirty and not _says_dirty(new):
        yield "The working tree is dirty, so no commit reproduces what ran from it."
    for name, side in (("baseline", old), ("challenger", new)):
        is_silent = not (side.is_new or _says_dirty(side))
        if store and is_silent and only_imported_dirty(store, side.evidence.id):
            yield f"The {name} was imported from a dirty working tree."


def _says_dirty(side: Input) -> bool:
    return any(run.code and run.code.dirty for run in side.evidence.runs)
