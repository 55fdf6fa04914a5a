"""`compare`: two refs, files or records -> a comparison, stored where there is a store."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import attrs

from scopestore.comparison.runs import compare_runs
from scopestore.errors import InvalidInput, NotFound, ReadOnlyStore
from scopestore.importers.options import Options
from scopestore.local import files
from scopestore.local.identity import working_tree
from scopestore.local.progress import Progress, no_progress
from scopestore.records.codec import seal
from scopestore.records.comparison import Comparison, Context, Settings
from scopestore.records.runs import Code
from scopestore.store import Store
from scopestore.workflows.importing import records_of
from scopestore.workflows.inputs import Input, Loader, Source
from scopestore.workflows.receipts import receipt, receipts_of


def compare(
    baseline: Source,
    challenger: Source,
    *,
    store: Store | None = None,
    deterministic: bool | None = None,
    options: Options | None = None,
    save: bool = True,
    progress: Progress = no_progress,
) -> Comparison:
    """Judge a challenger against a baseline.

    Each side is a ref in `store`, a path (a file, a folder or a glob), a run or its JSON form, a
    list of paths or runs that are repeats, or a list of rows. `deterministic` overrules what the
    runs say. `options.identity` describes the challenger. If the store exists and `save` is
    true, what was read and the comparison are stored.
    """
    options = options or Options()
    old = Loader(store, attrs.evolve(options, identity={}), progress).load(baseline)
    new = Loader(store, options, progress).load(challenger, like=old.evidence)
    if options.identity and not new.is_new:
        raise InvalidInput(
            "--set describes a challenger that is being read, and this one is already stored",
            hint="Import it again with --set.",
        )
    progress("Comparing")
    comparison = compare_runs(old.evidence, new.evidence, _settings(old, options, deterministic))

    store = store if store is not None and store.exists else None
    code = (
        working_tree(ignoring=[*old.files, *new.files]) if store or old.files or new.files else None
    )
    since = _recorded(old, store)
    warnings = list(_dirty_trees(old, new, code, store))
    if store and save:
        progress("Storing")
        warnings += _save(store, comparison, old, new, code)
    return attrs.evolve(comparison, context=Context(old.label, new.label, since, tuple(warnings)))


def _settings(baseline: Input, options: Options, deterministic: bool | None) -> Settings:
    if not options.judged:
        return Settings(deterministic=deterministic)
    scores = baseline.evidence.score_names
    return Settings(deterministic=deterministic, metrics=options.applied_to({}, scores))


def _save(
    store: Store, comparison: Comparison, old: Input, new: Input, code: Code | None
) -> list[str]:
    """Store it all, or return a warning: a verdict is worth having even if it cannot be kept."""
    sealed = seal(comparison)
    via = [side.move.id for side in (old, new) if side.move]
    proof = seal(receipt("compare", sealed.id, code, via=list(dict.fromkeys(via))))
    try:
        store.put_many([*records_of(old, code), *records_of(new, code), sealed, proof])
    except (ReadOnlyStore, NotFound) as error:
        return [f"Nothing was stored: {error.message}."]
    return []


def _recorded(baseline: Input, store: Store | None) -> datetime | None:
    """When the baseline ran, if it says; else when it was first stored, or its file written."""
    evidence = baseline.evidence
    with suppress(ValueError):
        stated = datetime.fromisoformat(evidence.runs[0].recorded_at or "")
        return stated if stated.tzinfo else stated.replace(tzinfo=UTC)
    if store and not baseline.is_new:
        first = next(receipts_of(store, evidence.id), None)
        return first.time if first else store.entry(evidence.id).stored_at
    written = [Path(name).stat().st_mtime for name in baseline.files if files.exists(name)]
    return datetime.fromtimestamp(max(written), UTC) if written else None


def _dirty_trees(old: Input, new: Input, code: Code | None, store: Store | None) -> Iterator[str]:
    if code and code.dirty:
        yield "The working tree is dirty, so no commit reproduces what ran from it."
    for name, side in (("baseline", old), ("challenger", new)):
        if store and not side.is_new:
            dirty = (bool(r.code and r.code.dirty) for r in receipts_of(store, side.evidence.id))
            if next(dirty, False) and all(dirty):
                yield f"The {name} was imported from a dirty working tree."
