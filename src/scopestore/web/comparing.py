"""A comparison's page, and the decision on it."""

from urllib.parse import urlencode

from flask import Response, redirect, request, url_for
from werkzeug.wrappers import Response as AnyResponse

from scopestore.errors import Conflict, InvalidInput, ScopestoreError
from scopestore.git import current_user
from scopestore.option_names import named_as_flags
from scopestore.records.history import Judgement
from scopestore.reports.html.comparison import ComparisonPage, Filter
from scopestore.store import Store
from scopestore.web.pages import fresh_cache, is_own_form, page_number, render, site, status_of
from scopestore.workflows.baselines.deciding import JudgedSide
from scopestore.workflows.compare.decision_state import decision_state, own_notes
from scopestore.workflows.compare.reviewing import decide_on

CHOICES: dict[str, tuple[Judgement, JudgedSide]] = {
    "Prefer old": ("preferred", "old"),
    "Prefer new": ("preferred", "new"),
    "Tie": ("tied", "new"),
    "Reject new": ("rejected", "new"),
    "Needs a human": ("needs-human", "new"),
}

# The form's controls by the keywords that they set, so that a refusal can name them.
CONTROLS = {
    "settle": "Overrule earlier decisions that disagree",
    "allow_rejected": "Promote although it was rejected",
    "allow_dirty": "Promote although it is dirty",
    "reason": "Notes",
}


def compare() -> AnyResponse:
    which, store = _which(), site().cache.store
    for id in which.values():
        if id in store and store.entry(id).state != "held":
            return redirect(url_for("record", ref=id))  # That page says what became of it.
    if "kind" in request.args or any(request.args[key] != id for key, id in which.items()):
        # A name can move, so the address holds ids; and not the search that found them.
        notes = {"notes": request.args["notes"]} if "notes" in request.args else {}
        return redirect(f"?{urlencode(which | notes)}")
    return _page(fresh_cache().comparison(*which.values()), which)


def decide() -> AnyResponse:
    is_own, which = is_own_form(), _which()
    page = fresh_cache().comparison(*which.values())
    if not is_own:
        stale = Conflict("this form is not from this server", hint="Send it again from here.")
        return _page(page, which, stale, 403)
    try:
        with named_as_flags(CONTROLS):
            outcome_id = _decide(page)
    except ScopestoreError as error:
        return _page(page, which, error, status_of(error))
    arguments = request.args.to_dict() | {"decided": outcome_id}
    arguments.pop("notes", None)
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
    store, review, given = site().cache.store, page.review, request.args
    wanted = Filter(
        show=given.get("show", ""),
        slice=given.get("slice", ""),
        q=given.get("q", ""),
        page=page_number(),
        at=given.get("at", type=int),
    )
    old, new = review.sides
    can_swap = old != new and not review.is_alone
    return render(
        "review.html",
        status,
        **page.variables(wanted),
        which=which,
        sides=review.sides,
        named_sides=dict(zip(review.sides, review.labels, strict=True)),
        held={id for id in (review.id, old, new) if id in store},
        state=decision_state(review, store),
        choices=_choices(review.is_alone),
        controls=CONTROLS,
        is_pair=old != new,
        swapped=url_for("compare", old=new, new=old) if can_swap and "old" in which else None,
        decided=given.get("decided"),
        form=request.form,
        notes=request.form.get("notes", own_notes(store, given.get("notes"), new)),
        error=error,
        has_moved=isinstance(error, Conflict) and _has_moved(store),
        user=current_user(),
    )


def _has_moved(store: Store) -> bool:
    """Whether the form asks to move a name that no longer stands where the page saw it."""
    name, seen_move = _promotion()
    head = store.baselines().get(name)
    return head is not None and head.id != seen_move
