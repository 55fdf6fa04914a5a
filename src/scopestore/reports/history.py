"""Baseline moves and the result of `verify`."""

from collections.abc import Iterable
from typing import Any

import attrs

from scopestore.canonical import short_id
from scopestore.measures.figures import counted
from scopestore.records.history import BaselineMove
from scopestore.reports.page import Page, Row
from scopestore.reports.text import local_time
from scopestore.store.verify import Verification


def moves_json(moves: Iterable[BaselineMove]) -> list[dict[str, Any]]:
    return [{"id": move.id, "target": move.target, **move.to_json()} for move in moves]


def baselines_text(moves: Iterable[BaselineMove], page: Page) -> str:
    rows = [Row((m.name, _target(m), local_time(m.time), m.reason or "")) for m in moves]
    if rows:
        page.table(rows, "<<<<", flexible=3, headed=False)
    return str(page)


def log_text(moves: Iterable[BaselineMove], page: Page) -> str:
    for steps, move in enumerate(moves):
        ref = f"{move.name}~{steps}"
        page.line(f"{ref}  {_target(move)}  {local_time(move.time)}  {move.by or ''}".rstrip())
        page.paragraph(move.reason or "", label="    ")
    return str(page)


def verification_json(result: Verification) -> dict[str, Any]:
    return {"ok": result.ok, **attrs.asdict(result)}


def verification_text(result: Verification, page: Page) -> str:
    checked = f"{counted(result.records, 'record')} and {counted(result.baselines, 'baseline')}"
    if result.ok:
        page.line(f"No damage in {checked}.")
        return str(page)
    page.line(f"{counted(len(result.damage), 'problem')} in {checked}:", "bold red")
    for damage in result.damage:
        page.line(damage.subject)
        page.paragraph(damage.problem, label="  ")
    page.paragraph(
        "Put a good copy of each damaged record again, or restore the store from a copy."
    )
    return str(page)


def _target(move: BaselineMove) -> str:
    return short_id(move.target) + " (dirty)" * bool(move.dirty)
