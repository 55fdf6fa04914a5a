"""What all routes share."""

import secrets
from typing import Any

import attrs
import jinja2
from flask import Response, abort, current_app, request

from scopestore.errors import Conflict, InvalidInput, NotFound, ScopestoreError
from scopestore.web.cache import PageCache
from scopestore.workflows.baselines.description import names_by_target
from scopestore.workflows.loading.origins import origin_of

_STATUS = {NotFound: 404, InvalidInput: 422, Conflict: 409}


@attrs.frozen
class Site:
    cache: PageCache
    templates: jinja2.Environment
    read_only: bool
    token: str  # In every form, where another site cannot read it.


def site() -> Site:
    found: Site = current_app.extensions["site"]
    return found


def fresh_cache() -> PageCache:
    site().cache.refresh()
    return site().cache


def render(template: str, status: int = 200, /, **variables: Any) -> Response:
    """Render a page. Any page can name and describe a record by its id."""
    cache = site().cache
    store = cache.store
    shared = {
        "about": cache.about,
        "label": cache.label,
        "names": names_by_target(store),
        "is_held": lambda id: id in store and store.entry(id).state == "held",
        "origin": lambda id: origin_of(store, store.entry(id), ()),
        "token": site().token,
    }
    return Response(site().templates.get_template(template).render(shared | variables), status)


def is_own_form() -> bool:
    """Whether a form came from this server. On a read-only page, any form is refused."""
    if site().read_only:
        abort(403, "This page is read-only.")
    return secrets.compare_digest(request.form.get("token", "").encode(), site().token.encode())


def require_own_form() -> None:
    if not is_own_form():
        abort(403, "This form is not from this server. Load its page again.")


def status_of(error: ScopestoreError) -> int:
    return next((status for cls, status in _STATUS.items() if isinstance(error, cls)), 500)


def page_number(key: str = "page") -> int:
    return min(max(request.args.get(key, 1, int), 1), 10**9)
