"""The home page, a baseline's page and a record's page."""

from itertools import islice
from typing import Any

from flask import Response, redirect, request, url_for
from werkzeug.wrappers import Response as AnyResponse

from scopestore.canonical import ID_PREFIX
from scopestore.records.base import kind_of
from scopestore.records.documents import payload
from scopestore.records.profiles import PROFILE_PREFIX, SEED_PREFIX
from scopestore.records.selections import Selection
from scopestore.reports import record as record_report
from scopestore.reports import selection as selection_report
from scopestore.reports.html.charts import trend
from scopestore.reports.html.paging import Pagination, leaf
from scopestore.reports.text import json_text
from scopestore.reports.why import chapter_facts
from scopestore.web.cache import PageCache
from scopestore.web.pages import fresh_desk, page_number, render
from scopestore.workflows.baselines.history import MoveDetails
from scopestore.workflows.query import overview
from scopestore.workflows.query.showing import names_by_target, show_stored

_BASELINES, _MOVES, _WAITING, _RECORDS, _LINKS = 5, 20, 8, 20, 50
_LONGEST_CONTENT = 100_000


def home() -> Response:
    desk, words = fresh_desk(), request.args.get("q", "")
    store, kind = desk.store, request.args.get("kind", "")
    kind = kind if kind in overview.KINDS else "evidence"
    shared, moves = _shared(desk), store.baselines()
    names = shared["names"]
    yardsticks = [name for name in moves if name.startswith((PROFILE_PREFIX, SEED_PREFIX))]
    latest_first = sorted(moves.keys() - yardsticks, key=lambda n: moves[n].time, reverse=True)
    baselines = leaf(latest_first, page_number("baselines"), _BASELINES)

    def searched(record_id: str) -> str:
        return "".join(f"[{name}] " for name in names.get(record_id, ())) + desk.about(record_id)

    def sides(comparison: str) -> list[str]:
        steps = store.links(comparison, depth=1, relation=("baseline", "challenger"))
        labels = {"baseline": "Old", "challenger": "New"}
        return sorted(
            (f"{labels[step.relation]}: {searched(step.id)}" for step in steps), reverse=True
        )

    records = leaf(overview.search(store, kind, words, searched), page_number(), _RECORDS)
    refs = {side: request.args.get(side, "") for side in ("old", "new")}
    picked = {side: store.entry(ref) for side, ref in refs.items() if ref in store}
    return render(
        "home.html",
        baselines=baselines,
        histories=[overview.history(store, n, desk.levels, 0, _MOVES) for n in baselines.items],
        yardsticks=yardsticks,
        waiting=leaf(overview.undecided(store), page_number("waiting"), _WAITING),
        sides=sides,
        opened=desk.sitting.opened,
        records=records,
        entries=list(
            dict.fromkeys([*(e for e in picked.values() if e not in records.items), *records.items])
        ),
        picked={side: entry.id for side, entry in picked.items()},
        kinds=overview.KINDS,
        kind=kind,
        words=words,
        **shared,
    )


def baseline(name: str) -> Response:
    desk, size, number = fresh_desk(), 2 * _MOVES, page_number()
    history = overview.history(desk.store, name, desk.levels, skip := (number - 1) * size, size)
    chapters = [MoveDetails(move, desk.store) for move in history.moves]
    return render(
        "baseline.html",
        history=history,
        skipped=skip,
        chapters=[(chapter, list(chapter_facts(chapter, desk.about))) for chapter in chapters],
        moves=Pagination(history.moves, number, skip + 1, history.has_more, None),
        **_shared(desk),
    )


def record(ref: str) -> AnyResponse:
    desk = fresh_desk()
    store, record_id = desk.store, desk.store.resolve(ref)
    if ref not in (record_id, record_id.removeprefix(ID_PREFIX)):
        return redirect(url_for("record", ref=record_id))
    if "json" in request.args:
        return Response(store.get_raw(record_id), mimetype="application/json")
    shown = show_stored(store, record_id)
    content = json_text(payload(store.get_raw(record_id))) if shown.state == "held" else ""
    links = {
        title: list(islice(store.links(record_id, down=down, depth=1), _LINKS + 1))
        for title, down in (("Links to", False), ("Linked from", True))
    }
    return render(
        "record.html",
        shown=shown,
        kind=kind_of(shown.schema) or "record",
        facts=[fact for fact in record_report.facts(shown) if fact[0] != "Standing"],
        mean_text=record_report.mean_text,
        selection=shown.record if isinstance(shown.record, Selection) else None,
        selection_report=selection_report,
        links=links,
        most_links=_LINKS,
        content=content[:_LONGEST_CONTENT],
        is_cut=len(content) > _LONGEST_CONTENT,
        **_shared(desk),
    )


def _shared(desk: PageCache) -> dict[str, Any]:
    return {"about": desk.about, "names": names_by_target(desk.store), "trend": trend}
