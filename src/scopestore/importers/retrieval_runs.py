"""A retriever's results -> a run, and the text that goes with it."""

from collections.abc import Sequence
from typing import Any

import attrs

from scopestore.canonical import canonical_bytes, id_of
from scopestore.importers.imported import ImportedRun
from scopestore.importers.values import storable
from scopestore.measures.retrieval import CaseResult, Item
from scopestore.records.base import set_fields
from scopestore.records.retrieval import RetrievalCase
from scopestore.records.runs import CaseDetails, Run

_KEPT_ITEMS = 100


def row_id(case: RetrievalCase, swept: bool) -> str:
    """Return the id of a case's row. Where several budgets are run, it has a row for each."""
    return f"{case.id}@{case.budget}" if swept else case.id


def retrieval_run(
    header: Run, cases: Sequence[RetrievalCase], results: Sequence[CaseResult], swept: bool
) -> ImportedRun:
    digests = {case.id: _digest(case) for case in cases}
    rows = (_row(result, swept) | {"input_digest": digests[result.case.id]} for result in results)
    details = CaseDetails(cases={row_id(result.case, swept): _text(result) for result in results})
    return ImportedRun(header.with_cases(rows), details)


def _digest(case: RetrievalCase) -> str:
    """Hash what decides a case's result, so that a new note or tag leaves it comparable."""
    lists = {name: sorted(set(getattr(case, name) or ())) for name in ("required", "forbidden")}
    decisive = set_fields(attrs.evolve(case, note=None, tags=None)) | lists
    return id_of(canonical_bytes(decisive))[-16:]


def _row(result: CaseResult, swept: bool) -> dict[str, Any]:
    case = result.case
    slices: dict[str, Any]
    slices = dict(case.tags) if isinstance(case.tags, dict) else {"tag": case.tags or []}
    if swept:
        slices["budget"] = str(case.budget)
    row: dict[str, Any] = {"id": row_id(case, swept)}
    if labelled := {name: label for name, label in slices.items() if label}:
        row["slices"] = labelled
    if result.error is not None:
        return row | {"outcome": "failed"}
    faults = {"wrong_tiers": result.wrong_tiers, "over_budget": result.over_budget}
    row["scores"] = result.scores
    row["retrieval"] = {
        "positions": result.positions,
        "missing": result.missing,
        "forbidden": result.forbidden,
        **{name: fault for name, fault in faults.items() if fault},
    }
    return row if result.tokens is None else row | {"tokens": result.tokens}


def _text(result: CaseResult) -> dict[str, Any]:
    case, cut = result.case, len(result.ranking) - _KEPT_ITEMS
    lines = list(map(_line, result.ranking[:_KEPT_ITEMS]))
    if cut > 0:
        lines.append(f"and {cut:,} more")
    fields = {
        "input": case.query or case.task or case.target,
        "expected": "\n".join(case.required or ()),
        "output": "\n".join(lines),
        "faults" if result.error is None else "error": storable("\n".join(result.faults())),
    }
    return {name: text for name, text in fields.items() if text}


def _line(item: Item) -> str:
    tier = "" if item.tier is None else f", tier {item.tier}"
    tokens = "" if item.tokens is None else f", {item.tokens} tokens"
    return item.id[:500] + tier[:100] + tokens
