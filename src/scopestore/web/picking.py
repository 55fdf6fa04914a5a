"""What ticked records lead to: two to their comparison, and more to their ranking."""

from flask import Response, redirect, request, url_for
from werkzeug.wrappers import Response as AnyResponse

from scopestore.errors import InvalidInput
from scopestore.reports.html.ranking import ranking_variables
from scopestore.web.pages import fresh_cache, render
from scopestore.workflows.query.overview import old_and_new


def pick() -> AnyResponse:
    ids = _picked()
    if len(ids) > 2:
        return redirect(url_for("rank", pick=ids))
    old, new = old_and_new(fresh_cache().store, ids)
    return redirect(url_for("compare", old=old, new=new))


def rank() -> Response:
    cache, ids = fresh_cache(), _picked()
    ranking = cache.ranking(tuple(ids), request.args.get("by") or None)
    levels = [cache.levels(id) for id in ids]
    scores = [
        name
        for name, level in levels[0].items()
        if level.is_score and level.better != "unknown" and all(name in at for at in levels)
    ]
    return render("rank.html", **ranking_variables(ranking), scores=scores, picked=ids)


def _picked() -> list[str]:
    """Return the ids that the address names. No word of an address is ever taken for a path."""
    ids = list(dict.fromkeys(map(fresh_cache().store.resolve, request.args.getlist("pick"))))
    if len(ids) < 2:
        raise InvalidInput("two records are needed", hint="Tick two to compare, or more to rank.")
    return ids
