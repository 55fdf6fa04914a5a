"""A comparison's page, and the decision on it."""

import secrets
from urllib.parse import urlencode

from flask import Response, abort, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from scopestore.errors import Conflict, InvalidInput, ScopestoreError
from scopestore.git import current_user
from scopestore.records.history import Judgement
from scopestore.reports.html.comparison import ComparisonPage, Filter
from scopestore.web.pages import fresh_cache, page_number, render, site, status_of
from scopestore.workflows.baselines.deciding import JudgedSide
from scopestore.workflows.baselines.description import names_by_target
from scopestore.workflows.baselines.standing import standing
from scopestore.workflows.compare.reviewing import decide_on

CHOICES: dict[str, tuple[Judgement, JudgedSide]] = {
    "Prefer old": ("preferred", "old"),
    "Prefer new": ("preferred", "new"),
    "Tie": ("tied", "new"),
    "Reject new": ("rejected", "new"),
    "Needs a human": ("needs-human", "new"),
}


def compare() -> AnyResponse:
    which = _which()
    if "kind" in request.args or any(request.args[key] != id for key, id in which.items()):
        # A name can move, so the address holds ids; and not the search that found them.
        return redirect(f"?{urlencode(which)}")
    return _page(fresh_cache().comparison(*which.values()), which)


def decide() -> AnyResponse:
    if site().read_only:
        abort(403, "This page is read-only.")
    which, form = _which(), request.form
    page = fresh_cache().comparison(*which.values())
    if not secrets.compare_digest(form.get("token", "").encode(), site().token.encode()):
        stale = Conflict("this form is not from this server", hint="Send it again from here.")
        return _page(page, which, stale, 403)
    try:
        outcome_id = _decide(page)
    except ScopestoreError as error:
        return _page(page, which, error, status_of(error))
    arguments = request.args.to_dict() | {"decided": outcome_id}
    return redirect(f"?{urlencode(arguments)}#decide", 303)


def _decide(page: ComparisonPage) -> str:
    form = request.form
    if form.get("comparison") != page.review.id:
        raise Conflict("the profile or a seed has changed since", hint="Look again, and decide.")
    if form.get("choice") not in CHOICES:
        raise InvalidInput("no decision was chosen", hint="Choose one.")
    judgement, side = CHOICES[form["choice"]]
    name, move = _promotion()
    if name and side == "old":
        raise InvalidInput("the old side is the baseline already", hint="Clear Promote.")
    outcome = decide_on(
        page.review,
        site().cache.store,
        judgement,
        side,
        seen_moves=[move] if move else [],
        notes=form.get("notes", "").replace("\r\n", "\n"),
        promote=name or None,
        **{flag: flag in form for flag in ("settle", "allow_dirty", "allow_rejected")},
    )
    return outcome.id


def _promotion() -> tuple[str, str]:
    """Return the baseline that the form asks to move, and the id of the move that the page saw."""
    name, _, move = request.form.get("promote", "").partition(" ")
    return name, move


def _choices(is_alone: bool) -> list[str]:
    """Return the decisions to offer. An assessment checked alone has no old side to tie with."""
    if not is_alone:
        return list(CHOICES)
    return [
        label
        for label, (judgement, side) in CHOICES.items()
        if side == "new" and judgement != "tied"
    ]


def _which() -> dict[str, str]:
    """Return the ids that the address names. No word of an address is ever taken for a path."""
    session, given = site().cache.session, request.args
    if ref := given.get("id"):
        return {"id": session.resolve(ref)}
    if not (given.get("old") and given.get("new")):
        raise InvalidInput("two records are needed", hint="Pick an old and a new one.")
    return {side: session.resolve(given[side]) for side in ("old", "new")}


def _page(
    page: ComparisonPage,
    which: dict[str, str],
    error: ScopestoreError | None = None,
    status: int = 200,
) -> Response:
    store, result, given = site().cache.store, page.review.comparison, request.args
    wanted = Filter(
        show=given.get("show", ""),
        slice=given.get("slice", ""),
        q=given.get("q", ""),
        page=page_number(),
        at=given.get("at", type=int),
    )
    sides = [*result.linked("baseline"), *result.linked("challenger")]
    held = {id for id in (page.review.id, *sides) if id in store}
    is_alone = bool(set(result.linked("baseline")) & set(result.linked("profile")))
    moves = [] if is_alone else store.baselines().values()
    return render(
        "review.html",
        status,
        **page.variables(wanted),
        which=which,
        held=held,
        names=names_by_target(store),
        standing=standing(sides[-1], store=store) if sides[-1] in held else None,
        promotable=[move for move in moves if move.target == sides[0] != sides[-1]],
        choices=_choices(is_alone),
        is_pair=sides[0] != sides[-1],
        decided=given.get("decided"),
        form=request.form,
        error=error,
        moved=_promotion()[0] if isinstance(error, Conflict) else None,
        token=site().token,
        user=current_user(),
    )
