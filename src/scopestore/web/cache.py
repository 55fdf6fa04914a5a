"""Cache what the pages work out. Records never change, so most of it stays valid."""

import threading
from functools import lru_cache

from scopestore.reports.html.comparison import ComparisonPage
from scopestore.reports.listing import about
from scopestore.web.session import ReviewSession
from scopestore.workflows.baselines.description import describe
from scopestore.workflows.compare import reviewing
from scopestore.workflows.query.levels import levels

_COMPARISONS, _RECORDS = 4, 20_000


class PageCache:
    def __init__(self, session: ReviewSession) -> None:
        self.session = session
        self.store = store = session.store
        self._lock = threading.Lock()  # A second request waits for the first one's work.
        self._circumstances: object = None
        self._page = lru_cache(_COMPARISONS)(self._make_page)
        self.about = lru_cache(_RECORDS)(lambda id: about(describe(store, store.entry(id), {})))
        self.levels = lru_cache(_RECORDS)(lambda id: levels(store, id))

    def refresh(self) -> None:
        """Forget everything if a record was redacted, or a profile or a seed has changed."""
        now = self.session.circumstances()
        if now != self._circumstances:
            self._circumstances = now
            for cache in (self._page, self.about, self.levels):
                cache.cache_clear()

    def comparison(self, *ids: str) -> ComparisonPage:
        """Return a comparison's page, given the comparison's id or the ids of its two sides."""
        with self._lock:
            page = self._page(*ids)
            _ = page.body  # Built here, under the lock.
            return page

    def _make_page(self, *ids: str) -> ComparisonPage:
        if len(ids) == 2:
            return ComparisonPage(self.session.review(*ids))
        return ComparisonPage(reviewing.stored_review(self.store, ids[0]))
