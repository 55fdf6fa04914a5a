"""What people call a stored record or a repeat: by its file or its model, and not by its hash."""

from pathlib import PurePath
from typing import TypeVar

import attrs

from scopestore.canonical import short_id
from scopestore.records.assessments import Assessment
from scopestore.records.base import Record
from scopestore.records.comparison import Comparison, Context
from scopestore.records.history import Receipt
from scopestore.records.loaded import Loaded
from scopestore.records.profiles import Profile
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import RepeatSet, Run
from scopestore.records.selections import Selection
from scopestore.store import Store
from scopestore.workflows.loading.receipts import receipts_of

R = TypeVar("R", bound=Record)

_LABELLED = (Run.SCHEMA, RepeatSet.SCHEMA, Assessment.SCHEMA, Profile.SCHEMA)


def label_of(store: Store, record_id: str, record: Record | None = None) -> str:
    """Return the file that evidence was first read from, or else its model or engine; or nothing.

    `record` spares reading it again. A run needs no cases for that.
    """
    if record_id not in store or store.entry(record_id).schema not in _LABELLED:
        return ""
    if label := file_label(store, record_id):
        return label
    record = record or store.find(record_id)
    if isinstance(record, RepeatSet):
        record = store.find(record.linked("run")[0])
    return _own_name(record)


def file_label(store: Store, record_id: str) -> str:
    """Return what the receipts call a record, which never takes reading the record itself."""
    return next(filter(None, map(_in_receipt, receipts_of(store, record_id))), "")


def with_labels(store: Store, record: R) -> R:
    """Give a stored comparison or selection the labels of its sides, which it does not hold."""
    if isinstance(record, Comparison):
        old, new = (
            next((label_of(store, id) for id in record.linked(side)), "")
            for side in ("baseline", "challenger")
        )
        return attrs.evolve(record, context=Context(old, new))
    if isinstance(record, Selection):
        sides = [*record.linked("baseline"), *(one.id for one in record.candidates)]
        return attrs.evolve(record, labels=[label_of(store, id) for id in sides])
    return record


def repeat_labels(store: Store | None, loaded: Loaded[RunSet]) -> list[str]:
    """Return a distinct label for each run: its file or its trial, or else its own id.

    Runs are kept in an order that their files play no part in, so a position would mislead.
    """
    runs, paths = loaded.content.runs, loaded.repeat_files
    if len(runs) == 1:
        return ["1" if runs[0].repeat is None else str(runs[0].repeat)]
    if store and not paths:
        noted = (receipt.repeat_files for receipt in receipts_of(store, loaded.id))
        paths = next((files for files in noted if files and len(files) == len(runs)), [])
    trials = [str(run.repeat) for run in runs if run.repeat is not None]
    names = [PurePath(path).name for path in paths]
    both = [f"{path} #{trial}" for path, trial in zip(paths, trials, strict=False)]
    for labels in (names, list(paths), trials, both):
        if len(set(labels)) == len(runs):
            return labels
    return [short_id(run.id) for run in runs]


def _in_receipt(receipt: Receipt) -> str:
    files = [file for file in receipt.files or () if file != "-"]
    if not files:
        return receipt.system or ""
    label = f"{files[0]}#{receipt.system}" if receipt.system else files[0]
    return f"{label} +{len(files) - 1}" if len(files) > 1 else label


def _own_name(record: Record | None) -> str:
    if isinstance(record, Run):
        model = (record.config or {}).get("model")
        if isinstance(model, str):
            return model
        if host := record.host:
            return " ".join(filter(None, [host.flow or host.system, host.version]))
    if isinstance(record, Assessment) and record.engine:
        return " ".join(filter(None, [record.engine.name, record.engine.version]))
    return "the profile" if isinstance(record, Profile) else ""
