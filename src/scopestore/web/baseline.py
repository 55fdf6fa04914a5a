"""A baseline's page, and moving it back from a rejected record."""

from flask import Response, redirect, request, url_for
from werkzeug.wrappers import Response as AnyResponse

from scopestore.comparison.history.wording import slide_in_words, turns_in_words, way_out
from scopestore.reports.html.paging import paginate
from scopestore.reports.html.trends import grid_rows
from scopestore.reports.why import choice_facts
from scopestore.web.pages import fresh_cache, page_number, render, require_own_form
from scopestore.workflows.baselines import rejection
from scopestore.workflows.query import overview

_MOVES, _CASES = 20, 25


def baseline(name: str) -> Response:
    cache = fresh_cache()
    store, words = cache.store, request.args.get("q", "")
    every_move = overview.moves_at_hand(store, name)
    moves = paginate(every_move, page_number(), _MOVES)
    recent = cache.recent_cases(every_move[0], request.args.get("score", ""))
    slide, grid = recent.slide, recent.grid
    ids = [id for id in grid.kinds if words.strip().casefold() in id.casefold()] if grid else []
    cases = paginate(ids, page_number("cases"), _CASES)
    return render(
        "baseline.html",
        head=every_move[0],
        history=overview.recent_moves(store, name, moves.items, cache.levels),
        moves=moves,
        skipped=moves.first - 1,
        choice_facts=choice_facts,
        rejection=rejection.rejection_of(store, every_move[0]),
        slide=slide,
        slide_words=slide and (slide_in_words(slide), turns_in_words(slide), way_out(slide)),
        grid=grid,
        cases=cases,
        case_rows=grid_rows(grid, cases.items) if grid else [],
        words=words,
    )


def move_back(name: str) -> AnyResponse:
    require_own_form()
    rejection.move_back(fresh_cache().store, name, request.form.get("move", ""))
    return redirect(url_for("baseline", name=name), 303)
