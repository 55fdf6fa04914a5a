"""Serving the page."""

import gc
import logging
import socket
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from waitress.server import create_server

from scopestore.errors import NotFound, StorageError, WrongUsage
from scopestore.option_names import option
from scopestore.web.app import create_app
from scopestore.web.guard import is_loopback
from scopestore.web.read_ahead import ReadAhead
from scopestore.web.session import ReviewSession

USUAL_PORT = 8471


def serve(
    session: ReviewSession,
    *,
    host: str,
    port: int | None,
    read_only: bool,
    ready: Callable[[str], Any],
) -> None:
    """Serve the page until interrupted. `ready` is called with the address once it answers."""
    if not (is_loopback(host) or read_only):
        problem = "the page has no login, so beyond this machine it must be read-only"
        hint = f"Add {option('read_only', True)}, or leave out {option('host')}."
        raise WrongUsage(problem, hint=hint)
    store, opened = session.store, dict(zip(("old", "new"), session.opened, strict=False))
    if not (store.exists or opened):
        hint = "Import some results, or name two files to review."
        raise NotFound(f"there is no store at {store.path}", hint=hint)
    app = create_app(session, host=host, read_only=read_only)
    with _listen(host, port) as listener:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        cache = app.extensions["site"].cache
        server = create_server(
            ReadAhead(app, cache.runs.read_ahead), sockets=[listener], ident=None
        )
        path = f"compare?{urlencode(opened, safe=':')}" if opened else ""
        # Collect cycles, but rarely: a large run is millions of objects to look through.
        gc.set_threshold(200_000)
        gc.enable()
        ready(f"http://{_host_in_url(host)}:{listener.getsockname()[1]}/{path}")
        server.run()


def _host_in_url(host: str) -> str:
    if host == "0.0.0.0":
        return "127.0.0.1"
    if ":" in host:
        return f"[{host}]"
    return host


def _listen(host: str, port: int | None) -> socket.socket:
    """Open the listening socket.

    With no port given, the usual one keeps addresses stable. If that is taken, any will do.
    """
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None:
            return _listen(host, 0)
        problem = f"cannot listen on {host}, port {port}: {error.strerror}"
        hint = f"Choose another {option('port')} or {option('host')}."
        raise StorageError(problem, hint=hint) from None
