"""Do slow reading between requests, so that no page waits for it or is slowed by it."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from scopestore.errors import ScopestoreError


class ReadAhead:
    """Wraps an application, and takes the steps of some work while that has no request."""

    def __init__(self, app: WSGIApplication, work: Callable[[], Iterable[None]]) -> None:
        self._app, self._requests = app, 0
        self._change = threading.Condition()
        threading.Thread(target=self._work, args=[work], daemon=True).start()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        self._count(1)
        try:
            return self._app(environ, start_response)
        finally:
            self._count(-1)

    def _count(self, requests: int) -> None:
        with self._change:
            self._requests += requests
            self._change.notify_all()

    def _work(self, work: Callable[[], Iterable[None]]) -> None:
        with suppress(ScopestoreError):  # A page that needs the same record will report it.
            for _ in work():
                with self._change:
                    self._change.wait_for(lambda: self._requests == 0)
