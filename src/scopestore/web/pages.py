"""What all routes share."""

from typing import Any

import attrs
import jinja2
from flask import Response, current_app, request

from scopestore.errors import Conflict, InvalidInput, NotFound, ScopestoreError
from scopestore.web.cache import PageCache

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
    return Response(site().templates.get_template(template).render(variables), status)


def status_of(error: ScopestoreError) -> int:
    return next((status for cls, status in _STATUS.items() if isinstance(error, cls)), 500)


def page_number(key: str = "page") -> int:
    return min(max(request.args.get(key, 1, int), 1), 10**9)
