"""Runs against their baseline, with what this machine and store know about them."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import attrs

from scopestore.comparison.history.wording import slide_warning
from scopestore.comparison.runs import compare_runs
from scopestore.comparison.runs.suggesting import suggest_waivers
from scopestore.importers.registry import importer_of
from scopestore.io import files
from scopestore.option_names import option
from scopestore.records.comparison import Context, RunComparison, Settings
from scopestore.records.loaded import Loaded
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Code, Metric
from scopestore.records.windows import History
from scopestore.store import Store
from scopestore.workflows.baselines.slides import slide_in
from scopestore.workflows.compare.cluster_warning import cluster_warnings
from scopestore.workflows.compare.past import unused_history, window_of
from scopestore.workflows.loading.loader import Loader
from scopestore.workflows.loading.policy import ActivePolicy
from scopestore.workflows.loading.receipts import (
    code_beside,
    first_stored,
    only_imported_dirty,
    receipts_of,
    save_comparison,
)


def judge_runs(old: RunSet, new: RunSet, settings: Settings, history: History) -> RunComparison:
    """Return the comparison record, with what the challenger's importer has to add."""
    importer = importer_of(new.runs[0].source)
    return compare_runs(
        old, new, settings, history, importer.determinism_note if importer else None
    )


def compare_loaded(
    loader: Loader,
    old: Loaded[RunSet],
    new: Loaded[RunSet],
    settings: Settings,
    policy: ActivePolicy,
    *,
    save: bool,
    history: bool,
) -> RunComparison:
    """Compare two sets of runs under a policy, and store it all if there is a store."""
    store, options, progress = loader.store, loader.options, loader.progress
    settings = policy.applied_to(settings, options, old.content)
    progress("Comparing")
    window = window_of(old, history=history)
    past = window.history({new.id})
    comparison = judge_runs(old.content, new.content, settings, past)
    slide = slide_in(window, settings, new.content)
    store = store if store is not None and store.exists else None
    code = code_beside([old, new]) if store or old.files or new.files else None
    warnings = (
        *([slide_warning(slide)] if slide else []),
        *policy.warnings_for(old.content, settings),
        *old.notes,
        *new.notes,
        *_kept_tolerances(old, settings, comparison),
        *cluster_warnings(store, old, new, comparison),
        *_dirty_trees(old, new, code, store),
    )
    context = Context(
        baseline_label=old.label,
        challenger_label=new.label,
        baseline_since=_recorded(old, store),
        warnings=tuple(dict.fromkeys(warnings)),
        notes=() if comparison.deterministic else tuple(unused_history(window, comparison)),
        slide=slide,
        store_path=store.path if store else None,
        with_text=options.details,
        fail_on=policy.fail_on,
        policy_in_pyproject=policy.is_in_pyproject,
        baseline=old,
        challenger=new,
        window_records=window.unstored if comparison.linked("history") else (),
    )
    comparison = attrs.evolve(comparison, context=context)
    if not comparison.passed:
        today = datetime.now(UTC).date()
        suggested = suggest_waivers(old.content, new.content, past, comparison, today)
        comparison = attrs.evolve(
            comparison, context=attrs.evolve(context, suggested_waivers=suggested)
        )
    if not (store and save):
        return comparison
    progress("Storing")
    return save_comparison(store, comparison, code)


def _recorded(baseline: Loaded[RunSet], store: Store | None) -> datetime | None:
    """Return when the baseline ran, if it says; else when it was stored, or its file written."""
    with suppress(ValueError):
        stated = datetime.fromisoformat(baseline.content.runs[0].recorded_at or "")
        return stated if stated.tzinfo else stated.replace(tzinfo=UTC)
    if store and not baseline.is_new:
        return first_stored(store, baseline.id)
    written = [Path(name).stat().st_mtime for name in baseline.files if files.exists(name)]
    return datetime.fromtimestamp(max(written), UTC) if written else None


def _kept_tolerances(
    old: Loaded[RunSet], settings: Settings, result: RunComparison
) -> Iterator[str]:
    """Warn where a tolerance that the baseline was stored with hides a difference."""
    for metric in result.metrics:
        kept, given = (
            rules.get(metric.name, Metric()).tolerance
            for rules in (old.content.metrics, settings.metrics or {})
        )
        if kept and given is None and 0 < abs(metric.difference or 0) <= kept:
            yield (
                f"{metric.name} moved by less than the tolerance of {kept:g} that the baseline was "
                f"stored with. {option('Options.tolerance', {metric.name: 0})} lifts that."
            )


def _dirty_trees(
    old: Loaded[RunSet], new: Loaded[RunSet], code: Code | None, store: Store | None
) -> Iterator[str]:
    """Warn of a dirty working tree behind a side that does not say so itself."""
    if code and code.dirty and not _says_dirty(new):
        yield "The working tree is dirty, so no commit reproduces what ran from it."
    for name, side in (("baseline", old), ("challenger", new)):
        is_silent = not (side.is_new or _says_dirty(side))
        if store and is_silent and only_imported_dirty(receipts_of(store, side.id)):
            yield f"The {name} was imported from a dirty working tree."


def _says_dirty(side: Loaded[RunSet]) -> bool:
    return any(run.code and run.code.dirty for run in side.content.runs)
