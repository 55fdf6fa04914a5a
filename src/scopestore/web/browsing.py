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
from scopestore.reports.html.paging import Pagination, paginate
from scopestore.reports.text import json_text
from scopestore.reports.why import move_facts
from scopestore.web.cache import PageCache
from scopestore.web.pages import fresh_cache, page_number, render
from scopestore.workflows.baselines.description import names_by_target, show_stored
from scopestore.workflows.baselines.history import MoveDetails
from scopestore.workflows.query import overview

_BASELINES, _MOVES, _WAITING, _RECORDS, _LINKS = 5, 20, 8, 20, 50
_LONGEST_CONTENT = 100_000


def home() -> Response:
    cache, words = fresh_cache(), request.args.get("q", "")
    store, kind = cache.store, request.args.get("kind", "")
    kind = kind if kind in overview.KINDS else "evidence"
    shared, moves = _shared(cache), store.baselines()
    names = shared["names"]
    profiles_and_seeds = [name for name in moves if name.startswith((PROFILE_PREFIX, SEED_PREFIX))]
    latest_first = sorted(
        moves.keys() - profiles_and_seeds, key=lambda n: moves[n].time, reverse=True
    )
    baselines = paginate(latest_first, page_number("baselines"), _BASELINES)

    def searched(record_id: str) -> str:
        return "".join(f"[{name}] " for name in names.get(record_id, ())) + cache.about(record_id)

    def sides(comparison: str) -> list[str]:
        steps = list(store.links(comparison, depth=1, relation=("baseline", "challenger")))
        return [
            f"{label}: {searched(step.id)}"
            for relation, label in (("baseline", "Old"), ("challenger", "New"))
            for step in steps
            if step.relation == relation
        ]

    records = paginate(overview.search(store, kind, words, searched), page_number(), _RECORDS)
    refs = {side: request.args.get(side, "") for side in ("old", "new")}
    picked = {side: store.entry(ref) for side, ref in refs.items() if ref in store}
    picked_elsewhere = [entry for entry in picked.values() if entry not in records.items]
    return render(
        "home.html",
        baselines=baselines,
        histories=[overview.history(store, n, cache.levels, 0, _MOVES) for n in baselines.items],
        profiles_and_seeds=profiles_and_seeds,
        deleted=list(store.baselines(deleted=True)),
        waiting=paginate(overview.undecided(store), page_number("waiting"), _WAITING),
        sides=sides,
        opened=cache.session.opened,
        records=records,
        entries=list(dict.fromkeys([*picked_elsewhere, *records.items])),
        picked={side: entry.id for side, entry in picked.items()},
        kinds=overview.KINDS,
        kind=kind,
        words=words,
        **shared,
    )


def baseline(name: str) -> Response:
    cache, size, number = fresh_cache(), 2 * _MOVES, page_number()
    skip = (number - 1) * size
    history = overview.history(cache.store, name, cache.levels, skip, size)
    all_details = [MoveDetails(move, cache.store) for move in history.moves]
    return render(
        "baseline.html",
        history=history,
        head=next(cache.store.baseline_history(name)),
        skipped=skip,
        move_details=[(details, list(move_facts(details, cache.about))) for details in all_details],
        moves=Pagination(history.moves, number, skip + 1, history.has_more, None),
        **_shared(cache),
    )


def record(ref: str) -> AnyResponse:
    cache = fresh_cache()
    store, record_id = cache.store, cache.store.resolve(ref)
    if ref not in (record_id, record_id.removeprefix(ID_PREFIX)):
        return redirect(url_for("record", ref=record_id))
    if "json" in request.args:
        return Response(store.get_raw(record_id), mimetype="application/json")
    description = show_stored(store, record_id)
    content = json_text(payload(store.get_raw(record_id))) if description.state == "held" else ""
    links = {
        title: list(islice(store.links(record_id, down=down, depth=1), _LINKS + 1))
        for title, down in (("Links to", False), ("Linked from", True))
    }
    return render(
        "record.html",
        description=description,
        kind=kind_of(description.schema) or "record",
        facts=list(record_report.facts(description)),
        mean_text=record_report.mean_text,
        selection=description.record if isinstance(description.record, Selection) else None,
        selection_report=selection_report,
        links=links,
        most_links=_LINKS,
        content=content[:_LONGEST_CONTENT],
        is_cut=len(content) > _LONGEST_CONTENT,
        **_shared(cache),
    )


def _shared(cache: PageCache) -> dict[str, Any]:
    return {"about": cache.about, "names": names_by_target(cache.store), "trend": trend}
