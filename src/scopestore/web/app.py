"""The application: its routes, its assets and its errors."""

import secrets
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, abort, request, url_for
from werkzeug.exceptions import HTTPException

from scopestore.errors import NotFound, ScopestoreError
from scopestore.option_names import named_as_flags
from scopestore.reports.comparison import frame
from scopestore.reports.history import naming, rejection_in_words
from scopestore.reports.html.templating import asset, environment
from scopestore.reports.html.trends import move_marks, trend
from scopestore.web import baseline, comparing, home, picking, record
from scopestore.web.cache import PageCache
from scopestore.web.guard import guard
from scopestore.web.pages import Site, render, status_of
from scopestore.web.session import ReviewSession

_ASSETS = {"page.css": "text/css", "page.js": "text/javascript", "review.js": "text/javascript"}
_MOST_FORM_BYTES = 2**21
_WORDING = {
    "trend": trend,
    "move_marks": move_marks,
    "verdict_words": frame.headline,
    "naming": naming,
    "rejection_in_words": rejection_in_words,
}


def create_app(
    session: ReviewSession, *, host: str = "127.0.0.1", read_only: bool = False
) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=_MOST_FORM_BYTES, MAX_FORM_MEMORY_SIZE=_MOST_FORM_BYTES)
    templates = environment("scopestore.web")
    templates.globals |= {"url_for": url_for, "link": _link, "live": True, "read_only": read_only}
    templates.globals |= {"store_path": str(session.store.path), **_WORDING}
    cache = PageCache(session)
    app.extensions["site"] = Site(cache, templates, read_only, secrets.token_urlsafe())
    guard(app, host)
    app.wsgi_app = _naming_flags(app.wsgi_app)  # type: ignore[assignment]

    app.add_url_rule("/", view_func=home.home)
    app.add_url_rule("/baseline/<path:name>", view_func=baseline.baseline)
    app.add_url_rule("/baseline/<path:name>", view_func=baseline.move_back, methods=["POST"])
    app.add_url_rule("/record/<path:ref>", view_func=record.record)
    app.add_url_rule("/pick", view_func=picking.pick)
    app.add_url_rule("/rank", view_func=picking.rank)
    app.add_url_rule("/compare", view_func=comparing.compare)
    app.add_url_rule("/compare", view_func=comparing.decide, methods=["POST"])
    app.add_url_rule("/static/<name>", "static", _asset)
    app.register_error_handler(ScopestoreError, _refusal)
    app.register_error_handler(404, _no_such_page)
    app.register_error_handler(HTTPException, _http_error)
    return app


def _naming_flags(app: WSGIApplication) -> WSGIApplication:
    """Wrap an application so that its errors name options by their flags.

    The page is started from the command line, but a server thread does not inherit that context.
    """

    def wrapped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with named_as_flags():
            return app(environ, start_response)

    return wrapped


def _link(**changes: Any) -> str:
    """Return a link to this page with some arguments changed. None leaves one out."""
    arguments = request.args.to_dict(flat=False) | {"at": None, "decided": None} | changes
    kept = {key: value for key, value in arguments.items() if value is not None}
    return "?" + urlencode(kept, doseq=True)


def _asset(name: str) -> Response:
    return Response(asset(name), mimetype=_ASSETS[name]) if name in _ASSETS else abort(404)


def _refusal(error: ScopestoreError) -> Response:
    return render(
        "error.html",
        status_of(error),
        problem=error.problem,
        hint=error.hint,
        picked=[ref for key in ("pick", "old", "new") for ref in request.args.getlist(key)],
    )


def _no_such_page(_error: HTTPException) -> Response:
    return _refusal(NotFound("there is no page at this address"))


def _http_error(error: HTTPException) -> Response:
    """Answer in plain text, since a stranger should learn nothing about the store."""
    return Response(f"{error.name}. {error.description}\n", error.code, mimetype="text/plain")
