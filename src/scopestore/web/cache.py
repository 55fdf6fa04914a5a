"""Cache what the pages work out. Records never change, so most of it stays valid."""

import threading
from functools import lru_cache

from scopestore.canonical import short_id
from scopestore.records.history import BaselineMove
from scopestore.reports.html.comparison import ComparisonPage
from scopestore.reports.listing import about
from scopestore.reports.text import with_names
from scopestore.store import catalogue, database_of
from scopestore.web.session import ReviewSession
from scopestore.workflows.baselines.description import describe
from scopestore.workflows.compare import reviewing
from scopestore.workflows.loading.labels import label_of
from scopestore.workflows.query import overview
from scopestore.workflows.query.levels import levels
from scopestore.workflows.query.run_index import RunIndex

_LARGE, _SMALL = 4, 20_000  # How many to keep of each.


class PageCache:
    def __init__(self, session: ReviewSession) -> None:
        self.session = session
        self.store = session.store
        self._lock = threading.Lock()  # A second request waits for the first one's work.
        self._circumstances = session.circumstances()
        self._forget()

    def refresh(self) -> None:
        """Forget everything if a record was redacted, or a profile or a seed has changed."""
        now = self.session.circumstances()
        if now != self._circumstances:
            self._circumstances = now
            self._forget()

    def comparison(self, *ids: str) -> ComparisonPage:
        """Return a comparison's page, given the comparison's id or the ids of its two sides."""
        with self._lock:
            page = self._page(*ids)
            _ = page.body  # Built here, under the lock.
            return page

    def recent_cases(self, head: BaselineMove, score: str) -> overview.RecentCases:
        # Any new record may be an outcome that accepts a slide.
        return self._recent_cases(head.id, score, catalogue.size(database_of(self.store)))

    def _forget(self) -> None:
        store = self.store
        self.runs = RunIndex(store)
        self.about = lru_cache(_SMALL)(self._about)
        self.label = lru_cache(_SMALL)(lambda id: label_of(store, id))
        self.levels = lru_cache(_SMALL)(lambda id: levels(store, id, intervals=True))
        self.ranking = lru_cache(_LARGE)(self.session.rank)
        self._page = lru_cache(_LARGE)(self._make_page)
        self._recent_cases = lru_cache(_LARGE)(self._read_recent_cases)

    def _about(self, record_id: str) -> str:
        found = describe(self.store, self.store.entry(record_id), {})
        links = found.record.links if found.record and found.record.links else {}
        linked = (id for ids in links.values() for id in ids)
        text = about(found)
        return with_names(text, {id: self.label(id) for id in linked if short_id(id) in text})

    def _make_page(self, *ids: str) -> ComparisonPage:
        if len(ids) == 2:
            return ComparisonPage(self.session.review(*ids))
        return ComparisonPage(reviewing.stored_review(self.store, ids[0]))

    def _read_recent_cases(self, move_id: str, score: str, _size: int) -> overview.RecentCases:
        head = self.store.get(move_id)
        assert isinstance(head, BaselineMove)
        return overview.recent_cases(self.store, head, score, self.session.config)
