"""The text of cases, from a store or from what was just read."""

from collections.abc import Iterable, Mapping
from typing import Any

from scopestore.records.base import Sealed
from scopestore.records.codec import decode
from scopestore.records.runs import CaseDetails
from scopestore.store import Store

_ELSEWHERE = ("remote", "pruned")


class CaseTexts:
    """Decodes each details record on first use."""

    def __init__(self, store: Store | None, unstored: Iterable[Sealed]) -> None:
        self._store = store
        self._at_hand = {sealed.id: sealed.data for sealed in unstored}
        self._texts: dict[str, Mapping[str, Any]] = {}

    def of(self, record_id: str) -> Mapping[str, Any]:
        """Return a details record's text by case; none if it was redacted, even if read again."""
        if record_id not in self._texts:
            store, details = self._store, None
            if store and record_id in store and store.entry(record_id).state not in _ELSEWHERE:
                details = store.find(record_id)
            elif self._at_hand.get(record_id):
                details = decode(self._at_hand[record_id])
            self._texts[record_id] = details.cases if isinstance(details, CaseDetails) else {}
        return self._texts[record_id]
