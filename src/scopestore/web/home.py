"""The home page: what waits, the baselines, and the records to pick from."""

from functools import partial
from typing import Any

from flask import Response, request

from scopestore.errors import WrongUsage
from scopestore.records.profiles import PROFILE_PREFIX, SEED_PREFIX
from scopestore.reports.html.paging import paginate
from scopestore.reports.why import outcome_on_move
from scopestore.web.cache import PageCache
from scopestore.web.pages import fresh_cache, page_number, render
from scopestore.workflows.baselines.description import names_by_target
from scopestore.workflows.baselines.rejection import rejection_of
from scopestore.workflows.baselines.standing import standing
from scopestore.workflows.query import overview, run_table
from scopestore.workflows.query.listed_records import RUN_SCHEMAS
from scopestore.workflows.query.run_index import as_text
from scopestore.workflows.query.run_table import ColumnFilter, RunQuery
from scopestore.workflows.query.waiting import waiting_comparisons

_BASELINES, _MOVES, _WAITING, _RECORDS = 5, 20, 5, 25


def home() -> Response:
    cache = fresh_cache()
    store, heads = cache.store, cache.store.baselines()
    profiles_and_seeds = [name for name in heads if name.startswith((PROFILE_PREFIX, SEED_PREFIX))]
    latest_first = sorted(
        heads.keys() - profiles_and_seeds, key=lambda name: heads[name].time, reverse=True
    )
    baselines = paginate(latest_first, page_number("baselines"), _BASELINES)
    histories = [
        overview.recent_moves(
            store, name, overview.moves_at_hand(store, name, _MOVES), cache.levels
        )
        for name in baselines.items
    ]
    kind = _kind(cache)
    given = (ref for key in ("pick", "old", "new") for ref in request.args.getlist(key))
    picked = list(dict.fromkeys(store.resolve(ref) for ref in given if ref in store))
    return render(
        "home.html",
        baselines=baselines,
        histories=histories,
        rejections=list(filter(None, (rejection_of(store, heads[name]) for name in latest_first))),
        profiles_and_seeds=profiles_and_seeds,
        deleted=list(store.baselines(deleted=True)),
        waiting=paginate(waiting_comparisons(store), page_number("waiting"), _WAITING),
        comparison=store.get,
        standing=partial(standing, store=store),
        outcome_on_move=outcome_on_move,
        opened=cache.session.opened,
        kinds=["runs", *overview.KINDS],
        kind=kind,
        words=request.args.get("q", ""),
        picked=picked,
        **(_runs(cache) if kind == "runs" else _records(cache, kind)),
    )


def _kind(cache: PageCache) -> str:
    """Return the kind of record that is asked for, or else the one that this store is about."""
    kind, store = request.args.get("kind", ""), cache.store
    if kind == "runs" or kind in overview.KINDS:
        return kind
    has_runs = any(store.entries(*RUN_SCHEMAS))
    return "assessments" if not has_runs and any(store.entries("assessment")) else "runs"


def _runs(cache: PageCache) -> dict[str, Any]:
    given, names = request.args, names_by_target(cache.store)
    filters = map(ColumnFilter, *(given.getlist(key) for key in ("column", "test", "value")))
    query = RunQuery(
        words=given.get("q", "").strip(),
        filters=tuple(one for one in filters if one.value.strip()),
        sort=next(reversed(given.getlist("sort")), ""),  # A heading's comes after the form's own.
    )
    needed, problem = page_number() * _RECORDS, None
    try:
        table = run_table.run_table(cache.runs, query, names, needed)
    except WrongUsage as error:
        table, problem = run_table.run_table(cache.runs, RunQuery(), names, needed), error
    records = paginate(table.rows, page_number(), _RECORDS)
    return {
        "query": query,
        "problem": problem,
        "table": table,
        "records": records,
        "columns": table.columns_for(records.items, query),
        "tests": run_table.TESTS,
        "cell": run_table.cell,
        "as_text": as_text,
    }


def _records(cache: PageCache, kind: str) -> dict[str, Any]:
    names = names_by_target(cache.store)

    def searched(record_id: str) -> str:
        return " ".join([*names.get(record_id, ()), cache.label(record_id), cache.about(record_id)])

    found = overview.search(cache.store, kind, request.args.get("q", ""), searched)
    return {"records": paginate(found, page_number(), _RECORDS)}
