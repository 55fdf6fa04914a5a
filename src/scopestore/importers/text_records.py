"""The text of a run's cases -> one record, or several if it is too much for one."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from scopestore import canonical
from scopestore.records.base import Sealed
from scopestore.records.codec import seal
from scopestore.records.runs import CaseDetails

# Ids depend on this, but only those of runs whose text does not fit in one record.
PART_BYTES = 32 * 2**20


def sealed_details(details: CaseDetails) -> list[Sealed]:
    parts = (part for text in details.cases.values() for part in text.values())
    if sum(len(part) for part in parts if isinstance(part, str)) <= canonical.MAX_BYTES:
        with suppress(canonical.TooLarge):  # Escapes and wide characters take more bytes.
            return [seal(details)]
    return [seal(CaseDetails(cases=cases)) for cases in _parts(details)]


def _parts(details: CaseDetails) -> Iterator[dict[str, dict[str, Any]]]:
    """Split the cases in order of id, so that the order of a file plays no part."""
    cases: dict[str, dict[str, Any]] = {}
    size = 0
    for id, text in sorted(details.cases.items()):
        own_size = len(canonical.canonical_bytes({id: text}))
        if cases and size + own_size > PART_BYTES:
            yield cases
            cases, size = {}, 0
        cases[id] = text
        size += own_size
    yield cases
