"""One run as a file of a Parquet dataset. docs/frames.md gives the schema."""

from collections.abc import Mapping, Set
from datetime import datetime
from pathlib import Path
from typing import Any

import attrs

from scopestore.canonical import canonical_bytes
from scopestore.io.parquet_files import (
    constant_column,
    entries_column,
    notes_in,
    parquet_bytes,
    plain_column,
)
from scopestore.measures.figures import rounded
from scopestore.records.base import set_fields
from scopestore.records.result_tables import cell_text
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import RepeatSet
from scopestore.store import Store
from scopestore.workflows.compare.case_tables import outcomes, score_columns, text_by_case
from scopestore.workflows.compare.case_texts import CaseTexts
from scopestore.workflows.loading.origins import origin_of
from scopestore.workflows.loading.run_figures import known_figures
from scopestore.workflows.loading.stored_runs import run_set_of

_FORMAT = "scopestore.dataset/1"
_TEXTS = "scopestore.details"  # The records whose text a file holds, for when one is redacted.


def run_file(store: Store, run_id: str, gone: Set[str], *, with_text: bool) -> bytes:
    """Return a run's file, without the text of the records that are `gone`."""
    run_set = run_set_of(store, run_id)
    (run,) = run_set.runs
    details = [id for id in run.linked("details") if with_text and id not in gone]
    text = text_by_case(attrs.evolve(run, links={"details": details}), CaseTexts(store, ()))
    facts = _run_facts(store, run_set).items()
    columns = {name: constant_column(*fact, len(run.cases)) for name, fact in facts}
    columns |= _case_columns(run_set)
    columns["text"] = entries_column(list(map(_as_text, text)), str)
    return parquet_bytes(columns, {"scopestore.format": _FORMAT, _TEXTS: " ".join(details)})


def texts_in(file: Path) -> list[str] | None:
    """Return the ids of the records whose text a file holds, or None if it does not say."""
    notes = notes_in(file) or {}
    return notes[_TEXTS].split() if _TEXTS in notes else None


def _run_facts(store: Store, run_set: RunSet) -> dict[str, tuple[Any, type]]:
    """Return each value that all rows share, with its type."""
    (run,) = run_set.runs
    origin = origin_of(store, store.entry(run_set.id), run_set.runs)
    repeat_sets = store.backlinks(run_set.id, "run", RepeatSet.SCHEMA)
    figures = {name: rounded(metric.value) for name, metric in known_figures(run_set).items()}
    return {
        "run_id": (run_set.id, str),
        "repeat_set_id": (next(iter(repeat_sets), None), str),
        "repeat": (_text(run.repeat), str),
        "recorded_at": (origin.time, datetime),
        "git_branch": (next(iter(origin.branches), None), str),
        "git_commit": (next(iter(origin.commits), None), str),
        "kind": (run.traits()["kind"], str),
        "partial": (bool(run.partial), bool),
        "config": (_json(run.config or {}), str),
        "host": (_json(set_fields(run.host)), str),
        "dataset": (_json(set_fields(run.dataset)), str),
        "figures": (_json(figures), str),
        "cost_unit": (run.cost_unit, str),
    }


def _case_columns(run_set: RunSet) -> dict[str, Any]:
    cases = run_set.runs[0].cases
    scores: list[dict[str, float]] = [{} for _ in cases.json]
    for column in score_columns(run_set):
        for own, value in zip(scores, column.cells, strict=True):
            if value is not None:
                own[column.name] = value
    columns = {
        "case_id": plain_column(cases.column("id"), str),
        "outcome": plain_column(outcomes(run_set.runs), str),
        "scores": entries_column(scores, float),
        "slices": entries_column(list(map(_as_text, cases.column("slices"))), str),
        "counts": entries_column([own or {} for own in cases.column("counts")], float),
        "total_tokens": plain_column(cases.total_tokens(), float),
    }
    for name in ("latency_ms", "cost", "weight", "probability"):
        columns[name] = plain_column(cases.column(name), float)
    for name in ("label", "prediction", "cluster"):
        columns[name] = plain_column(list(map(_text, cases.column(name))), str)
    return columns


def _as_text(members: Mapping[str, Any] | None) -> dict[str, str | None]:
    return {name: _text(value) for name, value in members.items()} if members else {}


def _text(value: Any) -> str | None:
    return None if value is None else cell_text(value)


def _json(value: Any) -> str:
    return canonical_bytes(value).decode()
